"""Times an epoch of training in PyTorch Geometric, on one thread. Prints JSON.

usage: training.py DATA KIND:LAYERS:WIDTH [TARGET]

DATA is a folder that graphs.py reads; or for `gine`, a table of SMILES with classes under TARGET.
All graphs are trained on with Adam, in shuffled batches of 64, whose making is timed too.
`microseconds` is per graph, in the fastest epoch.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import torch
from graphs import read
from molecule_baseline import Columns, accepted_rows, graph
from network import Network
from ogb.utils.features import get_atom_feature_dims, get_bond_feature_dims
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader


class MoleculeNetwork(nn.Module):
    """As `Network`, of GINE layers. Each embeds the bonds anew, as in OGB's models."""

    def __init__(self, spec: str, graphs: list[Data]) -> None:
        super().__init__()
        layers, width = map(int, spec.removeprefix("gine:").split(":"))
        # A column that never varies would only add a bias, and graphcam leaves it out too.
        atoms = torch.cat([each.x for each in graphs])
        self.varying = (atoms != atoms[0]).any(0).nonzero().flatten()
        self.atoms = Columns([get_atom_feature_dims()[i] for i in self.varying], width)
        self.bonds = nn.ModuleList(Columns(get_bond_feature_dims(), width) for _ in range(layers))
        self.convs = nn.ModuleList(
            gnn.GINEConv(nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)))
            for _ in range(layers)
        )
        self.readout = nn.Linear(width, 1 + max(int(each.y) for each in graphs))

    def forward(self, batch: Data) -> Tensor:
        x = self.atoms(batch.x[:, self.varying])
        for conv, bonds in zip(self.convs, self.bonds, strict=True):
            x = conv(x, batch.edge_index, bonds(batch.edge_attr)).relu()
        return self.readout(gnn.global_add_pool(x, batch.batch))

    def epoch(self, batches: DataLoader, optimiser: torch.optim.Optimizer) -> None:
        for batch in batches:
            optimiser.zero_grad()
            nn.functional.cross_entropy(self(batch), batch.y).backward()
            optimiser.step()


def molecules(table: Path, target: str) -> list[Data]:
    rows = accepted_rows(table)
    return [graph(row["smiles"]).update({"y": torch.tensor([int(row[target])])}) for row in rows]


def main(data: str, spec: str, target: str = "") -> None:
    torch.manual_seed(0)
    is_gine = spec.startswith("gine:")
    graphs = molecules(Path(data), target) if is_gine else read(Path(data))
    network = MoleculeNetwork(spec, graphs) if is_gine else Network(spec, graphs)
    optimiser = torch.optim.Adam(network.parameters())
    batches = DataLoader(graphs, 64, shuffle=True)
    epochs: list[float] = []
    while len(epochs) < 5 or sum(epochs) < 1:
        began = time.perf_counter()
        network.epoch(batches, optimiser)
        epochs.append(time.perf_counter() - began)
    printed = {
        "microseconds": min(epochs) / len(graphs) * 1e6,
        "graphs": len(graphs),
        "weights": sum(weights.numel() for weights in network.parameters()),
    }
    print(json.dumps(printed))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    main(*sys.argv[1:])
