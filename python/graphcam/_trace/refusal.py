"""Saying what cannot be converted, where it stands, and what to write in its place."""

import linecache
import sys
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import FrameType

import torch

from .._errors import UnsupportedModel
from .remedies import of_names

Frames = Iterable[tuple[FrameType, int]]


class Refusal(BaseException):
    """It is no `Exception`, so that a `try` in the user's code cannot swallow it."""

    def __init__(self, what: str, remedy: str) -> None:
        super().__init__(what)
        self.what, self.remedy = what, remedy


def _package(frame: FrameType) -> str:
    name = str(frame.f_globals.get("__name__")).replace("torch_scatter.", "torch_geometric.")
    # PyG generates a module for each layer's `propagate`, and names it after the layer's own.
    return (
        "torch_geometric" if name.endswith(("_propagate", "_edge_updater")) else name.split(".")[0]
    )


def caller_is_pyg() -> bool:
    packages = (_package(frame) for frame, _ in traceback.walk_stack(sys._getframe()))
    caller = next(name for name in packages if name not in ("graphcam", "torch"))
    return caller == "torch_geometric"


def _kinds(module: torch.nn.Module) -> list[str]:
    kinds = type(module).__mro__
    return [kind.__name__ for kind in kinds if kind.__module__.startswith("torch_geometric")]


@dataclass(frozen=True)
class Place:
    #: From the whole module inwards.
    modules: list[torch.nn.Module]
    #: The user's own innermost line, and then PyG's if the call went on into it.
    lines: list[str]
    #: PyG's functions on the way.
    functions: Sequence[str] = ()

    @classmethod
    def of(cls, frames: Frames) -> "Place":
        """`frames` go from the outermost inwards."""
        modules: list[torch.nn.Module] = []
        own: list[str] = []
        library: list[str] = []
        functions = []
        for frame, number in frames:
            if isinstance(module := frame.f_locals.get("self"), torch.nn.Module):
                modules.append(module)
            file, package = frame.f_code.co_filename, _package(frame)
            text = linecache.getline(file, number, frame.f_globals).strip()
            line = f"  {file}:{number}, in {frame.f_code.co_name}\n    {text}".rstrip()
            if modules and package == "torch_geometric":
                library = [line]
                functions.append(frame.f_code.co_name)
            elif modules and package not in ("graphcam", "torch"):
                own, library = [line], []
        return cls(modules, own + library, functions)

    @classmethod
    def here(cls) -> "Place":
        return cls.of(reversed(list(traceback.walk_stack(sys._getframe()))))

    @classmethod
    def of_forward(cls, module: torch.nn.Module) -> "Place":
        code = getattr(module.forward, "__code__", None)
        if code is None:
            return cls([module], [])
        text = linecache.getline(code.co_filename, code.co_firstlineno).strip()
        line = f"  {code.co_filename}:{code.co_firstlineno}, in forward\n    {text}"
        return cls([module], [line.rstrip()])

    def error(self, root: torch.nn.Module, what: str, remedy: str) -> UnsupportedModel:
        paths = {id(module): path for path, module in root.named_modules()}
        modules = [module for module in self.modules if id(module) in paths]
        # The user knows the layer that they put there, and not the parts that torch builds it from.
        known = [module for module in modules if of_names(_kinds(module))]
        module = (known[:1] or modules[-1:] or [root])[0]
        what, remedy = of_names([*_kinds(module), *self.functions]) or (what, remedy)
        name = f"{type(root).__name__}.{paths[id(module)]} ({type(module).__name__})"
        subject = f"{type(root).__name__}.forward" if module is root else name
        lines = self.lines or Place.of_forward(root).lines
        return UnsupportedModel("\n".join([f"{subject}: {what}", *lines, f"Instead: {remedy}."]))
