"""Molecules as SMILES strings."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._core import Part, featurize

NO_FEATURIZER = (
    "the model stores no featurizer, so it cannot take SMILES; convert it with "
    "from_torch(..., featurizer='ogb') or 'pyg'"
)


def from_smiles(
    smiles: str, featurizer: Literal["ogb", "pyg"] = "ogb", *, chirality: bool = True
) -> dict[str, NDArray[np.int64]]:
    """The `x`, `edge_index` and `edge_attr` of a molecule, without RDKit.

    They are those of `ogb.utils.smiles2graph` or of `torch_geometric.utils.from_smiles`, with the
    arcs in the same order.

    Raises:
        ValueError: The string is no molecule.
    """
    atoms, ends, bonds = featurize(smiles, (featurizer, chirality))
    pairs = np.array(ends, np.int64).reshape(-1, 2)
    arcs = np.hstack([pairs, pairs[:, ::-1]]).reshape(-1, 2)
    rows = np.frombuffer(bonds, np.uint8).reshape(-1, 3).repeat(2, 0)
    order = np.lexsort(arcs.T[::-1]) if featurizer == "pyg" else slice(None)
    return {
        "x": np.frombuffer(atoms, np.uint8).reshape(-1, 9).astype(np.int64),
        "edge_index": np.ascontiguousarray(arcs[order].T),
        "edge_attr": rows[order].astype(np.int64),
    }


def part(strings: Sequence[Any], featurizer: tuple[str, bool] | None) -> Part:
    if featurizer is None:
        raise TypeError(f"expected graphs, and got strings; {NO_FEATURIZER}")
    for index, smiles in enumerate(strings):
        if not isinstance(smiles, str):
            raise TypeError(f"molecule {index}: expected a SMILES string, and got {smiles!r}")
    return Part([], np.empty(0, np.int64), [None] * 3, [[]] * 3, (strings, featurizer))


def fault(smiles: Any, featurizer: tuple[str, bool] | None) -> str | None:
    if featurizer is None:
        raise TypeError(NO_FEATURIZER)
    if not isinstance(smiles, str):
        return f"{smiles!r} is no string"
    try:
        featurize(smiles, featurizer)
    except ValueError as error:
        return str(error)
    return None
