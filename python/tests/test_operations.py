"""Each operation against torch's own, among the nodes and, where it has a slope, in a head."""

import math

import pytest
import torch
import torch.nn.functional as F
from graphs import TYPES, odd
from graphs import WIDTH as W
from judge import Forward, assert_agrees, seeded
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils
from torch_geometric.utils import degree, scatter, softmax

from graphcam._trace.operations import HANDLERS

ACTIVATIONS = [
    "CELU",
    "ELU",
    "GELU",
    "Hardshrink",
    "Hardsigmoid",
    "Hardswish",
    "Hardtanh",
    "LeakyReLU",
    "LogSigmoid",
    "Mish",
    "PReLU",
    "ReLU",
    "ReLU6",
    "RReLU",
    "SELU",
    "SiLU",
    "Sigmoid",
    "Softplus",
    "Softshrink",
    "Softsign",
    "Tanh",
    "Tanhshrink",
    "GLU",
    "Dropout",
    "AlphaDropout",
    "Identity",
]

MATRIX = torch.linspace(-1, 2, 4 * W).cos().view(W, 4)


def written(x):
    x = x.clone()
    view = x[:, 1:4]
    view.mul_(2).add_(1)
    x[:, 0] = x[:, 2] - 1
    x[:, -1] += 3
    x[x > 1.5] = 0.25
    return x


#: Functions of a matrix with a row for each node, or of one row.
OF_ROWS = [
    "x.abs().sqrt() + (x * x + 1).rsqrt() - x.square().neg() + (x.abs() + 1).reciprocal()",
    "x.exp() + x.expm1() + x.exp2() + (x / 500).expm1() * 500 + (x.abs() / 500).log1p() * 500",
    "(x.abs() + 0.1).log() + (x.abs() + 1).log2() * (x * x + 1).log10() + x.abs().log1p()",
    "x**3 + x.abs() ** 1.5 + 2**x + (x.abs() + 1) ** -0.5 + (x.abs() + 1) ** x.tanh() + x**0",
    "x.pow(torch.arange(W)) / 10",
    "(9 * x).sin() + (9 * x).cos() + (x.tanh()).tan() + x.sinh() + x.cosh() + x.asinh()",
    "torch.atan2(x, x.roll(1, 1)) + x.atan() + (x.tanh() / 2).asin() + (x.tanh() / 2).acos()",
    "(x.tanh() / 2).atanh() + x.erf() * x.erfc() + x.sigmoid().logit(1e-3)",
    "(3 * x).floor() + (3 * x).ceil() * x + (3 * x).round() + (3 * x).trunc() + x.frac() + x.sign()",
    "x % 0.7 + x.fmod(0.7) + x.detach() // 0.3 + (5 * x).long() * x + torch.div(x, 0.3, rounding_mode='trunc')",
    "x.clamp(-0.5, 0.7) + x.clamp_min(0.1) + x.clamp(max=x.roll(1, 1)) + torch.max(x, -x / 2)",
    "torch.where((x > 0) & ~(x >= 1) | (x <= -1) ^ (x < -2), x, 0.3) + x.where(x > 0.2, -x)",
    "x.masked_fill(x < -0.5, -math.inf).clamp(min=-3) + (1 / x.relu()).nan_to_num(posinf=2).clamp(max=5)",
    "x * (x.log().isnan() + 2 * (1 / x.relu()).isinf() + x.isfinite().long() + (x != 0))",
    "torch.lerp(x, x.flip(1), 0.3) + torch.addcmul(x, x, x, value=2) + torch.logaddexp(x, -x)",
    "torch.add(x, x.flip(1), alpha=2) - torch.sub(1, x, alpha=3) + (2 - x) + torch.hypot(x, x + 1)",
    "F.elu(x, 0.5) + F.celu(x, 2) + F.softplus(x, 2, 1) + F.gelu(x, approximate='tanh')",
    "F.threshold(x, 0.1, 2.0) + F.leaky_relu(x * 1, 0.2, True) + F.prelu(x, MATRIX[:, 0].to(x))",
    "x.softmax(1) + F.log_softmax(x.view(-1, 2, 3), dim=1).flatten(1) + F.softmin(x, -1)",
    "x.sum(1, keepdim=True) * x.mean(-1)[:, None] + x.amax(1, True) - x.min(dim=1, keepdim=True).values",
    "x.view(-1, 2, 3).sum(1) + x.view(-1, 3, 2).max(2)[0] + x.view(-1, 2, 3).transpose(1, 2).amin(-1)",
    "torch.stack([x.std(1), x.var(1, False), x.logsumexp(1), x.prod(1), x.var(axis=1, correction=2)], 1)",
    "torch.stack([x.norm(dim=1), x.norm(1, 1), x.norm(3, 1), torch.linalg.norm(x, math.inf, 1)], -1)",
    "x * (x.argmax(1) + 2 * x.min(1).indices + (x > 1).any(1) + (x > -1).all(1)).unsqueeze(1)",
    "x.cumsum(1) + F.pad(x.diff(dim=1), (1, 0), value=2.0) + F.pad(x[:, 2:], (1, 1), 'replicate')",
    "F.normalize(x) + F.normalize(x, p=1, dim=-1) + F.cosine_similarity(x, x.flip(1))[:, None]",
    "F.layer_norm(x, [W]) + F.layer_norm(x.view(-1, 2, 3), [3]).view_as(x) + F.group_norm(x, 2) + F.rms_norm(x, [W])",
    "torch.cat([x[:, ::2], x[:, [5, 0, 0]], x[..., -2:], x.new_ones(x.size(0), 2)], dim=-1)",
    "torch.cat(x.chunk(3, 1)[::-1], 1) * torch.hstack(x.split([2, 4], dim=1)[::-1])",
    "x.repeat(1, 2) * x.repeat_interleave(2, 1) + x[:, :1].expand(-1, 12) + x.narrow(1, 1, 3).tile(4)",
    "x.view(-1, 3).softmax(-1).reshape(x.size(0), -1) + (x.reshape(-1, 2) @ MATRIX[:2, :2].to(x)).view(-1, W)",
    "x @ MATRIX.to(x) + (MATRIX.T.to(x) @ x.t()).T + (x @ MATRIX[:, 0].to(x))[:, None]",
    "torch.bmm(x.view(-1, 2, 3), x.view(-1, 3, 2)).flatten(1) + torch.addmm(x[:, :4], x, MATRIX.to(x))",
    "torch.einsum('ni,nj->nij', x, x).flatten(1)",
    "torch.einsum('nhc,hcd->nhd', x.view(-1, 2, 3), MATRIX.view(2, 3, 4).to(x)).flatten(1)",
    "torch.einsum('...i,ij,...j', x, MATRIX.to(x), x[:, :4])[:, None] + torch.cross(x[:, :3], x[:, 3:], dim=1)",
    "x.gather(1, x.argmax(1, keepdim=True)) + F.one_hot(x.argmin(1), W) + MATRIX.T.to(x)[x[:, :4].argmax(1)]",
    "x.scatter(1, x.argmax(1, keepdim=True), 0.5) + torch.bucketize(x, MATRIX[0].sort()[0].to(x))",
    "F.max_pool1d(x[:, None], 2)[:, 0] + F.avg_pool1d(x[:, None], 4, 1)[:, 0] + F.adaptive_avg_pool1d(x[:, None], 3)[:, 0]",
    "F.scaled_dot_product_attention(*[x.view(-1, 3, 2)] * 3, is_causal=True).flatten(1)",
    "x.topk(2).values.sum(1, True) + x.sort(1).values + x.argsort(1, True) + x.median(1, True)[0]",
    "torch.cdist(x, MATRIX.T.to(x))",
    "written(x)",
]

#: Functions of a graph `d`, with `x` its features and `(s, t)` its arcs.
OF_GRAPHS = [
    "x.sum(0) / x.size(0) + x.mean(dim=0) * len(x) ** 0.5 + x.max(0)[0] / x.numel() - x.amin(0)",
    "x.std(0, unbiased=False) + x.logsumexp(0) + (x.softmax(0) * x).sum(0) + x.norm() + x.max()",
    "(x.T @ x / d.num_nodes).flatten() + torch.log(torch.tensor(d.num_nodes + d.num_edges + 1))",
    "x / torch.bincount(d.batch)[d.batch, None] + (d.ptr[1:] - d.ptr[:-1]) + d.num_graphs",
    "scatter(x, d.batch, reduce='mul') + d.batch.unique(return_counts=True)[1]",
    "gnn.global_mean_pool(x[x[:, 0] > 0], d.batch[x[:, 0] > 0], 1) + gnn.global_max_pool(x[d.node_type == 1], d.batch[d.node_type == 1], 1)",
    "scatter(x, d.node_type, 0, TYPES, 'mean').flatten() + scatter(x, d.node_type, 0, TYPES, 'max').flatten()",
    "scatter(d.edge_attr, d.batch[s], 0, 1, 'mean') + scatter(d.edge_attr, d.batch[t], 0, 1, 'max')",
    "torch.zeros(1, W).index_add_(0, d.batch, x) + torch.zeros(1, W).scatter_add_(0, d.batch[:, None].expand_as(x), x)",
    "torch.zeros_like(x).index_add_(0, t, x[s], alpha=2) + x.index_put((s,), x[t], accumulate=True)",
    "x.index_reduce(0, t, x[s], 'mean') + x.index_reduce(0, t, x[s], 'amax') + x.index_reduce(0, s, x[t], 'amin', include_self=False)",
    "x * torch.bincount(t, minlength=len(x))[:, None] + x.index_fill(0, s, 2.0)",
    "scatter(x[d.edge_index].sum(0), t, 0, len(x)) + scatter(x.gather(0, s[:, None].expand(-1, W)), t, 0, len(x), 'min')",
    "scatter(x[s] * (s == t)[:, None] + x[s].masked_fill((s != t)[:, None], 0.5), t, 0, len(x), 'max')",
    "scatter(x[s][(s != t) & (d.edge_type > 0)], t[(s != t) & (d.edge_type > 0)], 0, len(x), 'mean')",
    "scatter(softmax(d.edge_weight, s)[:, None] * x[t], s, 0, len(x)) / degree(t, len(x)).clamp(min=1)[:, None]",
    "gnn.SimpleConv()(x, d.edge_index.flip(0)) + gnn.SimpleConv('max')(x, utils.dropout_edge(d.edge_index, training=False)[0])",
    "gnn.SimpleConv('mean')(x, utils.add_self_loops(utils.subgraph(x[:, 0] > 0, d.edge_index)[0], num_nodes=len(x))[0])",
    "gnn.SimpleConv()(x, *utils.add_remaining_self_loops(d.edge_index, d.edge_weight, 3.0, len(x)))",
    "x.masked_fill(d.node_type[:, None] == 0, 1.0) + x[torch.arange(len(x))] + x[: x.size(0)]",
    "(lambda dense, mask: (dense * mask[..., None]).sum(1) / mask.sum(1, True) + dense[mask].amax(0))(*utils.to_dense_batch(x, d.batch))",
    "torch.cat([gnn.global_add_pool(x, d.batch) * d.u[:, :1], d.u], 1)",
    "torch.cat([x, d.pos, d.u[d.batch], d.u.expand(len(x), -1), d.u.repeat(x.shape[0], 1)], 1)",
    "F.batch_norm(x, None, None, training=True) + F.instance_norm(x.T[None])[0].T",
    "gnn.SoftmaxAggregation()(x, ptr=d.ptr) + utils.segment(x, d.ptr, 'mean') + utils.segment(x, d.ptr, 'max')",
    "x / x.abs().max().item() - x.mean(0, True).repeat_interleave(d.batch.bincount(), dim=0)",
    "utils.unbatch(x, d.batch)[0].amax(0) + x[d.ptr[0] : d.ptr[1]].sum(0) + x[d.batch == 0].mean(0)",
    "x.clone().unsqueeze_(0).mean(1).squeeze_(0)",
]

#: Layers of torch, and how a node's row is given to them.
LAYERS = [
    (
        "nn.GRU(2, 4, 2, batch_first=True, bidirectional=True)",
        "layer(x.view(-1, 3, 2))[0].flatten(1)",
    ),
    ("nn.LSTM(2, 4, bias=False)", "layer(x.view(-1, 3, 2).transpose(0, 1))[1][1][0]"),
    ("nn.RNN(W, W)", "layer(x[None], x.tanh()[None])[0][0]"),
    ("nn.LSTMCell(W, 3)", "torch.cat(layer(x), 1)"),
    ("nn.RNNCell(W, 3, nonlinearity='relu')", "layer(x)"),
    ("nn.Conv1d(2, 4, 2, padding=1, stride=2, groups=2)", "layer(x.view(-1, 2, 3)).flatten(1)"),
    ("nn.Conv1d(1, 3, 2, padding='same', dilation=3)", "layer(x[:, None]).flatten(1)"),
    (
        "nn.Conv2d(2, 3, (1, 2), padding=(0, 1))",
        "layer(x.view(1, -1, 2, 3).transpose(1, 2))[0].transpose(0, 1)",
    ),
    ("nn.Conv2d(1, 2, 2, stride=(1, 2), padding=1)", "layer(x.view(-1, 1, 2, 3))"),
    ("nn.Bilinear(W, W, 3)", "layer(x, x.flip(1))"),
    ("nn.BatchNorm1d(2)", "layer(x.view(-1, 2, 3)).flatten(1)"),
    ("nn.TransformerEncoderLayer(2, 2, 5, batch_first=True)", "layer(x.view(-1, 3, 2)).flatten(1)"),
    (
        "nn.Embedding(8, 3, max_norm=1.0)",
        "layer((x.abs() * 2).clamp(max=7).long()).sum(1) + x[:, :3]",
    ),
    ("nn.utils.parametrizations.weight_norm(nn.Linear(W, 3))", "layer(x)"),
    ("nn.utils.parametrizations.spectral_norm(nn.Linear(W, 3))", "layer(x)"),
    *[(f"nn.{name}()", "layer(3 * x)") for name in ACTIVATIONS],
]

NAMES = {"math": math, "F": F, "utils": utils, "degree": degree, "softmax": softmax, "TYPES": TYPES}


def function(text, **names):
    return eval(text, globals() | NAMES | names)


@pytest.mark.parametrize("text", OF_ROWS)
def test_a_function_of_each_node(text):
    assert_agrees(Forward(lambda data: function(text, x=data.x)))


@pytest.mark.parametrize("text", [text for text in OF_ROWS if "nan_to_num" not in text])
def test_the_same_in_a_head_has_the_slope_of_autograd(text):
    def forward(data):
        return function(text, x=scatter(data.x, data.batch, reduce="mean") * 7)

    assert_agrees(Forward(forward), graphs=odd()[-2:], cam=True)


@pytest.mark.parametrize("text", OF_GRAPHS)
def test_a_function_of_the_graph(text):
    assert_agrees(
        Forward(lambda d: function(text, d=d, x=d.x, s=d.edge_index[0], t=d.edge_index[1]))
    )


@pytest.mark.parametrize(("layer", "call"), LAYERS)
def test_a_layer_of_torch(layer, call):
    assert_agrees(
        seeded(lambda: Forward(lambda made, d: function(call, layer=made, x=d.x), function(layer)))
    )


def test_what_is_given_for_the_whole_graph_is_no_share_of_its_nodes():
    def forward(head, data):
        return head(torch.cat([gnn.global_mean_pool(data.x, data.batch), data.u], 1)).tanh()

    assert_agrees(seeded(lambda: Forward(forward, nn.Linear(W + 2, 3))), cam=True)


@pytest.mark.parametrize("how", ["sum", "mean", "max", "min"])
def test_torch_scatter(how):
    library = pytest.importorskip("torch_scatter")

    def forward(d):
        source, target = d.edge_index
        weights = library.scatter_softmax(d.edge_weight, target)[:, None]
        x = library.scatter(d.x[source] * weights, target, 0, dim_size=len(d.x), reduce=how)
        return library.scatter(x, d.batch, 0, reduce=how) + library.segment_csr(
            x, d.ptr, reduce=how
        )

    assert assert_agrees(Forward(forward)).exact


def test_every_handler_is_named_after_something_in_torch():
    places = (torch, torch.Tensor, F, torch.linalg, torch.special, torch._C._nn)
    known = {name.strip("_") for place in places for name in dir(place)}
    unknown = {name.strip("_") for name in HANDLERS} - known
    assert all(HANDLERS[name].__module__.endswith("torch_scatter") for name in unknown), unknown
