"""From a call of a torch function to its handler."""

import builtins
import contextlib
import re
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

from . import remedies
from .operations import HANDLERS
from .refusal import Refusal
from .state import TRACE, Trace, cells
from .symbolic import GUESSED_NODES, Count, Symbolic, constant, fitted, lift

#: Python's operators that have an in-place form, or a form with swapped operands.
_OPERATOR = re.compile(r"__([ir])(add|sub|mul|(?:true|floor)?div|mod|pow|matmul|and|x?or)__")
_RANDOM = re.compile(r"rand.*|normal|uniform|bernoulli|multinomial|poisson|exponential|gumbel.*")
_DROPOUT = re.compile(r"(feature_)?(alpha_)?dropout(.d)?")
_SYNONYMS = {"axis": "dim", "keepdims": "keepdim"}


def _is_traced(leaf: Any) -> bool:
    if isinstance(leaf, slice | torch.Size):
        parts = (leaf.start, leaf.stop) if isinstance(leaf, slice) else leaf
        return any(map(_is_traced, parts))
    return isinstance(leaf, Symbolic | Count) or (type(leaf) is int and leaf == GUESSED_NODES)


def _name(func: Any) -> tuple[str, bool, bool]:
    """A function's plain name, whether it writes in place, and whether its operands are swapped."""
    name: str = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__
    name = name.removeprefix("linalg_").removeprefix("special_")
    bare = name.strip("_")
    if name in HANDLERS:
        return name, False, False
    if operator := _OPERATOR.fullmatch(name):
        return operator[2], operator[1] == "i", operator[1] == "r"
    return bare, bare == "setitem" or (name.endswith("_") and not name.endswith("__")), False


def _handle(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    name, in_place, swapped = _name(func)
    if _RANDOM.fullmatch(name):
        raise Refusal(f"it draws random numbers ({name})", "draw them only if self.training")
    if _DROPOUT.fullmatch(name):
        if kwargs.get("training", kwargs.get("train", args[-1])) and kwargs.get("p", [*args, 1][1]):
            raise Refusal("it drops out in eval mode too", "pass training=self.training")
        return args[0]
    if (trace := TRACE.get()).overwritten:
        args, kwargs = tree_map_only(Tensor, trace.latest, (args, kwargs))
    if not any(map(_is_traced, tree_leaves((args, kwargs)))):
        return func(*args, **kwargs)
    if name not in HANDLERS:
        if func.__name__ == "__get__" or name.startswith(("is_", "get_device")):
            with torch._C.DisableTorchFunctionSubclass():
                return func(*args, **kwargs)
        raise Refusal(f"graphcam has no form of torch's {name}", remedies.of_function(name))
    kwargs = {_SYNONYMS.get(key, key): value for key, value in kwargs.items()}
    args = [*(kwargs.pop(key) for key in ("input", "tensors") if key in kwargs), *args]
    target = kwargs.pop("out", None)
    if kwargs.pop("inplace", False) or in_place:
        target = args[0]
    result = HANDLERS[name](*(args[::-1] if swapped else args), **kwargs)
    return _plain_if_constant(result) if target is None else _write(name, target, lift(result))


def _plain_if_constant(result: Any) -> Any:
    """So that `int(batch.max())` and the like go on as plain torch."""
    is_whole = isinstance(result, Symbolic) and not result.rows
    if TRACE.get().depth > 1 or not is_whole or cells().numbers(result.cells) is None:
        return result
    return constant(result, "it").to(result.dtype)


def _write(name: str, target: Tensor, result: Symbolic) -> Tensor:
    if not isinstance(target, Symbolic):
        traced = lift(target)
        TRACE.get().overwritten[id(target)] = target, traced
        target = traced
    if name in ("squeeze", "unsqueeze", "transpose", "t"):
        target.cells, target.axis = result.cells, result.axis
    elif result.cells is not target.cells:
        target.cells.copy_(fitted(result, target).cells.clone())
    return target


def _counted(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    trace = TRACE.get()
    trace.depth += 1
    try:
        return _handle(func, args, kwargs)
    finally:
        trace.depth -= 1


Symbolic.handler = _counted


class _Mode(TorchFunctionMode):
    """It also sees the calls without a `Symbolic`, such as `torch.zeros(x.size(0))`."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _counted(func, args, kwargs or {})


_ONE_AT_A_TIME = threading.RLock()


@contextlib.contextmanager
def tracing(trace: Trace) -> Iterator[None]:
    token = TRACE.set(trace)
    try:
        yield
    finally:
        TRACE.reset(token)


@contextlib.contextmanager
def watching() -> Iterator[None]:
    """While the user's own code runs."""

    def length(given: Any) -> Any:
        return given.sizes[0] if isinstance(given, Symbolic) else plain_length(given)

    # Python insists that `__len__` give an int, so `len(x)` can be followed in no other way.
    with _ONE_AT_A_TIME:
        plain_length = builtins.len
        with mock.patch.object(builtins, "len", length), _Mode(), torch.no_grad():
            yield
