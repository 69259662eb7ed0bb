"""How modules are called, what is refused and in which words, and that the module comes to no harm."""

import builtins
import copy
import math
import random
import threading

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import torch_geometric
from graphs import WIDTH, odd, ordinary
from judge import Forward, assert_agrees, assert_close, seeded
from networks import Classifier
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils
from torch_geometric.data import Batch, HeteroData
from torch_geometric.loader import DataLoader

import graphcam


def convert(function, *parts, **options):
    return graphcam.from_torch(Forward(function, *parts), ordinary(), **options)


def swallowing(d):
    try:
        return d.x.sort(0).values.sum(0)
    except Exception:  # noqa: BLE001
        return d.x.sum(0)


@torch.library.custom_op("tests::doubled", mutates_args=())
def doubled(x: torch.Tensor) -> torch.Tensor:
    return 2 * x


@torch.jit.script
def scripted(x):
    return x * x.tanh()


REFUSED = [
    (
        lambda d: d.x / 2 if d.x.size(0) > 100_000 else d.x,
        "branches on the number of nodes",
        "torch.where",
    ),
    (
        lambda d: d.x / 2 if len(d.x) == 77 else d.x,
        "branches on the number of nodes",
        "torch.where",
    ),
    (
        lambda d: d.x / 2 if d.num_edges > d.num_nodes * 50 else d.x,
        "branches on the number of edges",
        "torch.where",
    ),
    (
        lambda d: d.x / 2 if d.x.size(0) % 1000 == 0 else d.x,
        "branches on the graph's data",
        "torch.where",
    ),
    (lambda d: d.x / 2 if d.x.max() > 1e6 else d.x, "branches on the graph's data", "torch.where"),
    (
        lambda d: d.x / 2 if d.x[d.x[:, 0] < 1e6].size(0) == 0 else d.x,
        "branches on the number",
        "torch.where",
    ),
    (lambda d: d.x * 0 if d.x.size(0) == 1 else d.x, "fewer than two nodes", "torch.where"),
    (lambda d: d.x * 0 if d.edge_index.numel() == 0 else d.x, "without edges", "torch.where"),
    (
        lambda d: d.x.sum(0) / max(len(d.x), 1) / max(d.num_edges, 1),
        "fewer than two edges",
        "clamp",
    ),
    (lambda d: scripted(d.x), "TorchScript", "torch.jit.script"),
    (lambda d: d.x / math.sqrt(d.x.size(0)), "number of nodes as a number", r"\*\* 0.5"),
    (lambda d: d.x / (int(d.edge_index.max()) + 1), "number of nodes as a number", r"x.size\(0\)"),
    (lambda d: d.x / float(d.x.abs().max().item()), "out of torch", "keep it a tensor"),
    (lambda d: torch.from_numpy(d.x.numpy()), "out of torch", "keep it a tensor"),
    (lambda d: d.x[0], "picks nodes by their number", "mask"),
    (lambda d: d.x[:1000].sum(0), "picks nodes by their number", "mask"),
    (lambda d: d.x.split(1000)[0].sum(0), "order of the nodes", "mask"),
    (lambda d: d.x.cumsum(0), "order of the nodes", "mask"),
    (lambda d: d.x.flip(0), "reorders", "alike"),
    (lambda d: d.x.view(7, -1).sum(1), "only some numbers of nodes", "alike"),
    (lambda d: d.x * torch.arange(d.num_nodes)[:, None], "numbers of nodes or edges", "mask"),
    (lambda d: d.x[d.x[:, 0].argmax()], "by their number", "mask"),
    (lambda d: (d.x @ d.x.T).sum(1), "each pair", "TransformerConv"),
    (lambda d: utils.to_dense_adj(d.edge_index)[0] @ d.x, "all pairs", "edge_index"),
    (
        lambda d: gnn.SimpleConv()(d.x, utils.to_undirected(d.edge_index)),
        "rebuilds the edges",
        "ToUndirected",
    ),
    (
        lambda d: gnn.SimpleConv()(d.x, utils.add_self_loops(d.edge_index)[0]),
        "guess the number",
        "num_nodes",
    ),
    (lambda d: F.dropout(d.x, 0.001), "eval mode too", "training=self.training"),
    (lambda d: d.x + 1e-9 * torch.randn(WIDTH), "random numbers", "self.training"),
    (lambda d: d.x * random.random(), "other outputs each time", "random numbers"),
    (lambda d: d.edge_attr, "rows for edges", "each node"),
    (lambda d: d.x[d.node_type < 9], "only some nodes", "each node"),
    (lambda d: (d.x, d.x), "several things", "output=0"),
    (lambda d: torch.ones(2), "does not depend", "tensor"),
    (lambda d: doubled(d.x), "doubled", "manual"),
    (lambda d: torch.fft.rfft(d.x).abs(), "rfft", "manual"),
    (swallowing, "sorts", "order does not matter"),
]


@pytest.mark.parametrize(("function", "what", "remedy"), REFUSED)
def test_what_cannot_be_converted_is_refused_with_a_remedy(function, what, remedy):
    with pytest.raises(graphcam.UnsupportedModel, match=f"(?s)({what}).*Instead: .*{remedy}"):
        convert(function)


def test_a_refusal_names_the_submodule_and_the_line():
    class Inner(nn.Module):
        def forward(self, x):
            return x - x.median(0).values

    with pytest.raises(graphcam.UnsupportedModel) as caught:
        convert(lambda block, data: block(data.x), nn.Sequential(nn.ReLU(), Inner()))
    line = Inner.forward.__code__.co_firstlineno + 1
    assert str(caught.value).splitlines()[:3] == [
        "Forward.parts.0.1 (Inner): it sorts the nodes",
        f"  {__file__}:{line}, in forward",
        "    return x - x.median(0).values",
    ]


def test_state_that_changes_from_call_to_call_is_found():
    class Counting(nn.Module):
        calls = 0

        def forward(self, x):
            self.calls += 1
            return x * self.calls

    with pytest.raises(graphcam.UnsupportedModel, match="state that changes"):
        graphcam.from_torch(Counting(), ordinary())


@pytest.mark.parametrize("is_refused", [False, True])
def test_the_module_and_all_else_are_left_as_they_were(is_refused):
    def forward(conv, norm, data):
        x = norm(conv(data.x.mul_(2), data.edge_index))
        return x.sort(0).values if is_refused else x

    module = (
        Forward(forward, gnn.GCNConv(WIDTH, 4, cached=True), nn.BatchNorm1d(4)).double().train()
    )
    module.parts[0].eval().bias.requires_grad_(False)
    examples = ordinary()
    module.last = module(
        examples[0].clone().apply(lambda t: t.double() if t.is_floating_point() else t)
    )

    def state():
        tensors = [
            *module.state_dict().values(),
            *module.parts[0]._cached_edge_index,
            examples[0].x,
        ]
        return (
            [(tensor.dtype, tensor.tolist()) for tensor in tensors],
            [
                (part.training, sorted(vars(part)), len(part._forward_pre_hooks))
                for part in module.modules()
            ],
            [parameter.requires_grad for parameter in module.parameters()],
            (builtins.len, utils.to_dense_batch, torch_geometric.backend.use_segment_matmul),
            (torch.get_rng_state().tolist(), torch.get_default_dtype(), torch.is_grad_enabled()),
            torch._C._len_torch_function_stack(),
        )

    before = state()
    if is_refused:
        pytest.raises(graphcam.UnsupportedModel, graphcam.from_torch, module, examples)
    else:
        graphcam.from_torch(module, examples)
    assert state() == before


def test_a_cached_layer_is_converted_for_any_graph():
    conv, graph = gnn.GCNConv(WIDTH, 4, cached=True), ordinary()[0]
    fresh = copy.deepcopy(conv)
    fresh.cached = False
    conv(graph.x, graph.edge_index)
    assert_agrees(fresh, graphcam.from_torch(conv, ordinary()))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda module: module.train(),
        lambda module: module.double(),
        lambda module: torch.compile(module, backend="eager"),
        nn.DataParallel,
    ],
)
def test_a_module_may_come_as_training_left_it(wrap):
    module = seeded(Classifier)
    assert_agrees(module, graphcam.from_torch(wrap(copy.deepcopy(module)), ordinary()))


def test_examples_may_be_a_graph_a_batch_or_a_loader():
    module, graphs = seeded(Classifier), ordinary()
    forms = [graphs, graphs[0], Batch.from_data_list(graphs), DataLoader(graphs, 2), iter(graphs)]
    assert len({bytes(graphcam.from_torch(module, examples)) for examples in forms}) == 1


def test_ready_made_models_and_sequentials_need_no_wrapper():
    steps = [(gnn.SAGEConv(WIDTH, 4), "x, edge_index -> x"), (gnn.global_max_pool, "x, batch -> x")]
    pooled, graph = gnn.Sequential("x, edge_index, batch", steps), odd()[-1]
    wanted = pooled(graph.x, graph.edge_index, None).detach().numpy()
    assert_close(graphcam.from_torch(pooled, ordinary()).predict(graph), wanted)
    assert_agrees(seeded(lambda: gnn.GAT(WIDTH, 8, 2, edge_dim=3)))


def test_arguments_constants_and_the_output_can_be_named():
    class Odd(nn.Module):
        def forward(self, signal, *, scale, graph_of):
            return {
                "nodes": signal,
                "logits": scale * gnn.global_add_pool(signal.float(), graph_of),
            }

    with pytest.raises(graphcam.UnsupportedModel, match="arguments=.'signal'"):
        graphcam.from_torch(Odd(), ordinary())
    arguments = {"signal": "pos", "graph_of": "batch"}
    model = graphcam.from_torch(
        Odd(), ordinary(), arguments=arguments, constants={"scale": 3}, output="logits"
    )
    assert_close(model.predict({"pos": np.ones((4, 3))}), np.full((1, 3), 12))


def test_a_lone_argument_called_batch_is_the_graph():
    class Lone(nn.Module):
        def forward(self, batch):
            return gnn.global_mean_pool(batch["x"], batch.batch, batch.num_graphs)

    graph = odd()[-1]
    assert_close(graphcam.from_torch(Lone(), ordinary()).predict(graph), graph.x.mean(0).numpy())


@pytest.mark.parametrize(
    ("link", "y", "task"),
    [
        (lambda z: z, None, "classify"),
        (lambda z: z[:, 0], None, "regress"),
        (lambda z: z, torch.full([1, WIDTH], 0.3), "regress"),
        (lambda z: z, torch.tensor([[0, 1, math.nan] * 2]), "multi-label"),
        (lambda z: z.sigmoid().view(-1), None, "multi-label"),
        (lambda z: F.log_softmax(z, 1), torch.tensor([2]), "classify"),
    ],
)
def test_the_task_follows_from_the_link_and_the_targets(link, y, task):
    examples = [graph.update({"y": y}) for graph in ordinary()]
    model = graphcam.from_torch(
        Forward(lambda d: link(gnn.global_mean_pool(d.x, d.batch))), examples
    )
    logits = model.explain(examples[0]).logits
    assert (model.task, model.exact) == (task, True)
    assert_close(logits, examples[0].x.mean(0)[: len(logits)].numpy())


def test_a_module_that_mixes_the_graphs_of_a_batch_is_warned_of():
    with pytest.warns(RuntimeWarning, match="depends on the others in its batch"):
        convert(lambda norm, data: norm(data.x), gnn.PairNorm())


def test_threads_may_convert_at_once():
    models, plain_len = [], len
    work = lambda: models.append(convert(lambda data: data.x / len(data.x)))
    threads = [threading.Thread(target=work) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert builtins.len is plain_len and len(models) == 4


@pytest.mark.parametrize(
    ("module", "examples", "options", "error", "words"),
    [
        (print, ordinary(), {}, TypeError, "torch.nn.Module"),
        (Classifier(), [], {}, ValueError, "at least one example"),
        (Classifier(), [torch.ones(2)], {}, TypeError, "list of Data"),
        (Classifier(), [HeteroData()], {}, graphcam.UnsupportedModel, "to_homogeneous"),
        (Classifier(inputs=3), ordinary(), {}, ValueError, "module itself fails on example 0"),
        (gnn.SAGEConv(-1, 3), ordinary(), {}, ValueError, "lazy"),
        (Classifier(), ordinary(), {"classes": ["a"]}, ValueError, "2 different names"),
        (Classifier(), ordinary(), {"node_columns": "abcdef"}, ValueError, "6 different names"),
        (Classifier(), ordinary(), {"task": "cluster"}, ValueError, "no task"),
    ],
)
def test_bad_arguments_raise_what_fits(module, examples, options, error, words):
    with pytest.raises(error, match=words):
        graphcam.from_torch(module, examples, **options)
