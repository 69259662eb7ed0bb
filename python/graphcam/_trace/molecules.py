"""Whether a module's examples and inputs are what a featurizer gives."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from torch_geometric.data import Data

from .._molecules import from_smiles
from .inputs import Input

_WIDTHS = {"x": 9, "edge_attr": 3}


def check_examples(examples: Sequence[Data], featurizer: Any) -> None:
    """The two featurizers have the same shapes, so a model with the wrong one would run."""
    own = from_smiles("C", featurizer)["x"][0, 0]
    other: Any = "pyg" if featurizer == "ogb" else "ogb"
    if any(each.x is None or each.x.shape[1:] != (9,) for each in examples):
        raise ValueError(f"{featurizer} gives each atom an x of 9 numbers, and the examples do not")
    for index, each in enumerate(examples):
        smiles = each.get("smiles")
        found = [_gives(name, smiles, each) for name in (featurizer, other)]
        if found == [False, True]:
            raise ValueError(f"example {index} has the features of {other}; pass that featurizer")
    commonest = torch.cat([each.x[:, 0] for each in examples]).mode().values
    if commonest != own and commonest == from_smiles("C", other)["x"][0, 0]:
        message = (
            f"most atoms of the examples are carbon to {other}, and not to {featurizer}; "
            "see whether that is the module's featurizer"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=4)


def _gives(featurizer: Any, smiles: Any, example: Data) -> bool:
    try:
        return bool(from_smiles(smiles, featurizer)["x"].tolist() == example.x.tolist())
    except (TypeError, ValueError):
        return False


def check_inputs(inputs: Sequence[Input], reads_weights: bool) -> None:
    others = [given.key for given in inputs if _WIDTHS.get(given.key) != given.width]
    if others or reads_weights:
        raise ValueError(
            f"the module reads {', '.join(others) or 'edge_weight'}, which a featurizer does not "
            "give in that shape; leave out featurizer=, and pass graphs"
        )
