"""The benchmark's models in PyTorch Geometric."""

import torch
from molecule_baseline import Columns
from ogb.utils.features import get_atom_feature_dims, get_bond_feature_dims
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

AGGREGATORS = ["mean", "std", "min", "max"]
SCALERS = ["identity", "amplification", "attenuation"]
HEADS = 4


class Network(nn.Module):
    """`KIND:LAYERS:WIDTH`: a ReLU after each layer, a sum over the nodes, and one Linear."""

    pool = staticmethod(gnn.global_add_pool)

    def __init__(self, spec: str, graphs: list[Data]) -> None:
        super().__init__()
        kind, layers, width = spec.split(":")
        widths = [graphs[0].num_features] + [int(width)] * int(layers)
        self.convs = nn.ModuleList(
            convolution(kind, inputs, int(width), graphs) for inputs in widths[:-1]
        )
        self.readout = nn.Linear(int(width), 1 + max(int(graph.y) for graph in graphs))

    def embed(self, x: Tensor, edge_index: Tensor, *bonds: Tensor) -> Tensor:
        for conv in self.convs:
            x = conv(x, edge_index, *bonds).relu()
        return x

    def forward(self, *graph: Tensor) -> tuple[Tensor, Tensor]:
        """One graph's logits, and its CAM as [node, class]."""
        cam = self.embed(*graph) @ self.readout.weight.T
        return cam.sum(0) + self.readout.bias, cam

    def explain_batch(self, batch: Data) -> tuple[Tensor, Tensor]:
        cam = self.embed(*inputs(batch)) @ self.readout.weight.T
        if self.pool is gnn.global_mean_pool:
            cam = cam / batch.ptr.diff()[batch.batch, None]
        return gnn.global_add_pool(cam, batch.batch, batch.num_graphs) + self.readout.bias, cam

    def classify(self, batch: Data) -> Tensor:
        return self.readout(self.pool(self.embed(*inputs(batch)), batch.batch))

    def epoch(self, batches: DataLoader, optimiser: torch.optim.Optimizer) -> None:
        for batch in batches:
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.classify(batch), batch.y).backward()
            optimiser.step()


class MoleculeNetwork(Network):
    """Embeddings of OGB's columns, a batch norm after each Linear, and a mean over the nodes.

    `ogb-gin` is the Open Graph Benchmark's baseline, and `ogb-gine` has MLPs of one width.
    """

    pool = staticmethod(gnn.global_mean_pool)

    def __init__(self, spec: str) -> None:
        nn.Module.__init__(self)
        kind, *shape = spec.split(":")
        layers, width = map(int, shape)
        self.is_baseline = kind == "ogb-gin"
        widths = [width, 2 * width if self.is_baseline else width, width]
        self.atoms = Columns(get_atom_feature_dims(), width)
        self.bonds = nn.ModuleList(Columns(get_bond_feature_dims(), width) for _ in range(layers))
        self.convs = nn.ModuleList(
            gnn.GINEConv(gnn.MLP(widths), train_eps=self.is_baseline) for _ in range(layers)
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(layers))
        self.readout = nn.Linear(width, 2)

    def embed(self, x: Tensor, edge_index: Tensor, *bonds: Tensor) -> Tensor:
        x = self.atoms(x)
        for conv, table, norm in zip(self.convs, self.bonds, self.norms, strict=True):
            x = norm(conv(x, edge_index, table(*bonds)))
            if not (self.is_baseline and conv is self.convs[-1]):
                x = x.relu()
        return x


def build(spec: str, graphs: list[Data]) -> Network:
    return MoleculeNetwork(spec) if spec.startswith("ogb") else Network(spec, graphs)


def reads_bonds(spec: str) -> bool:
    return spec.startswith(("gine", "ogb"))


def inputs(graph: Data) -> tuple[Tensor, ...]:
    return graph.x, graph.edge_index, *([] if graph.edge_attr is None else [graph.edge_attr])


def convolution(kind: str, inputs: int, width: int, graphs: list[Data]) -> nn.Module:
    if kind in ("gin", "gine"):
        mlp = nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width))
        bonds = graphs[0].num_edge_features
        return gnn.GINConv(mlp) if kind == "gin" else gnn.GINEConv(mlp, edge_dim=bonds)
    if kind == "gc":
        return gnn.GraphConv(inputs, width)
    if kind == "gat":
        return gnn.GATConv(inputs, width // HEADS, HEADS)
    degrees = [torch.bincount(graph.edge_index[1], minlength=graph.num_nodes) for graph in graphs]
    return gnn.PNAConv(inputs, width, AGGREGATORS, SCALERS, torch.cat(degrees).bincount())
