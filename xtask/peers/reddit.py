"""GIN-0 of Xu et al. in plain PyTorch Geometric, on the folds of a graphcam study. One thread.

    graphcam study reddit --splits > folds.csv
    python reddit.py $GRAPHCAM_DATA/data/gin/REDDIT-BINARY folds.csv out --hidden 32 --epochs 49

It follows the authors where graphcam does not: each layer has its own head, and an epoch is 50
batches drawn at random. Each finished fold is kept in `out`, so a run resumes. It prints a row of
CSV over the folds, in percent.
"""

import argparse
import csv
import json
import time
import warnings
from pathlib import Path

import numpy as np
import torch
from graphs import read
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data
from torch_geometric.utils import to_torch_csr_tensor

LAYERS = 4
BATCH = 32
STEPS = 50


class Gin(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [1] + [width] * LAYERS
        # This MLP has a batch norm and a ReLU after each of its two Linears.
        mlps = (gnn.MLP([inputs, width, width], plain_last=False) for inputs in widths[:-1])
        self.convs = nn.ModuleList(gnn.GINConv(mlp) for mlp in mlps)
        self.heads = nn.ModuleList(nn.Linear(inputs, 2) for inputs in widths)

    def forward(self, batch: Batch) -> Tensor:
        # The graphs are undirected, so the matrix is its own transpose.
        adjacency = to_torch_csr_tensor(batch.edge_index, size=batch.num_nodes)
        states = [batch.x]
        for conv in self.convs:
            states.append(conv(states[-1], adjacency))
        pooled = (gnn.global_mean_pool(state, batch.batch) for state in states)
        return sum(head(row) for head, row in zip(self.heads, pooled, strict=True))


def accuracy(model: Gin, graphs: list[Data]) -> float:
    batches = (Batch.from_data_list(graphs[at : at + BATCH]) for at in range(0, len(graphs), BATCH))
    with torch.no_grad():
        right = sum(int((model.eval()(batch).argmax(1) == batch.y).sum()) for batch in batches)
    return 100 * right / len(graphs)


def fit(train: list[Data], test: list[Data], width: int, epochs: int) -> dict[str, object]:
    """The test accuracy after each epoch, and that on the training graphs after the last."""
    began, model, curve = time.process_time(), Gin(width), []
    adam = torch.optim.Adam(model.parameters(), 0.01)
    halving = torch.optim.lr_scheduler.StepLR(adam, max(1, epochs // 7), 0.5)
    for _ in range(epochs):
        for _ in range(STEPS):
            batch = Batch.from_data_list([train[at] for at in torch.randperm(len(train))[:BATCH]])
            adam.zero_grad()
            nn.functional.cross_entropy(model.train()(batch), batch.y).backward()
            adam.step()
        halving.step()
        curve.append(accuracy(model, test))
    return {"test": curve, "train": accuracy(model, train), "seconds": time.process_time() - began}


def summarise(files: list[Path], hidden: int) -> None:
    records = [json.loads(file.read_text()) for file in files]
    curves = np.array([record["test"] for record in records])
    best = curves[:, curves.mean(0).argmax()]
    figures = {
        "best_epoch_accuracy": best.mean(),
        "best_epoch_std": best.std(),
        "last_epoch_accuracy": curves[:, -1].mean(),
        "last_epoch_std": curves[:, -1].std(),
        "train_accuracy": np.mean([record["train"] for record in records]),
        "core_minutes": sum(record["seconds"] for record in records) / 60,
    }
    print("hidden", "folds", "epochs", *figures, sep=",")
    print(hidden, *curves.shape, *(f"{figure:.1f}" for figure in figures.values()), sep=",")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("data", "folds", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--hidden", type=int, default=64)
    parser.add_argument("--epochs", type=int, default=350)
    args = parser.parse_args()

    graphs = read(args.data)
    with open(args.folds) as lines:
        rows = list(csv.DictReader(lines))
    if len(rows) != len(graphs):
        parser.error(f"{args.folds} has {len(rows)} rows for {len(graphs)} graphs; choose --sets")
    args.out.mkdir(parents=True, exist_ok=True)
    folds = [column for column in rows[0] if column.startswith("fold_")]
    files = [args.out / f"{args.hidden}-{args.epochs}-{fold}.json" for fold in folds]
    for fold, file in zip(folds, files, strict=True):
        if not file.exists():
            torch.manual_seed(int(fold.removeprefix("fold_")))
            train, test = (
                [graphs[int(row["graph"])] for row in rows if row[fold] == part]
                for part in ("train", "test")
            )
            file.write_text(json.dumps(fit(train, test, args.hidden, args.epochs)))
    summarise(files, args.hidden)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Sparse")
    torch.set_num_threads(1)
    main()
