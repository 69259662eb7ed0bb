"""Occlusion, Shapley values, counterfactuals and patterns, against PyG and RDKit."""

import csv
import json
import pickle
import subprocess

import networkx as nx
import numpy as np
import pytest
import torch
from graphs import WIDTH, odd, ordinary
from judge import assert_close, seeded
from networks import Classifier
from rdkit import Chem
from torch_geometric import nn as gnn
from torch_geometric.data import Batch

import graphcam


@pytest.fixture(scope="module")
def pair():
    module = seeded(Classifier)
    return module, graphcam.from_torch(module, ordinary())


def logits(module, graph):
    return module(graph.x, graph.edge_index).detach().numpy()


def without_edges(graph, edges):
    gone = {frozenset(edge) for edge in edges.tolist()}
    kept = [frozenset(arc) not in gone for arc in graph.edge_index.T.tolist()]
    return graph.edge_subgraph(torch.tensor(kept))


def test_occlusion_is_what_pyg_loses_without_a_node_or_an_edge(pair):
    (module, model), graph = pair, ordinary()[0]
    why, whole = model.explain(graph, method="occlusion", edges=True), logits(module, graph)[0]
    nodes = [graph.subgraph(torch.arange(graph.num_nodes) != v) for v in range(graph.num_nodes)]
    edges = [without_edges(graph, edge[None]) for edge in why.edges]
    assert len(edges) == graph.num_edges // 2
    for scores, parts in [(why.scores, nodes), (why.edge_scores, edges)]:
        assert_close(scores, np.array([whole - logits(module, part)[0] for part in parts]).T)
        assert np.array_equal(scores, (why.logits - model.predict(parts)).T)


def test_the_contrast_adds_up_to_the_margin(pair):
    each = pair[1].explain(ordinary())
    for why, graph in zip(each, ordinary(), strict=True):
        assert (why.output, why.versus) == (why.logits.argmax(), why.logits.argmin())
        offset = why.offset[why.output] - why.offset[why.versus]
        assert why.contrast.sum() + offset == pytest.approx(np.ptp(why.logits), abs=1e-4)
        other = pair[1].explain(graph, output=why.versus)
        assert other.margin == -why.margin and np.array_equal(other.contrast, -why.contrast)
    assert len(each.contrast) == each.scores.shape[1] and each[0].edges is None


def test_shapley_values_survive_a_batch_a_pickle_and_a_picture(pair):
    options = {"method": "shapley", "samples": 32, "seed": 5, "edges": True}
    alone = pair[1].explain(ordinary()[1], **options)
    batched = pair[1].explain(Batch.from_data_list(ordinary()), **options)[1]
    copy = pickle.loads(pickle.dumps(batched))
    for key in ("scores", "standard_errors", "edges", "edge_scores", "edge_standard_errors"):
        assert np.array_equal(getattr(alone, key), getattr(copy, key))
    assert "Shapley value" in batched.svg() and batched.svg(batched.versus) != batched.svg()


def test_a_counterfactual_changes_pygs_class(pair):
    (module, model), found = pair, 0
    for graph in ordinary(12):
        why = model.explain(graph, counterfactual=True)
        if flip := why.counterfactual:
            found += 1
            left = logits(module, without_edges(graph, flip["removed"]))
            assert left.argmax() == flip["class"] != why.output
    assert found


def test_a_node_is_explained_by_what_it_can_see():
    module = seeded(lambda: gnn.GCN(WIDTH, 8, 2, 3))
    model, graph = graphcam.from_torch(module, ordinary()), odd()[-1]
    why, last = model.explain(graph, node=torch.tensor(0)), graph.num_nodes
    parts = [graph.subgraph(torch.arange(last) != node) for node in range(1, last)]
    rows = [module(g.x, g.edge_index, g.edge_weight)[0].detach().numpy() for g in [graph, *parts]]
    assert_close(why.scores[:, 1:], (rows[0] - rows[1:]).T, 1e-5)
    assert np.array_equal(pickle.loads(pickle.dumps(why)).scores, why.scores)
    assert "for node 0" in why.svg() and "nodes=130" in repr(why)
    with pytest.raises(ValueError, match="no CAM"):
        why.cam  # noqa: B018
    rows = model.compare_methods(graph, nodes=[0, 1], samples=8)
    assert [row["method"] for row in rows] == ["occlusion"] * 2 + ["shapley"] * 2


def test_methods_and_patterns_are_the_command_lines(root, program, tmp_path):
    path, file = root / "models/ba2grid-gin3.gcam", tmp_path / "graphs.jsonl"
    subprocess.run([program, "convert", "ba2grid", "--out", file], check=True)
    lines = file.read_text().splitlines()[:60]
    file.write_text("\n".join(lines))
    graphs = [nx.node_link_graph(json.loads(line), edges="edges") for line in lines]

    def printed(*words):
        command = [program, words[0], path, file, *words[1:], "--json"]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    model, y = graphcam.load(path), [int(graph.graph["label"]) for graph in graphs]
    found, expected = model.patterns(graphs, y=y), printed("patterns")
    assert found["patterns"][0] | {"example": 0} == expected["patterns"][0] | {"example": 0}
    assert "<svg" in found.html(tmp_path / "page.html") and "radius" in str(found)
    with pytest.warns(RuntimeWarning, match="absence"):
        model.patterns(graphs, "0")

    grids = [graph for graph, label in zip(graphs, y, strict=True) if label]
    truth = [[gt for _, gt in graph.nodes(data="gt")] for graph in grids]
    rows = model.compare_methods(grids, truth, methods=["cam", "occlusion"], output=1)
    assert rows == printed("eval", "--method=cam,occlusion")["methods"]


def test_a_piece_of_benzene_comes_first_and_rdkit_finds_each_pattern(molecules, program, tmp_path):
    with open(molecules / "benzene.csv") as lines:
        rows = list(csv.DictReader(lines))[:2000]
    table, path = tmp_path / "rings.csv", tmp_path / "rings.gcam"
    table.write_text("smiles,label\n" + "".join(f"{r['smiles']},{r['label']}\n" for r in rows))
    subprocess.run([program, "train", table, "--epochs=8", "--out", path], check=True)
    model, strings = graphcam.load(path), [row["smiles"] for row in rows]
    first = model.patterns(strings)["patterns"][0]
    molecule = Chem.MolFromSmiles(strings[first["example"]["graph"]])
    rings = molecule.GetSubstructMatches(Chem.MolFromSmarts("c1ccccc1"))
    assert any(set(first["example"]["nodes"]) <= set(ring) for ring in rings)
    for pattern in [first, *model.patterns(strings, against=True, top=30)["patterns"]]:
        molecule = Chem.MolFromSmiles(strings[pattern["example"]["graph"]])
        matches = molecule.GetSubstructMatches(Chem.MolFromSmarts(pattern["smiles"]))
        assert set(pattern["example"]["nodes"]) in map(set, matches), pattern


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "lime"}, "cam, occlusion, shapley"),
        ({"versus": 2}, "no output 2"),
        ({"output": 1, "versus": "1"}, "itself"),
        ({"node": 0}, "whole graph"),
        ({"method": "shapley", "samples": -1}, "whole number"),
        ({"counterfactual": True, "threshold": 1}, "regression"),
    ],
)
def test_a_question_that_does_not_suit_the_model_is_refused(pair, options, message):
    with pytest.raises(ValueError, match=message):
        pair[1].explain(ordinary()[0], **options)
