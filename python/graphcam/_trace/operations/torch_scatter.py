"""The compiled kernels of `torch_scatter`. The rest of that package is plain torch."""

from typing import Any

from ..symbolic import constant
from .reductions import segments, unknown_rows
from .registry import Handler, define
from .scattering import scatter


def _with_places(found: Any) -> tuple[Any, Any]:
    return found, unknown_rows(found)


def _extreme(how: str) -> Handler:
    def handler(src: Any, index: Any, dim: int, out: Any, dim_size: Any) -> Any:
        dim = src.place(dim)
        if index.ndim == 1:
            index = index.view(-1, *[1] * (src.ndim - dim - 1)).expand_as(src)
        if out is not None:
            return _with_places(out.copy_(scatter(out, dim, index, src, how)))
        size = list(src.shape)
        if dim_size is None:
            dim_size = int(constant(index.max(), "batch") if index.is_uniform else index.max()) + 1
        size[dim] = dim_size
        return _with_places(scatter(src.new_zeros(size), dim, index, src, how, include_self=False))

    return handler


def _by_ptr(how: str) -> Handler:
    def handler(src: Any, indptr: Any, out: None) -> Any:
        found = segments(src, how, offsets=indptr, dim=indptr.ndim - 1)
        return _with_places(found) if how in ("max", "min") else found

    return handler


define({f"scatter_{how}": _extreme(f"a{how}") for how in ("max", "min")})
define({f"segment_{how}_csr": _by_ptr(how) for how in ("sum", "mean", "max", "min")})
