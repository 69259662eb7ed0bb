"""Writes models whose tensors look like those of others, and TU sets with something odd in them."""

import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from generate import HERE, disturb, read_graph, save
from networks import INPUTS, Net, mlp, plain
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric import transforms
from torch_geometric.data import Batch, Data
from torch_geometric.datasets import TUDataset

WIDTH = 4


class Stock(Net):
    """One of PyG's own models, or any module of `x` and `edge_index`, and then the pooling."""

    def embed(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.gnn(x, edge_index)


class Wrapped(nn.Module):
    def __init__(self, *, bias: bool):
        super().__init__()
        self.lin = nn.Linear(WIDTH, 2, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        return self.lin(x)


def gin(recipe: str, after: str = "relu") -> Net:
    """Two GINConvs, each followed by the steps of `after`, in which `bn` is its own norm."""
    modules: dict[str, nn.Module] = {"head": nn.Linear(WIDTH, 2)}
    for layer, inputs in [(1, INPUTS), (2, WIDTH)]:
        modules[f"conv{layer}"] = gnn.GINConv(mlp(inputs, WIDTH, recipe))
        if "bn" in after:
            modules[f"bn{layer}"] = nn.BatchNorm1d(WIDTH)
    steps = " ".join(f"conv{layer} {after.replace('bn', f'bn{layer}')}" for layer in (1, 2))
    return Net(steps, "head", mean=False, **modules)


def pair(make: Callable[[int, int], nn.Module], head: nn.Module | None = None) -> Net:
    first, second = make(INPUTS, WIDTH), make(WIDTH, WIDTH)
    return Net("conv1 relu conv2 relu", conv1=first, conv2=second, head=head or nn.Linear(WIDTH, 2))


def stock(make: Callable[..., nn.Module], jk: str, *, head: bool, **options: str) -> Net:
    if head:
        body = make(INPUTS, WIDTH, 3, jk=jk, **options)
        return Stock("", gnn=body, head=nn.Linear(WIDTH, 2))
    return Stock("", "", gnn=make(INPUTS, WIDTH, 3, out_channels=2, jk=jk, **options))


def runnable() -> dict[str, Net]:
    """Each is saved with a check."""
    weighted = pair(gnn.GraphConv)
    weighted.criterion = nn.CrossEntropyLoss(torch.tensor([1.0, 3.0]))
    gcn, graph_conv = gnn.GCNConv(INPUTS, WIDTH), gnn.GraphConv(INPUTS, WIDTH)
    unnormed = gnn.MLP([INPUTS, WIDTH, WIDTH], plain_last=False)
    return {
        "gin-two-relus": gin("LRNRL"),
        "gin-dropout-first": gin("LDNRL"),
        "gin-dropout-only": gin("LDL"),
        "gin-relu-before-norm": gin("LRLR", "bn relu"),
        "gin-not-plain-last": Net(
            "conv bn relu",
            conv=gnn.GINConv(unnormed),
            bn=nn.BatchNorm1d(WIDTH),
            head=nn.Linear(WIDTH, 2),
        ),
        "jk-cat": stock(gnn.GIN, "cat", head=False),
        "jk-cat-head": stock(gnn.GIN, "cat", head=True, norm="batch"),
        "jk-last": stock(gnn.GIN, "last", head=False),
        "jk-max": stock(gnn.GCN, "max", head=False),
        "jk-max-head": stock(gnn.GraphSAGE, "max", head=True),
        "no-jk": Stock("", gnn=gnn.GraphSAGE(INPUTS, WIDTH, 2), head=nn.Linear(WIDTH, 2)),
        "head-before-pool": Net("conv relu lin", "", conv=graph_conv, lin=nn.Linear(WIDTH, 2)),
        "head-without-bias": pair(gnn.GraphConv, Wrapped(bias=False)),
        "loss-weight": weighted,
        "old-gcn": pair(gnn.GCNConv),
        "sigmoid": pair(gnn.GCNConv, nn.Sequential(nn.Linear(WIDTH, 1), nn.Sigmoid())),
        "sg": pair(lambda inputs, outputs: gnn.SGConv(inputs, outputs, K=2, bias=False)),
        "ssg": pair(lambda inputs, outputs: gnn.SSGConv(inputs, outputs, 0.3, bias=False)),
        "hypergraph": pair(gnn.HypergraphConv),
        "sg-last": Net("conv1 relu conv2", "", conv1=gcn, conv2=gnn.SGConv(WIDTH, 2, K=2)),
    }


def others() -> dict[str, dict[str, nn.Module]]:
    """They are never run."""

    def gcn() -> nn.Module:
        return gnn.GCNConv(WIDTH, WIDTH)

    def head() -> nn.Module:
        return nn.Linear(WIDTH, 2)

    kinds = {("a", relation, "a"): gcn() for relation in ("cites", "likes")}
    return {
        "embedding": {"emb": nn.Embedding(9, WIDTH), "conv": gcn(), "head": head()},
        "embedding-square": {"emb": nn.Embedding(WIDTH, WIDTH), "conv": gcn(), "head": head()},
        "embedding-unnamed": {"atoms": nn.Embedding(9, WIDTH), "conv": gcn(), "head": head()},
        "embedding-listed": {"net": nn.Sequential(nn.Embedding(9, WIDTH), gcn(), head())},
        "sg-between": {
            "conv1": gcn(),
            "conv2": gnn.SGConv(WIDTH, WIDTH),
            "conv3": gcn(),
            "head": head(),
        },
        "edge-conv-last": {"conv1": gcn(), "conv2": gnn.EdgeConv(head())},
        "dense-sage": {"conv": gnn.DenseSAGEConv(WIDTH, WIDTH), "head": head()},
        "cluster-gcn": {"conv": gcn(), "other": gnn.ClusterGCNConv(WIDTH, 2)},
        "general": {"conv": gcn(), "other": gnn.GeneralConv(WIDTH, 2)},
        "hetero": {"conv": gnn.HeteroConv(kinds), "head": head()},
        "both-ways": {"conv": gnn.DirGNNConv(gcn(), root_weight=False), "head": head()},
        "deep-gcn": {"layer": gnn.DeepGCNLayer(gcn(), nn.BatchNorm1d(WIDTH)), "head": head()},
        "wrapped-head": {"conv": gcn(), "out": Wrapped(bias=True)},
    }


def as_in_version_1(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Until version 2, a GCNConv computed `x @ weight`."""
    return {
        name.replace(".lin.", "."): tensor.T if ".lin." in name else tensor
        for name, tensor in tensors.items()
    }


def check_of(model: Net, graphs: list[Data]) -> dict[str, Tensor]:
    batch = Batch.from_data_list(graphs)
    logits = model.double().eval()(batch.x.double(), batch.edge_index, batch.batch)
    return {key: batch[key] for key in ("x", "edge_index", "batch")} | {"logits": logits}


def write_lookalikes() -> None:
    graphs = [read_graph(line) for line in (HERE / "models/graphs.jsonl").read_text().splitlines()]
    for name, model in runnable().items():
        disturb(model)
        tensors = model.state_dict()
        save(as_in_version_1(tensors) if name == "old-gcn" else tensors, "lookalikes", name)
        save(check_of(model, graphs[:6]), "lookalikes", f"{name}-check")
    for name, modules in others().items():
        save(nn.ModuleDict(modules).state_dict(), "lookalikes", name)


def write_set(name: str) -> Path:
    """Twelve trees. In ONEWAY, all but the first three have one-way arcs. In COLUMNS, a node has
    two labels, with gaps, and an attribute. In EMPTY, graphs 1, 5 and 6 have no node."""
    draw, first = random.Random(0), 1
    files: dict[str, list[object]] = {"A": [], "graph_indicator": [], "graph_labels": []}
    for graph in range(1, 13):
        nodes = 0 if name == "EMPTY" and graph in (1, 5, 6) else draw.randint(3, 7)
        for node in range(1, nodes):
            a, b = first + node, first + draw.randrange(node)
            one_way = name == "ONEWAY" and graph > 3 and node % 2 == 1
            files["A"] += [f"{a}, {b}"] if one_way else [f"{a}, {b}", f"{b}, {a}"]
        for _ in range(nodes):
            label = f"{draw.choice([1, 2, 4])}"
            if name == "COLUMNS":
                label += f", {draw.choice([-1, 0, 2] if label == '1' else [0, 2])}"
                files.setdefault("node_attributes", []).append(f"{draw.random():.2f}")
            files.setdefault("node_labels", []).append(label)
        files["graph_indicator"] += [graph] * nodes
        files["graph_labels"].append(graph % 2)
        first += nodes
    folder = HERE / "odd-sets" / name
    folder.mkdir(parents=True, exist_ok=True)
    for part, values in files.items():
        (folder / f"{name}_{part}.txt").write_text("".join(f"{value}\n" for value in values))
    return folder


def write_odd_sets(root: Path) -> None:
    """Each check holds all graphs of its set."""
    for name in ("ONEWAY", "COLUMNS", "EMPTY"):
        shutil.copytree(write_set(name), root / name / "raw")
    added = transforms.Compose([transforms.OneHotDegree(6), transforms.Constant(0.5)])
    cases = {
        "one-way": TUDataset(root, "ONEWAY"),
        "two-way": TUDataset(root, "ONEWAY", transform=transforms.ToUndirected()),
        "out-degree": TUDataset(root, "ONEWAY", transform=transforms.OneHotDegree(6)),
        "in-degree": TUDataset(root, "ONEWAY", transform=transforms.OneHotDegree(6, True)),
        "columns": TUDataset(root, "COLUMNS"),
        "columns-and-more": TUDataset(root, "COLUMNS", use_node_attr=True, transform=added),
        "empty": TUDataset(root, "EMPTY"),
    }
    for name, dataset in cases.items():
        graphs = list(dataset)
        model = plain(graphs[0].num_features)
        save(model.state_dict(), "odd-sets", name)
        save(check_of(model, graphs), "odd-sets", f"{name}-check")
        if name == "one-way":
            save(check_of(model, graphs[:3]), "odd-sets", "symmetric-check")


if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad(), tempfile.TemporaryDirectory() as scratch:
        write_lookalikes()
        write_odd_sets(Path(scratch))
