"""Writes a graph with planted communities, and the accuracy of PyTorch Geometric's GCN on it."""

import json
import random
from pathlib import Path

import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

FOLDER = Path(__file__).parent / "communities"
NODES, CLASSES, FEATURES = 600, 4, 12
# The chance of an edge within a community, and between two.
WITHIN, BETWEEN = 0.025, 0.004
# How far a feature's mean is moved in its own class, in standard deviations.
SIGNAL = 0.6
PARTS = ["train"] * 120 + ["valid"] * 120 + ["test"] * 360
SEEDS = range(5)


class Gcn(nn.Module):
    """The network of Kipf and Welling, as PyTorch Geometric's introduction has it."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = GCNConv(FEATURES, 32), GCNConv(32, CLASSES)
        self.dropout = nn.Dropout(0.5)

    def forward(self, x: Tensor, arcs: Tensor) -> Tensor:
        logits: Tensor = self.second(self.dropout(self.first(x, arcs).relu()), arcs)
        return logits


def test_accuracy(x: Tensor, arcs: Tensor, y: Tensor, seed: int) -> float:
    """At the epoch of the lowest validation loss."""
    torch.manual_seed(seed)
    train, valid, test = (
        torch.tensor([part == name for part in PARTS]) for name in ("train", "valid", "test")
    )
    model, epochs = Gcn(), []
    adam = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(200):
        adam.zero_grad()
        nn.functional.cross_entropy(model.train()(x, arcs)[train], y[train]).backward()
        adam.step()
        logits = model.eval()(x, arcs).detach()
        loss = nn.functional.cross_entropy(logits[valid], y[valid])
        epochs.append((float(loss), float((logits.argmax(1) == y)[test].double().mean())))
    return min(epochs)[1]


def main() -> None:
    chance = random.Random(0)
    y = [node % CLASSES for node in range(NODES)]
    x = [
        [round(chance.gauss(SIGNAL * (k % CLASSES == own), 1), 1) for k in range(FEATURES)]
        for own in y
    ]
    pairs = ((u, v) for u in range(NODES) for v in range(u))
    edges = [(u, v) for u, v in pairs if chance.random() < (WITHIN if y[u] == y[v] else BETWEEN)]
    graph = {
        "directed": False,
        "nodes": [{"id": v, "x": x[v], "y": y[v], "part": PARTS[v]} for v in range(NODES)],
        "edges": [{"source": u, "target": v} for u, v in edges],
    }
    arcs = torch.tensor(edges + [(v, u) for u, v in edges]).T
    found = [test_accuracy(torch.tensor(x), arcs, torch.tensor(y), seed) for seed in SEEDS]
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "graph.json").write_text(json.dumps(graph, separators=(",", ":")) + "\n")
    (FOLDER / "pyg.json").write_text(json.dumps({"test_accuracy": found}) + "\n")


if __name__ == "__main__":
    main()
