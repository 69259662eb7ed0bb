"""Data sets as PyTorch Geometric graphs, with the features that `graphcam import --like` gives."""

import csv
import gzip
import random
from pathlib import Path

import numpy as np
import torch
from molecule_baseline import graph as featurized
from torch_geometric.data import Data
from torch_geometric.io import read_tu_data
from torch_geometric.utils import coalesce

MOLECULES = 2560


def read(folder: Path, with_bonds: bool = False) -> list[Data]:
    """A TU folder, a folder with one gzipped file in the GIN paper's text format, or HIV.csv."""
    if folder.is_file():
        return read_molecules(folder)
    edges = next(folder.glob("*_A.txt"), None)
    if edges is None:
        return read_gin_text(next(folder.glob("*.txt.gz")))
    whole, slices, _ = read_tu_data(str(folder), edges.name.removesuffix("_A.txt"))
    nodes, arcs = slices["x"], slices["edge_index"]
    return [
        Data(
            x=whole.x[nodes[g] : nodes[g + 1]].clone(),
            edge_index=whole.edge_index[:, arcs[g] : arcs[g + 1]].contiguous(),
            edge_attr=whole.edge_attr[arcs[g] : arcs[g + 1]].clone() if with_bonds else None,
            y=whole.y[g : g + 1],
        )
        for g in range(len(whole.y))
    ]


def read_gin_text(file: Path) -> list[Data]:
    """Every node gets the feature 1: the sets that are benchmarked have a single tag."""
    lines = iter(gzip.decompress(file.read_bytes()).decode().splitlines())
    graphs = []
    for _ in range(int(next(lines))):
        nodes, label = map(int, next(lines).split())
        arcs = [(int(u), v) for v in range(nodes) for u in next(lines).split()[2:]]
        edge_index = coalesce(torch.from_numpy(np.array(arcs, dtype=np.int64).T.copy()))
        graphs.append(Data(x=torch.ones(nodes, 1), edge_index=edge_index, y=label))
    classes = sorted({graph.y for graph in graphs})
    for graph in graphs:
        graph.y = torch.tensor([classes.index(graph.y)])
    return graphs


def read_molecules(file: Path) -> list[Data]:
    """A random sample: the file has related molecules side by side, which would favour graphcam."""
    with open(file) as lines:
        rows = random.Random(0).sample(list(csv.DictReader(lines)), MOLECULES)
    return [
        featurized(row["smiles"]).update(
            {"smiles": row["smiles"], "y": torch.tensor([int(row["HIV_active"])])}
        )
        for row in rows
    ]
