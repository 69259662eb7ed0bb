"""Products of matrices. One with constants is a dense step; any other is spelt out."""

from typing import Any

import torch
from torch import Tensor

from .. import remedies
from ..refusal import Refusal
from ..state import cells
from ..symbolic import Symbolic, broadcast, lift
from .registry import define, operation


def _dense(x: Symbolic, matrices: Tensor, bias: Tensor | None = None) -> Symbolic:
    """`x @ matrices + bias`, where both have at least two dimensions."""
    if x.rows and x.axis == x.ndim - 1:
        raise Refusal(
            f"it fits only graphs of {matrices.shape[-2]} {x.rows.noun}", remedies.ANY_SIZE
        )
    inputs, outputs = matrices.shape[-2:]
    frame = lift(torch.zeros(*matrices.shape[:-2], 1, 1))
    x = broadcast([x, frame])[0]
    each = matrices.expand(*x.cells.shape[:-2], inputs, outputs).reshape(-1, inputs, outputs)
    bias = torch.zeros(outputs) if bias is None else bias
    groups = zip(x.cells.reshape(len(each), -1, inputs), each, strict=True)
    new = [cells().dense(row, matrix.T, bias) for group, matrix in groups for row in group]
    return x.with_cells(torch.stack(new).view(*x.cells.shape[:-1], outputs), torch.float32)


@operation("matmul mm bmm mv dot")
def matmul(a: Any, other: Any) -> Any:
    if a.ndim == 1:
        return matmul(a.unsqueeze(0), other).squeeze(-1 if other.ndim == 1 else -2)
    if other.ndim == 1:
        return matmul(a, other.unsqueeze(-1)).squeeze(-1)
    if any(not isinstance(t, Symbolic) and t.layout != torch.strided for t in (a, other)):
        raise Refusal("it multiplies by a sparse matrix of its own", remedies.SPARSE)
    if not isinstance(other, Symbolic):
        return _dense(a, other)
    if not isinstance(a, Symbolic):
        return _dense(lift(other.mT), a.mT).mT
    return (a.unsqueeze(-2) * other.mT.unsqueeze(-3)).sum(-1)


@operation("linear")
def linear(x: Any, weight: Any, bias: Any = None) -> Any:
    is_plain = not any(isinstance(each, Symbolic) for each in (weight, bias))
    if is_plain and x.ndim > 1 and weight.ndim == 2:
        return _dense(x, weight.T, bias)
    product = x @ weight.t()
    return product if bias is None else product + bias


@operation("bilinear")
def bilinear(a: Any, b: Any, weight: Tensor, bias: Any = None) -> Any:
    halfway = torch.nn.functional.linear(b, weight.flatten(0, 1)).unflatten(-1, weight.shape[:2])
    product = (halfway * a.unsqueeze(-2)).sum(-1)
    return product if bias is None else product + bias


@operation("einsum")
def einsum(equation: str, *operands: Any) -> Any:
    tensors = list(operands[0] if isinstance(operands[0], list | tuple) else operands)
    given, arrow, wanted = equation.replace(" ", "").partition("->")
    terms = given.split(",")
    # An ellipsis becomes letters of its own, counted from the right.
    spans = [
        t.ndim - len(term) + 3 if "..." in term else 0
        for t, term in zip(tensors, terms, strict=True)
    ]
    dots = "αβγδεζηθ"[: max(spans)]
    terms = [
        term.replace("...", dots[len(dots) - n :]) for term, n in zip(terms, spans, strict=True)
    ]
    once = "".join(
        sorted(letter for letter in given if given.count(letter) == 1 and letter.isalpha())
    )
    wanted = wanted.replace("...", dots) if arrow else dots + once
    if any(len(set(term)) < len(term) for term in terms):
        raise Refusal("its einsum takes a diagonal", "call diagonal() first")
    result, term = tensors[0], terms[0]
    for place in range(1, len(tensors)):
        later = wanted + "".join(terms[place + 1 :])
        result, term = _contract(result, term, tensors[place], terms[place], later)
    result = _arranged(result, term, wanted + "".join(c for c in term if c not in wanted))
    return result.sum(list(range(len(wanted), len(term)))) if len(term) > len(wanted) else result


def _arranged(x: Any, term: str, order: str) -> Any:
    """`x` with its dimensions in `order`, and one of length 1 for each letter that it lacks."""
    x = x.permute([term.index(letter) for letter in order if letter in term])
    return x[tuple(slice(None) if letter in term else None for letter in order)]


def _contract(a: Any, of_a: str, b: Any, of_b: str, later: str) -> tuple[Any, str]:
    if not isinstance(a, Symbolic):
        a, of_a, b, of_b = b, of_b, a, of_a
    letters = "".join(dict.fromkeys(of_a + of_b))
    kept, summed = ("".join(c for c in letters if (c in later) == keeps) for keeps in (True, False))
    own = "".join(letter for letter in kept if letter not in of_a)
    shared = "".join(letter for letter in kept if letter in of_a)
    is_dense = isinstance(a, Symbolic) and not isinstance(b, Symbolic) and len(summed) > 0
    if is_dense and all(letter in of_a and letter in of_b for letter in summed):
        rows = _arranged(a, of_a, shared + summed).flatten(len(shared)).unsqueeze(-2)
        matrices = _arranged(b, of_b, shared + summed + own)
        sizes = matrices.shape[len(shared) + len(summed) :]
        matrices = matrices.reshape(*matrices.shape[: len(shared)], -1, sizes.numel())
        product = matmul(rows, matrices).squeeze(-2)
        return product.unflatten(-1, sizes) if own else product.squeeze(-1), shared + own
    product = _arranged(a, of_a, kept + summed) * _arranged(b, of_b, kept + summed)
    return product.sum(list(range(len(kept), len(letters)))) if summed else product, kept


@operation("cross")
def cross(a: Any, other: Any, dim: int | None = None) -> Any:
    dim = -1 if dim is None else dim
    return a.roll(-1, dim) * other.roll(1, dim) - a.roll(1, dim) * other.roll(-1, dim)


define(
    {
        "addmm baddbmm addmv": lambda x, a, b, beta=1, alpha=1: x * beta + (a @ b) * alpha,
        "outer": lambda a, b: a.unsqueeze(-1) * b,
        "vecdot": lambda a, b, dim=-1: (a * b).sum(dim),
    }
)
