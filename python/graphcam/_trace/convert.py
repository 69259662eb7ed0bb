"""The steps of `from_torch`."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn
from torch_geometric.data import Data

from .. import _core
from .._model import Model
from . import check, molecules
from .call import Call, copy_of, unwrapped
from .export import Export
from .follow import Followed, follow
from .inputs import Input, inputs_of, read_examples
from .probes import probes
from .refusal import Place
from .values import Domain

_TASKS = ("classify", "multi-label", "regress")


@dataclass(frozen=True)
class Options:
    classes: Sequence[str] | None
    node_columns: Sequence[str] | None
    edge_columns: Sequence[str] | None
    task: str | None
    arguments: Mapping[str, str]
    constants: Mapping[str, Any]
    output: int | str | None
    featurizer: str | None


def convert(given: Any, graphs: Any, options: Options) -> Model:
    module, examples = unwrapped(given), read_examples(graphs, options.featurizer)
    if options.featurizer is not None:
        molecules.check_examples(examples, options.featurizer)
    if options.task not in (None, *_TASKS):
        raise ValueError(f"there is no task {options.task!r}; choose one of {', '.join(_TASKS)}")
    inputs = inputs_of(examples)
    call = Call.of(module, inputs, options.arguments, options.constants, options.output)
    with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
        # They would be about graphs that the user never made.
        warnings.simplefilter("ignore")
        reference, traced = check.Reference(module, call), copy_of(module, torch.float32)
        try:
            reference.in_float32(examples[:1])
        except Exception as error:
            said = f"{type(error).__name__}: {error}"
            raise ValueError(
                f"the module itself fails on example 0, in eval mode ({said})"
            ) from error
        followed = follow(traced, call, inputs, examples[0])
        model = _compiled(traced, followed, inputs, examples, options)
        if found := check.difference(model, reference, examples, probes(examples, inputs)):
            raise _disagreement(traced, followed, *found)
        is_mixed = check.mixes_graphs(model, reference, examples)
    if is_mixed:
        message = (
            "the module's result for a graph depends on the others in its batch, as it does when a "
            "norm is not given `batch`; the converted model gives what the module does for each alone"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return model


def _disagreement(
    module: nn.Module, followed: Followed, found: str, probe: Data | None
) -> Exception:
    # What is about few nodes or edges is the closer guess.
    for likely in sorted(followed.trace.assumptions, key=lambda each: each.few is None):
        if probe is not None and likely.may_fail(probe.num_nodes, probe.num_edges):
            return likely.place.error(module, f"{found}; {likely.what}", likely.remedy)
    remedy = (
        "look for state that changes from call to call, for random numbers from outside of torch, "
        "and for a squeeze() that drops a dimension of a small graph"
    )
    return Place.of_forward(module).error(module, found, remedy)


def _compiled(
    module: nn.Module,
    followed: Followed,
    inputs: Mapping[str, Input],
    examples: list[Data],
    options: Options,
) -> Model:
    export, width = Export(followed, inputs), followed.logits.width
    if options.featurizer:
        molecules.check_inputs([*export.nodes, *export.edges], export.edge_weights)
    program = {
        "instructions": export.instructions,
        "layers": export.layers,
        "output": export.output,
        "link": followed.link,
        "task": options.task or _task(followed, examples),
        "names": _names("classes", options.classes, width) or [str(i) for i in range(width)],
        "edge_weights": export.edge_weights,
        "node_columns": _columns("node_columns", options.node_columns, export.nodes),
        "edge_columns": _columns("edge_columns", options.edge_columns, export.edges),
        "provenance": {
            "origin": f"converted from {type(module).__name__} in PyTorch, checked",
            "node_fields": _fields(export.nodes),
            "edge_fields": _fields(export.edges),
            "featurizer": options.featurizer and {"columns": options.featurizer, "chirality": True},
        },
    }
    try:
        return Model(_core.Model.compile(json.dumps(program), export.tensors))
    except ValueError as error:
        if not all(np.isfinite(tensor).all() for tensor in export.tensors):
            raise ValueError("a weight of the module is infinite or NaN") from None
        what, remedy = str(error), "make it narrower, or keep fewer layers' outputs at once"
        raise Place.of_forward(module).error(module, what, remedy) from None


def _task(followed: Followed, examples: list[Data]) -> str:
    width = followed.logits.width
    if followed.link != "None":
        return "multi-label" if followed.link == "Sigmoid" else "classify"
    if all(example.y is not None for example in examples):
        rows = (
            sum(example.num_nodes for example in examples) if followed.node_level else len(examples)
        )
        targets = torch.cat([example.y.reshape(-1) for example in examples])
        if len(targets) == rows * width:
            known = targets[~targets.isnan()]
            return "multi-label" if ((known == 0) | (known == 1)).all() else "regress"
    return "classify" if width > 1 else "regress"


def _names(what: str, names: Sequence[str] | None, count: int) -> list[str]:
    if names is None:
        return []
    listed = [] if isinstance(names, str) else [str(name) for name in names]
    if len(listed) != count or len(set(listed)) != count:
        raise ValueError(f"{what} must be a list of {count} different names, and is {names!r}")
    return listed


def _columns(what: str, names: Sequence[str] | None, inputs: list[Input]) -> list[str]:
    return _names(what, names, sum(given.width for given in inputs)) if inputs else []


def _fields(inputs: list[Input]) -> list[dict[str, Any]]:
    return [
        {"key": given.key, "width": given.width, "of_graph": given.domain == Domain.Graph}
        for given in inputs
    ]
