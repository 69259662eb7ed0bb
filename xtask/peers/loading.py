"""Writes a large CSV of edges, or times pandas and PyTorch Geometric on it, on one thread.

usage: loading.py write FILE [numbers|weights|names]
       loading.py time FILE

`write` draws 10⁷ edges among 10⁶ nodes, always the same: between numbered nodes, between those
with a weight for each edge, or between named nodes.

`time` prints JSON: the `seconds` from the file to an undirected graph, without Python's start, and
that graph's `nodes`, `arcs` and `edges`. An edge is two arcs, unless it is a self-loop.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch_geometric.utils import to_undirected

EDGES = 10**7
NODES = 10**6


def write(file: Path, kind: str = "numbers") -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(NODES, size=(EDGES, 2)), columns=["source", "target"])
    if kind == "weights":
        table["weight"] = random.random(EDGES).round(4)
    elif kind == "names":
        table = "n" + table.astype(str)
    elif kind != "numbers":
        sys.exit(__doc__)
    table.to_csv(file, index=False)


def measure(file: Path) -> None:
    began = time.perf_counter()
    table = pd.read_csv(file)
    if pd.api.types.is_integer_dtype(table["source"]):
        ends = np.stack([table["source"], table["target"]])
    else:
        ends = pd.concat([table["source"], table["target"]]).factorize()[0].reshape(2, -1)
    weights = torch.tensor(table["weight"].to_numpy(np.float32)) if "weight" in table else None
    arcs, _ = to_undirected(torch.from_numpy(ends), weights)
    seconds = time.perf_counter() - began
    printed = {
        "seconds": seconds,
        "nodes": len(arcs[0].unique_consecutive()),
        "arcs": arcs.shape[1],
        "edges": int((arcs[0] <= arcs[1]).sum()),
    }
    print(json.dumps(printed))


if __name__ == "__main__":
    torch.set_num_threads(1)
    match sys.argv[1:]:
        case ["write", file, *kind]:
            write(Path(file), *kind)
        case ["time", file]:
            measure(Path(file))
        case _:
            sys.exit(__doc__)
