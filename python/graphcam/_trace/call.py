"""Calling a copy of the user's module."""

import copy
import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.nn import MessagePassing

from .._errors import UnsupportedModel
from .refusal import Place

_USUAL_KEYS = {
    "batch": "batch_index batch_idx batch_vector batch_vec batch_indices batch_ids",
    "x": "node_features node_feats node_feat node_attr features feats h",
    "edge_index": "edge_idx edges",
    "edge_attr": "edge_features edge_feats edge_feat edge_attrs",
    "edge_weight": "edge_weights",
    "num_graphs": "batch_size",
}


def key_of(name: str) -> str:
    """The key of a `Data` that an argument of this name usually takes."""
    return next((key for key, names in _USUAL_KEYS.items() if name in names.split()), name)


def unwrapped(module: Any) -> nn.Module:
    if not isinstance(module, nn.Module):
        raise TypeError(f"from_torch takes a torch.nn.Module, and got {type(module).__name__}")
    if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return unwrapped(module.module)
    if isinstance(module, torch.jit.ScriptModule):
        what = "The module is TorchScript, whose forward cannot be followed."
        raise UnsupportedModel(f"{what}\nInstead: pass the module that was scripted or traced.")
    compiled = getattr(module, "_orig_mod", None)
    return module if compiled is None else unwrapped(compiled)


def copy_of(module: nn.Module, dtype: torch.dtype) -> nn.Module:
    """On the CPU and in eval mode, without what it has cached of another graph."""
    if any(map(nn.parameter.is_lazy, [*module.parameters(), *module.buffers()])):
        raise ValueError("the module has lazy weights that do not exist yet; run it once first")
    copies: dict[int, Any] = {}
    for part in module.modules():
        for name, value in [*vars(part).items(), *part._parameters.items(), *part._buffers.items()]:
            is_cache = name.startswith("_cached") and isinstance(part, MessagePassing)
            if is_cache and isinstance(value, Tensor | tuple) and len(value):
                copies[id(value)] = None
            elif isinstance(value, Tensor):
                new = value.detach().to(
                    "cpu", dtype if value.is_floating_point() else None, copy=True
                )
                copies[id(value)] = (
                    nn.Parameter(new, False) if isinstance(value, nn.Parameter) else new
                )
            elif isinstance(value, torch.device):
                copies[id(value)] = torch.device("cpu")
            elif isinstance(value, list | tuple | dict):
                # deepcopy refuses what a run with gradients has left behind.
                kept = value.values() if isinstance(value, dict) else value
                copies |= {
                    id(v): v.detach().cpu().clone()
                    for v in kept
                    if isinstance(v, Tensor) and not v.is_leaf
                }
    try:
        twin = copy.deepcopy(module, copies)
    except (TypeError, RuntimeError) as error:
        what = f"{type(module).__name__} cannot be copied, which keeps it from harm ({error})."
        raise UnsupportedModel(
            f"{what}\nInstead: pass the network alone, without files or locks."
        ) from error
    for part in twin.modules():
        if isinstance(part, MessagePassing) and hasattr(part, "cached"):
            part.cached = False
    twin.eval()
    return twin


@dataclass(frozen=True)
class Call:
    #: For each argument its key; or None, if `forward` takes the whole graph.
    keys: dict[str, str | None]
    constants: Mapping[str, Any]
    output: int | str | None

    @classmethod
    def of(
        cls,
        module: nn.Module,
        known: Collection[str],
        arguments: Mapping[str, str],
        constants: Mapping[str, Any],
        output: int | str | None,
    ) -> "Call":
        known = {*known, "edge_index", "batch", "num_graphs", "num_nodes"}
        parameters = _parameters(module)
        if unknown := [key for key in arguments.values() if key not in known]:
            raise ValueError(
                f"the examples have no tensor {unknown[0]!r}; they have {sorted(known)}"
            )
        free = [parameter for parameter in parameters if parameter.name not in constants]
        needed = [parameter.name for parameter in free if parameter.default is parameter.empty]
        keys: dict[str, str | None] = {}
        for name in (parameter.name for parameter in free):
            key = arguments.get(name, name if name in known else key_of(name))
            is_alone = needed == [name] and name not in arguments
            is_graph = name in ("data", "graph") or (
                is_alone and (key not in known or name == "batch")
            )
            # An optional argument beside a whole graph, or an optional target, is for other uses.
            is_wanted = name in needed or (key != "y" and None not in keys.values())
            if is_graph and not keys:
                keys[name] = None
            elif key in known and is_wanted:
                keys[name] = key
            elif name in needed:
                what = f"its argument {name} is none of the examples' keys, {sorted(known)}"
                entry = f"{{{name!r}: ...}}"
                remedy = f"name its key with arguments={entry}, or fix it with constants={entry}"
                raise Place.of_forward(module).error(module, what, remedy)
        keys |= {name: key for name, key in arguments.items() if name not in keys}
        return cls(keys, constants, output)

    def __call__(self, module: nn.Module, graph: Batch) -> Any:
        given = {
            name: graph if key is None else getattr(graph, key) for name, key in self.keys.items()
        }
        given |= self.constants
        # By position as far as that goes, as hooks and wrappers expect.
        leading = []
        for parameter in _parameters(module):
            if parameter.name not in given or parameter.kind == parameter.KEYWORD_ONLY:
                break
            leading.append(given.pop(parameter.name))
        result = module(*leading, **given)
        try:
            return result if self.output is None else result[self.output]
        except (KeyError, IndexError, TypeError):
            raise ValueError(f"what forward returns has no part {self.output!r}") from None


def _parameters(module: nn.Module) -> list[inspect.Parameter]:
    listed = inspect.signature(module.forward).parameters.values()
    named = [p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    # PyG's `Sequential` may have only `*args`, and keeps their names apart.
    names = [] if named else getattr(getattr(module, "signature", None), "param_dict", [])
    return named or [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD) for n in names]
