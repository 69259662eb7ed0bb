"""The names that each page's Python supposes that its reader has."""

from pathlib import Path
from typing import Any

import torch
from stock import MOLECULES
from torch_geometric import nn, seed_everything
from torch_geometric.data import InMemoryDataset
from torch_geometric.datasets import FakeDataset, TUDataset


class Classifier(torch.nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.conv = nn.GraphConv(inputs, 8)
        self.head = torch.nn.Linear(8, classes)

    def forward(self, x: Any, edge_index: Any, batch: Any = None) -> Any:
        h = self.conv(x.to(self.head.weight.dtype), edge_index).relu()
        return self.head(nn.global_add_pool(h, batch))


def names(page: str, folder: Path) -> dict[str, Any]:
    seed_everything(0)
    if page == "docs/molecules.md":
        return {"module": Classifier(9, 2), "table": {"smiles": [*MOLECULES, "no molecule"]}}
    if page == "docs/pyg.md":
        dataset = TUDataset(str(folder / "data"), "MUTAG")
        return {"model": Classifier(dataset.num_features, dataset.num_classes), "dataset": dataset}
    if page in ("docs/python.md", "python/README.md"):
        return graphs_and_module()
    return {}


def graphs_and_module() -> dict[str, Any]:
    graphs = list(FakeDataset(16, avg_num_nodes=8, avg_degree=2, num_channels=4, num_classes=2))
    for graph in graphs:
        graph.mask = graph.x[:, 0] > graph.x[:, 0].median()
    dataset = InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(graphs)
    given = {"examples": graphs, "graphs": graphs, "dataset": dataset, "data": graphs[0]}
    return given | {"module": Classifier(4, 2)}
