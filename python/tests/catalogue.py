"""PyTorch Geometric's layers, each with the settings that change what it computes."""

import inspect

import torch
from graphs import EDGE_WIDTH as E
from graphs import TYPES
from graphs import WIDTH as W
from judge import Forward
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.nn import aggr

DEGREES = torch.tensor([1, 5, 9, 4, 2])
METADATA = (["n"], [("n", "to", "n")])
ALL = ["sum", "mean", "min", "max", "var", "std"]


def mlp(inputs, outputs=W):
    return nn.Sequential(nn.Linear(inputs, 8), nn.Tanh(), nn.Linear(8, outputs))


def given(*keys, **named):
    """Calls a layer with these tensors."""
    return lambda layer, data: layer(
        *(data[key] for key in keys), **{n: data[k] for n, k in named.items()}
    )


plain = given("x", "edge_index")
weighted = given("x", "edge_index", "edge_weight")
edged = given("x", "edge_index", "edge_attr")
typed = given("x", "edge_index", "edge_type")
placed = given("x", "pos", "edge_index")
batched = given("x", "batch")


def hetero(layer, data):
    return layer({"n": data.x}, {METADATA[1][0]: data.edge_index})["n"]


def signed(layer, data):
    return layer(
        data.x, data.edge_index[:, data.edge_type == 0], data.edge_index[:, data.edge_type > 0]
    )


def uses(call, *args, **settings):
    return call, args, settings


IO = (W, 4)

#: By class: how it is called and made. Arguments that are functions make a part of the layer.
CONVOLUTIONS = {
    "AGNNConv": [uses(plain), uses(plain, add_self_loops=False)],
    "APPNP": [uses(plain, 3, 0.1), uses(weighted, 2, 0.2, cached=False, add_self_loops=False)],
    "ARMAConv": [uses(plain, *IO), uses(weighted, *IO, num_stacks=2, num_layers=2, dropout=0.5)],
    "AntiSymmetricConv": [uses(plain, W, num_iters=2)],
    "CGConv": [uses(plain, W), uses(edged, W, dim=E, batch_norm=True, aggr="mean")],
    "ChebConv": [
        uses(plain, *IO, 3),
        uses(given("x", "edge_index", "edge_weight", "batch"), *IO, 3, normalization="rw"),
        uses(weighted, *IO, 2, normalization=None),
    ],
    "ClusterGCNConv": [uses(plain, *IO, diag_lambda=0.5)],
    "CuGraphGATConv": [uses(plain, *IO)],
    "CuGraphRGCNConv": [uses(typed, *IO, TYPES)],
    "CuGraphSAGEConv": [uses(plain, *IO)],
    "DNAConv": [
        uses(
            lambda layer, d: layer(torch.stack([d.x, d.x.tanh()], 1), d.edge_index),
            W,
            heads=2,
            groups=groups,
        )
        for groups in (1, 2)
    ],
    "DirGNNConv": [
        uses(plain, lambda: gnn.GCNConv(*IO)),
        uses(plain, lambda: gnn.SAGEConv(*IO), alpha=0.3),
    ],
    "DynamicEdgeConv": [uses(batched, lambda: mlp(2 * W), 3)],
    "EGConv": [
        uses(plain, W, 8),
        uses(plain, W, 8, aggregators=["symnorm", *ALL], num_heads=2, num_bases=2),
    ],
    "EdgeConv": [uses(plain, lambda: mlp(2 * W))],
    "FAConv": [
        uses(given("x", "x", "edge_index"), W),
        uses(given("x", "x", "edge_index", "edge_weight"), W, normalize=False),
    ],
    "FastRGCNConv": [
        uses(typed, *IO, TYPES),
        uses(typed, *IO, TYPES, num_bases=2),
        uses(typed, *IO, TYPES, num_blocks=2),
    ],
    "FeaStConv": [uses(plain, *IO, heads=2)],
    "FiLMConv": [uses(plain, *IO), uses(typed, *IO, num_relations=TYPES)],
    "FusedGATConv": [uses(plain, *IO, add_self_loops=False)],
    "GATConv": [
        uses(plain, *IO, heads=2, residual=True),
        uses(edged, *IO, heads=3, concat=False, edge_dim=E),
        uses(edged, (W, W), 4, edge_dim=E, fill_value=0.5),
        uses(plain, *IO, add_self_loops=False),
    ],
    "GATv2Conv": [
        uses(plain, *IO, heads=2, share_weights=True),
        uses(edged, *IO, heads=2, edge_dim=E, fill_value="max"),
    ],
    "GCN2Conv": [
        uses(given("x", "x", "edge_index"), W, 0.1),
        uses(given("x", "x", "edge_index", "edge_weight"), W, 0.1, 0.5, 2, shared_weights=False),
    ],
    "GCNConv": [
        uses(plain, *IO),
        uses(weighted, *IO, improved=True),
        uses(weighted, *IO, add_self_loops=False),
        uses(plain, *IO, normalize=False),
        uses(plain, *IO, flow="target_to_source"),
    ],
    "GENConv": [
        uses(edged, *IO, edge_dim=E, learn_t=True, msg_norm=True, norm="layer"),
        uses(plain, *IO, aggr="powermean", p=2.5, learn_p=True),
    ],
    "GINConv": [uses(plain, lambda: mlp(W), train_eps=True)],
    "GINEConv": [uses(edged, lambda: mlp(W), edge_dim=E)],
    "GMMConv": [uses(edged, *IO, E, 2), uses(edged, *IO, E, 2, separate_gaussians=True)],
    "GPSConv": [uses(given("x", "edge_index", "batch"), W, lambda: gnn.GCNConv(W, W), heads=2)],
    "GatedGraphConv": [uses(weighted, 8, 2)],
    "GeneralConv": [
        uses(edged, *IO, in_edge_channels=E, l2_normalize=True, directed_msg=False),
        uses(plain, *IO, heads=2, attention=True),
        uses(plain, *IO, heads=2, attention=True, attention_type="dot_product"),
    ],
    "GraphConv": [uses(plain, *IO, aggr="max"), uses(weighted, *IO)],
    "GravNetConv": [uses(batched, *IO, 2, 2, 3)],
    "HANConv": [uses(hetero, *IO, METADATA, heads=2)],
    "HEATConv": [
        uses(
            given("x", "edge_index", "node_type", "edge_type", "edge_attr"),
            *IO,
            TYPES,
            TYPES,
            2,
            E,
            2,
            heads=2,
        )
    ],
    "HGTConv": [uses(hetero, *IO, METADATA)],
    "HeteroConv": [uses(hetero, lambda: {METADATA[1][0]: gnn.SAGEConv(*IO)})],
    "HypergraphConv": [uses(plain, *IO)],
    "LEConv": [uses(weighted, *IO)],
    "LGConv": [uses(weighted)],
    "MFConv": [uses(plain, *IO, max_degree=4)],
    "MeshCNNConv": [uses(plain, *IO)],
    "MixHopConv": [uses(weighted, *IO, powers=[0, 1, 3])],
    "NNConv": [uses(edged, *IO, lambda: mlp(E, 4 * W), aggr="mean")],
    "PANConv": [uses(lambda layer, data: plain(layer, data)[0], *IO, 2)],
    "PDNConv": [uses(edged, *IO, E, 5)],
    "PNAConv": [
        uses(
            edged,
            *IO,
            ALL,
            ["identity", "amplification", "attenuation"],
            DEGREES,
            edge_dim=E,
            towers=2,
        ),
        uses(
            plain,
            *IO,
            ["mean"],
            ["linear", "inverse_linear"],
            DEGREES,
            towers=2,
            divide_input=True,
            pre_layers=2,
        ),
    ],
    "PPFConv": [
        uses(given("x", "pos", "normal", "edge_index"), lambda: mlp(W + 4), lambda: mlp(W))
    ],
    "PointGNNConv": [uses(placed, lambda: mlp(W, 3), lambda: mlp(W + 3), lambda: mlp(W))],
    "PointNetConv": [uses(placed, lambda: mlp(W + 3), lambda: mlp(W))],
    "PointTransformerConv": [
        uses(placed, *IO),
        uses(placed, *IO, lambda: mlp(3, 4), lambda: mlp(4, 4)),
    ],
    "RGATConv": [
        uses(typed, *IO, TYPES, heads=2),
        uses(typed, *IO, TYPES, num_bases=2, attention_mechanism="within-relation"),
        uses(
            given("x", "edge_index", "edge_type", "edge_attr"),
            *IO,
            TYPES,
            edge_dim=E,
            dim=2,
            attention_mode="multiplicative-self-attention",
            mod="scaled",
        ),
    ],
    "RGCNConv": [
        uses(typed, *IO, TYPES),
        uses(typed, *IO, TYPES, num_bases=2, aggr="max"),
        uses(typed, *IO, TYPES, num_blocks=2),
    ],
    "ResGatedGraphConv": [uses(plain, *IO), uses(edged, *IO, edge_dim=E)],
    "SAGEConv": [
        uses(plain, *IO, normalize=True, project=True),
        uses(plain, *IO, aggr=["mean", "max", "std"]),
    ],
    "SGConv": [uses(weighted, *IO, K=2)],
    "SSGConv": [uses(weighted, *IO, 0.1, K=2)],
    "SignedConv": [uses(signed, *IO, True), uses(signed, W // 2, 4, False)],
    "SimpleConv": [
        uses(weighted, aggr="mean", combine_root=root) for root in (None, "cat", "self_loop")
    ],
    "SplineConv": [uses(edged, *IO, E, 3)],
    "SuperGATConv": [uses(plain, *IO, heads=2), uses(plain, *IO, attention_type="SD")],
    "TAGConv": [uses(weighted, *IO)],
    "TransformerConv": [
        uses(edged, *IO, heads=2, edge_dim=E, beta=True),
        uses(plain, *IO, heads=2, concat=False),
    ],
    "WLConv": [uses(given("node_type", "edge_index"))],
    "WLConvContinuous": [uses(plain), uses(weighted)],
    "XConv": [uses(given("x", "pos", "batch"), *IO, 3, 2)],
}

NORMS = {
    "BatchNorm": [
        uses(given("x"), W),
        uses(given("x"), W, allow_single_element=True, affine=False),
    ],
    "DiffGroupNorm": [uses(given("x"), W, 3)],
    "GraphNorm": [uses(batched, W), uses(given("x"), W)],
    "GraphSizeNorm": [uses(batched), uses(given("x"))],
    "HeteroBatchNorm": [uses(given("x", "node_type"), W, TYPES)],
    "HeteroLayerNorm": [uses(given("x", "node_type"), W, TYPES)],
    "InstanceNorm": [
        uses(batched, W, affine=True),
        uses(given("x"), W),
        uses(batched, W, track_running_stats=True),
    ],
    "LayerNorm": [uses(batched, W), uses(given("x"), W), uses(batched, W, mode="node")],
    "MeanSubtractionNorm": [uses(batched), uses(given("x"))],
    "MessageNorm": [uses(lambda norm, data: norm(data.x, data.x.tanh()))],
    "PairNorm": [uses(batched), uses(given("x")), uses(batched, scale_individually=True)],
}

#: Each is tried over a graph's nodes, and over a node's neighbours.
AGGREGATIONS = {
    "AttentionalAggregation": [
        uses(None, lambda: mlp(W, 1), lambda: mlp(W)),
        uses(None, lambda: mlp(W)),
    ],
    "DeepSetsAggregation": [uses(None, lambda: mlp(W), lambda: mlp(W))],
    "DegreeScalerAggregation": [uses(None, ["mean", "max"], ["identity", "attenuation"], DEGREES)],
    "EquilibriumAggregation": [uses(None, *IO, [5])],
    "GRUAggregation": [uses(None, *IO)],
    "GraphMultisetTransformer": [uses(None, W, 2)],
    "LCMAggregation": [uses(None, *IO)],
    "LSTMAggregation": [uses(None, *IO)],
    "MLPAggregation": [uses(None, *IO, 200, num_layers=1)],
    "MaxAggregation": [uses(None)],
    "MeanAggregation": [uses(None)],
    "MedianAggregation": [uses(None)],
    "MinAggregation": [uses(None)],
    "MulAggregation": [uses(None)],
    "MultiAggregation": [
        uses(None, ALL),
        uses(None, ["mean", "max"], mode="logsumexp"),
        uses(None, ["sum", "max"], mode="proj", mode_kwargs={"in_channels": W, "out_channels": 4}),
        uses(
            None,
            ["mean", "max"],
            mode="attn",
            mode_kwargs={"in_channels": W, "out_channels": 4, "num_heads": 2},
        ),
    ],
    "PatchTransformerAggregation": [uses(None, *IO, 2, 4)],
    "PowerMeanAggregation": [uses(None, 2.0), uses(None, 1.5, learn=True, channels=W)],
    "QuantileAggregation": [uses(None, 0.3)],
    "Set2Set": [uses(None, W, 2)],
    "SetTransformerAggregation": [uses(None, W, num_encoder_blocks=0, heads=2), uses(None, W)],
    "SoftmaxAggregation": [uses(None, 0.5, learn=True, channels=W)],
    "SortAggregation": [uses(None, 3)],
    "StdAggregation": [uses(None)],
    "SumAggregation": [uses(None)],
    "VarAggregation": [uses(None)],
    "VariancePreservingAggregation": [uses(None)],
}


def over_nodes(join, data):
    return join(data.x, data.batch, dim=0)


def over_neighbours(join, data):
    return join(data.x[data.edge_index[0]], data.edge_index[1], dim_size=data.num_nodes, dim=0)


def meta_layer():
    def edges(net, source, target, e, u, batch):
        return net(torch.cat([source, target, e, u[batch]], 1))

    def nodes(net, x, edge_index, e, u, batch):
        arrived = aggr.MeanAggregation()(e, edge_index[1], dim_size=x.size(0))
        return net(torch.cat([x, arrived, u[batch]], 1))

    def whole(net, x, edge_index, e, u, batch):
        return net(torch.cat([u, gnn.global_mean_pool(x, batch)], 1))

    class Part(Forward):
        def forward(self, *args):
            return self.function(*self.parts, *args)

    return Part(edges, mlp(2 * W + E + 2)), Part(nodes, mlp(2 * W + 2)), Part(whole, mlp(W + 2))


def given_edges(schnet, data):
    source, target = data.edge_index
    distances = (data.pos[source] - data.pos[target]).norm(dim=-1)
    schnet.interaction_graph = lambda *_: (data.edge_index, distances)
    return schnet(data.node_type, data.pos, data.batch)


def with_global_attention(polynormer, data):
    polynormer._global = True
    return polynormer(data.x, data.edge_index, data.batch)


DEEP = (W, 8, 2, 3)

MODELS = {
    "AttentiveFP": [uses(given("x", "edge_index", "edge_attr", "batch"), W, 8, 2, E, 2, 2)],
    "DeepGCNLayer": [
        uses(plain, lambda: gnn.GENConv(W, W), lambda: nn.LayerNorm(W), nn.ReLU, block=block)
        for block in ("res+", "res", "dense", "plain")
    ],
    "EdgeCNN": [uses(plain, *DEEP, jk="max")],
    "GAT": [
        uses(
            given("x", "edge_index", edge_attr="edge_attr"), *DEEP, heads=2, edge_dim=E, act="prelu"
        )
    ],
    "GCN": [uses(weighted, *DEEP, norm="batch_norm", jk="cat")],
    "GIN": [uses(given("x", "edge_index", batch="batch"), *DEEP, norm="graph_norm", jk="lstm")],
    "GraphSAGE": [
        uses(given("x", "edge_index", batch="batch"), *DEEP, norm="layer_norm", act_first=True)
    ],
    "GraphUNet": [uses(plain, W, 8, 3, 2)],
    "GroupAddRev": [
        uses(plain, lambda: gnn.SAGEConv(3, 3), num_groups=2, disable=off) for off in (True, False)
    ],
    "LabelPropagation": [uses(given("x", "edge_index", edge_weight="edge_weight"), 2, 0.5)],
    "MLP": [uses(given("x"), [W, 8, 8, 3], act="selu")],
    "MetaLayer": [
        uses(
            lambda layer, d: layer(d.x, d.edge_index, d.edge_attr, d.u, d.batch)[2],
            *[lambda i=i: meta_layer()[i] for i in range(3)],
        )
    ],
    "NeuralFingerprint": [uses(given("x", "edge_index", "batch"), W, 8, 3, 2)],
    "PMLP": [uses(plain, W, 8, 3, 2)],
    "PNA": [
        uses(plain, *DEEP, aggregators=["mean", "max"], scalers=["amplification"], deg=DEGREES)
    ],
    "Polynormer": [
        uses(call, W, 8, 3, 2, 1)
        for call in (given("x", "edge_index", "batch"), with_global_attention)
    ],
    "RECT_L": [uses(weighted, W, 8)],
    "SGFormer": [uses(given("x", "edge_index", "batch"), W, 8, 3)],
    "SchNet": [uses(given_edges, 8, 8, 2, 5, interaction_graph=print)],
}


def make(name, call, args, settings):
    kind = next(getattr(place, name) for place in (gnn, gnn.models, aggr) if hasattr(place, name))
    parts = [arg() if inspect.isfunction(arg) or inspect.isclass(arg) else arg for arg in args]
    return Forward(call, kind(*parts, **settings))


#: What the manual adds to "converts".
LIMITS = {
    "GraphMultisetTransformer": ["over a graph's nodes"],
    "HANConv": ["with one kind of node"],
    "HeteroConv": ["with one kind of node"],
    "HypergraphConv": ["if `edge_index` numbers no more hyperedges than there are nodes"],
    "SchNet": ["with an `interaction_graph` that returns the graph's own edges"],
    "SetTransformerAggregation": ["over a graph's nodes and with `num_encoder_blocks=0`"],
}
