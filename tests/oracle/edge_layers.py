"""Writes the weights and logits of PyTorch Geometric's layers that read edge data."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric.data import Data

INPUTS, HIDDEN, HEADS, LAYERS, CLASSES = 3, 4, 2, 2, 2
# An edge's attribute and its weight.
EDGE_WIDTH = 2


@dataclass
class Layer:
    run: Callable[[Tensor, Data], Tensor]
    # In the order in which graphcam draws them.
    tensors: list[Tensor]


def drawn(module: nn.Module) -> list[Tensor]:
    """Gives every parameter short random values, so that none is 0 or 1 throughout."""
    module.requires_grad_(False)
    return [p.copy_(p.uniform_(-1, 1).round(decimals=2)) for p in module.parameters()]


def gat(inputs: int) -> Layer:
    conv = gnn.GATConv(inputs, HIDDEN // HEADS, heads=HEADS, edge_dim=EDGE_WIDTH)
    drawn(conv)
    # PyG embeds an edge and then scores it. That is one Linear without a bias.
    edges = conv.att_edge[0, :, None] @ conv.lin_edge.weight.view(HEADS, -1, EDGE_WIDTH)
    scores = [conv.att_src.flatten(), conv.att_dst.flatten(), edges[:, 0], torch.zeros(HEADS)]
    return Layer(
        lambda h, graph: conv(h, graph.edge_index, graph.edge_attr),
        [conv.lin.weight, *scores, conv.bias],
    )


def gine(inputs: int) -> Layer:
    mlp = nn.Sequential(nn.Linear(inputs, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, HIDDEN))
    conv = gnn.GINEConv(mlp, train_eps=True, edge_dim=EDGE_WIDTH)
    drawn(conv)
    return Layer(
        lambda h, graph: conv(h, graph.edge_index, graph.edge_attr),
        [*conv.lin.parameters(), conv.eps, *mlp.parameters()],
    )


def gcn(inputs: int) -> Layer:
    conv = gnn.GCNConv(inputs, HIDDEN)
    drawn(conv)
    return Layer(
        lambda h, graph: conv(h, graph.edge_index, graph.edge_attr[:, 1]),
        [conv.lin.weight, conv.bias],
    )


def graphconv(aggregator: str, inputs: int) -> Layer:
    conv = gnn.GraphConv(inputs, HIDDEN, aggr=aggregator)
    drawn(conv)
    return Layer(
        lambda h, graph: conv(h, graph.edge_index, graph.edge_attr[:, 1]),
        [conv.lin_root.weight, conv.lin_rel.bias, conv.lin_rel.weight],
    )


def case(make: Callable[[int], Layer], graphs: list[Data], **settings: object) -> object:
    """Each layer ends in a layer norm, a GELU and a residual. Attention pools the nodes."""
    layers = [(make(width), nn.LayerNorm(HIDDEN)) for width in [INPUTS] + [HIDDEN] * (LAYERS - 1)]
    pool = gnn.AttentionalAggregation(nn.Linear(HIDDEN, 1, bias=False))
    head = nn.Sequential(nn.Linear(HIDDEN, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, CLASSES))
    tensors = [tensor for layer, norm in layers for tensor in layer.tensors + drawn(norm)]
    tensors += drawn(pool) + drawn(head)

    def logits(graph: Data) -> list[float]:
        h = graph.x
        for layer, norm in layers:
            z = nn.functional.gelu(norm(layer.run(h, graph)))
            h = z + h if z.shape == h.shape else z
        return [round(logit, 8) for logit in head(pool(h))[0].tolist()]

    frame = {"layers": LAYERS, "hidden": HIDDEN, "layer_norm": True, "residual": True}
    readout = {"pooling": "attention", "head_layers": 2, "centring": False, "activation": "gelu"}
    return {
        "settings": frame | readout | settings,
        "tensors": [t.reshape(len(t), -1).round(decimals=4).tolist() for t in tensors],
        "logits": [logits(graph) for graph in graphs],
    }


def random_graph(nodes: int, arcs: list[tuple[int, int]]) -> Data:
    return Data(
        x=torch.randn(nodes, INPUTS).round(decimals=2),
        edge_index=torch.tensor(arcs, dtype=torch.long).reshape(-1, 2).T,
        edge_attr=(2 * torch.rand(len(arcs), EDGE_WIDTH)).round(decimals=2),
    )


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    pairs = random.Random(0).sample([(u, v) for u in range(9) for v in range(9)], 24)
    # No node has two self-loops: GCNConv would keep the weight of just one.
    graphs = [
        random_graph(1, []),
        random_graph(1, [(0, 0)]),
        random_graph(3, [(0, 1), (1, 0)]),
        random_graph(4, [(0, 1), (0, 1), (2, 1), (1, 1), (1, 3)]),
        random_graph(9, pairs),
    ]
    weighted = {"edge_weights": True}
    cases = [
        case(gat, graphs, arch="gat", heads=HEADS),
        case(gine, graphs, arch="gine", learn_epsilon=True),
        case(gcn, graphs, arch="gcn", **weighted),
        *(
            case(partial(graphconv, how), graphs, arch="graphconv", aggregator=how, **weighted)
            for how in ("sum", "mean", "max")
        ),
    ]
    stored = [
        {"x": g.x.tolist(), "arcs": g.edge_index.T.tolist(), "edge_data": g.edge_attr.tolist()}
        for g in graphs
    ]
    text = json.dumps({"graphs": stored, "cases": cases}, separators=(",", ":"))
    Path(__file__).with_suffix(".json").write_text(text + "\n")


if __name__ == "__main__":
    main()
