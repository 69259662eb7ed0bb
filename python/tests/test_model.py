"""Running a model on graphs as people hold them."""

import json
import multiprocessing
import pickle
import subprocess
import sys
import threading
import time
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import torch
from graphs import WIDTH, dressed, odd, ordinary
from judge import Forward, seeded
from networks import Classifier
from numpy.testing import assert_array_equal
from torch.nn.functional import one_hot
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.loader import DataLoader

import graphcam

COLUMNS = list("abcdef")


@pytest.fixture(scope="module")
def model():
    return graphcam.from_torch(
        seeded(Classifier), ordinary(), classes=["<no>", "yes"], node_columns=COLUMNS
    )


@pytest.fixture(scope="module")
def edge_model():
    def forward(first, second, d):
        x = second(first(d.x, d.edge_index, d.edge_attr), d.edge_index, d.edge_weight)
        return gnn.global_add_pool(x, d.batch)

    parts = lambda: (gnn.GATv2Conv(WIDTH, 4, edge_dim=3), gnn.GraphConv(4, 2))
    return graphcam.from_torch(seeded(lambda: Forward(forward, *parts())), ordinary())


def test_every_form_of_a_graph_gives_the_same_bits(edge_model):
    graph = odd()[5]
    x, edge_index, attributes, weights = (
        graph[key] for key in ("x", "edge_index", "edge_attr", "edge_weight")
    )
    shape = nx.MultiDiGraph()
    shape.add_nodes_from((f"n{v}", {"x": row}) for v, row in enumerate(x.tolist()))
    for (u, v), row, weight in zip(edge_index.T.tolist(), attributes, weights, strict=True):
        shape.add_edge(f"n{u}", f"n{v}", x=row, weight=weight)
    order = torch.arange(graph.num_edges).flip(0)
    forms = [
        shape,
        {key: value.numpy() for key, value in graph.to_dict().items()},
        {key: value.tolist() for key, value in graph.to_dict().items()},
        Data(
            x.double().requires_grad_(),
            edge_index.int(),
            attributes.to_sparse(),
            edge_weight=weights,
        ),
        Data(
            x.T.contiguous().T,
            edge_index[:, order].T.contiguous().T,
            attributes[order],
            edge_weight=weights[order, None],
        ),
        Data(torch.cat([x, x])[len(x) :], edge_index, attributes, edge_weight=weights),
    ]
    wanted = edge_model.explain(graph)
    for form in forms:
        assert_array_equal(edge_model.explain(form).cam, wanted.cam)
    named = edge_model.predict(
        x.numpy(), edge_index.numpy(), edge_attr=attributes, edge_weight=weights
    )
    assert_array_equal(named, wanted.logits[None])


def test_an_undirected_networkx_graph_may_name_its_columns(model):
    shape = nx.cycle_graph(4)
    shape.add_edge(2, 2)
    graph = dressed(shape, 0)
    nx.set_node_attributes(
        shape, {v: dict(zip(COLUMNS, graph.x[v].tolist(), strict=True)) for v in shape}
    )
    assert_array_equal(model.predict(shape), model.predict((graph.x, graph.edge_index)))
    del shape.nodes[3]["c"]
    with pytest.raises(ValueError, match="node 3 needs the attribute 'x' or all of"):
        model.predict(shape)


def test_batches_lists_and_loaders_give_each_graphs_own_bits(edge_model):
    empty = odd()[0].subgraph(torch.tensor([False]))
    graphs = [*odd(), empty]
    alone = [edge_model.explain(graph) for graph in graphs]
    for many in (graphs, Batch.from_data_list(graphs), DataLoader(graphs, batch_size=4)):
        together = edge_model.explain(many)
        assert_array_equal(together.cam, np.hstack([why.cam for why in alone]))
        assert_array_equal(together.offset, [why.offset for why in alone])
        assert_array_equal(edge_model.predict(many), together.logits)
    assert edge_model.predict([]).shape == (0, 2)


def test_names_are_kept_in_the_file(model, tmp_path):
    model.save(tmp_path / "m.gcam")
    loaded = graphcam.load(tmp_path / "m.gcam")
    assert (loaded.classes, loaded.node_columns) == (["<no>", "yes"], COLUMNS)
    why = loaded.explain(odd()[3])
    assert why.class_name == loaded.classes[why.logits.argmax()]


def test_models_and_explanations_pickle(model):
    why = pickle.loads(pickle.dumps(model)).explain(odd()[3])
    copied = pickle.loads(pickle.dumps(why))
    assert_array_equal(copied.cam, model.explain(odd()[3]).cam)
    assert copied.svg() == why.svg()


@pytest.mark.filterwarnings("ignore:This process")
def test_a_forked_worker_can_use_all_cores_too(model):
    graphs = [(graph.x.numpy(), graph.edge_index.numpy()) for graph in odd()]
    wanted = model.predict(graphs)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(model.predict, [graphs]).get(60), wanted)


def test_other_threads_run_while_a_model_does(model):
    graph, ticks, done = dressed(nx.path_graph(50_000), 0), [], threading.Event()

    def tick():
        while not done.is_set():
            ticks.append(time.sleep(0))

    # A thread is then never made to give up the GIL, so it ticks only if `explain` lets go.
    interval, thread = sys.getswitchinterval(), threading.Thread(target=tick)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before = len(ticks)
        for _ in range(20):
            model.explain(graph)
        assert len(ticks) > before
    finally:
        done.set()
        sys.setswitchinterval(interval)
        thread.join()


def test_loading_and_running_import_no_torch(model, tmp_path):
    model.save(tmp_path / "m.gcam")
    script = f"""
import sys, numpy, graphcam
why = graphcam.load(sys.argv[1]).explain(numpy.ones((2, {WIDTH})), [[0], [1]])
print(why.cam.shape, why.svg()[:4], "torch" in sys.modules)"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "m.gcam"], text=True
    )
    assert printed.split("\n")[0] == "(2, 2) <svg False"


def test_a_picture_shows_the_graph_as_it_was_and_keeps_text_as_text(model):
    graph = odd()[3]
    why = model.explain(graph)
    picture = why._repr_svg_()
    graph.x.zero_()
    assert why.svg() == picture
    assert "<no>" in "".join(ElementTree.fromstring(why.svg("<no>")).itertext())
    with pytest.raises(ValueError, match="no output 2"):
        why.svg(2)


def test_a_model_of_the_command_line_takes_labels_or_their_one_hot_columns(root, program, tmp_path):
    path = root / "models/mutag-gine3.gcam"
    model, shape = graphcam.load(path), nx.path_graph(3)
    facts = json.loads(subprocess.check_output([program, "inspect", path, "--json"]))
    atoms, bond = [facts["labels"][i] for i in (0, 2, 1)], facts["edge_labels"][1]
    nx.set_node_attributes(shape, dict(enumerate(atoms)), "label")
    nx.set_edge_attributes(shape, bond, "label")
    (tmp_path / "g.json").write_text(json.dumps(nx.node_link_data(shape)))
    printed = json.loads(
        subprocess.check_output([program, "explain", path, tmp_path / "g.json", "--json"])
    )
    x, edge_attr = (
        torch.eye(len(facts["labels"]))[[0, 2, 1]],
        torch.eye(len(facts["edge_labels"]))[[1] * 4],
    )
    data = Data(x, torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]), edge_attr)
    for graph in (shape, data):
        assert_array_equal(model.explain(graph).cam, np.float32(printed["cam"]))
    with pytest.raises(ValueError, match="not one-hot"):
        model.predict(data.update({"x": x / 2}))


X, ARC = np.ones((3, WIDTH), np.float32), np.array([[0], [1]])


@pytest.mark.parametrize(
    ("graphs", "error", "words"),
    [
        (None, TypeError, "expected a Data"),
        ("graph.json", TypeError, "expected a Data"),
        (X, TypeError, "expected a Data"),
        (HeteroData(), TypeError, "to_homogeneous"),
        ([(X, ARC), 7], TypeError, "graph 1: expected a graph"),
        ({"x": X}, ValueError, "no edge_index"),
        ({"edge_index": ARC}, ValueError, "reads x from each node"),
        ((X[:, :2], ARC), ValueError, r"6 numbers for each node.*\[3, 2\]"),
        (Data(torch.ones(2, 9), torch.tensor(ARC)), ValueError, r"\[2, 9\]"),
        (Data(torch.ones(1, WIDTH), torch.tensor(ARC)), ValueError, "names node 1"),
        ((X.astype(str), ARC), TypeError, "must hold numbers"),
        (([[1], [1, 2]], ARC), ValueError, "differ in length"),
        ((X * np.nan, ARC), ValueError, "node 0 .* NaN"),
        ((X * 3e38, ARC.repeat(9, 1)), ValueError, "overflowed"),
        ((X, ARC * 1.0), TypeError, "must hold integers"),
        ((X, np.zeros((5, 2), int)), ValueError, "transpose it"),
        ([(X, ARC), (X, -ARC)], ValueError, "graph 1: edge_index names node -1"),
        ((X, ARC * 2**32), ValueError, "names node 4294967296"),
        ({"x": X, "edge_index": ARC, "batch": [0, 1, 1]}, ValueError, "joins two graphs"),
        ({"x": X, "edge_index": ARC, "batch": [1, 1, 0]}, ValueError, "ascending"),
        ({"x": X, "edge_index": ARC, "batch": [0, 0, 2**50]}, ValueError, "count graphs from 0"),
    ],
)
def test_bad_graphs_raise_what_fits(model, graphs, error, words):
    for method in (model.predict, model.explain):
        with pytest.raises(error, match=words):
            method(graphs)


@pytest.mark.parametrize(
    "embed", [torch.nn.Embedding(3, 2), lambda codes: one_hot(codes, 3).float()]
)
def test_a_category_beyond_its_table_is_an_error(embed):
    model = graphcam.from_torch(
        Forward(lambda data: embed(data.node_type.float().long())), ordinary()
    )
    for code in (3, -1, 0.5):
        with pytest.raises(ValueError, match="node 1 .* from 0 to 2"):
            model.predict(node_type=[0, code])
    with pytest.raises(ValueError, match="no CAM"):
        model.explain(node_type=[0])


def test_bad_files_raise_what_fits(model, tmp_path):
    with pytest.raises(FileNotFoundError, match="missing.gcam"):
        graphcam.load(tmp_path / "missing.gcam")
    with pytest.raises(FileNotFoundError, match="create its folder"):
        model.save(tmp_path / "no/such.gcam")
    (tmp_path / "cut.gcam").write_bytes(bytes(model)[:-9])
    with pytest.raises(ValueError, match="cut.gcam"):
        graphcam.load(tmp_path / "cut.gcam")
