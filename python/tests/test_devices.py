"""The rest of the way to a chip, against the commands."""

import json
import re
import subprocess

import networkx as nx
import numpy as np
import pytest
from graphs import WIDTH, dressed, odd, ordinary
from judge import Forward, assert_agrees, seeded
from networks import LAYERS, Classifier
from safetensors.torch import save_file
from torch_geometric import nn as gnn

import graphcam


@pytest.fixture
def model():
    return graphcam.from_torch(seeded(Classifier), ordinary())


@pytest.fixture
def command(program, model, tmp_path):
    model.save(tmp_path / "m.gcam")
    return lambda words: subprocess.check_output([program, *words.split()], cwd=tmp_path, text=True)


@pytest.mark.parametrize("kind", LAYERS)
def test_the_plain_layers_are_fused_and_run_in_integers(kind):
    module = seeded(lambda: Classifier(kind))
    model = assert_agrees(module, cam=True)
    assert len(re.findall(rf"(?im)^layer \d +{kind} \(.*ReLU$", repr(model))) == 3
    graphs = [*odd()[:7], dressed(nx.MultiGraph([(0, 0)] * 4 + [(0, 1), (1, 2)]), 0)]
    assert_agrees(module, model, graphs)
    integer = model.quantize([*ordinary(30), *graphs])
    floats = model.predict(graphs)
    assert (
        integer.integer
        and np.abs(integer.predict(graphs) - floats).max() < 0.02 * np.abs(floats).max()
    )
    assert model.compare(integer, graphs)["model_bytes"]["integer"] == len(bytes(integer))
    for each in (model, integer):
        assert each.verify(graphs, emulate="cortex-m0")["graphs"] == len(graphs)


def test_a_gcn_on_wide_features_is_fused_too():
    module = seeded(lambda: Forward(lambda conv, d: conv(d.x, d.edge_index), gnn.GCNConv(WIDTH, 2)))
    assert assert_agrees(module).quantize(ordinary(30)).integer


@pytest.mark.parametrize("kind", ["gin", "graphconv"])
def test_a_converted_model_takes_at_most_a_tenth_more_instructions_than_an_imported_one(
    kind, command, tmp_path
):
    module = seeded(lambda: Classifier(kind))
    save_file(module.state_dict(), tmp_path / "w.safetensors")
    command("import w.safetensors --out imported.gcam")
    models = graphcam.from_torch(module, ordinary()), graphcam.load(tmp_path / "imported.gcam")
    converted, imported = (sum(m.verify(ordinary(10), "cortex-m4")["instructions"]) for m in models)
    assert converted <= 1.1 * imported


@pytest.mark.parametrize("target", ["cortex-m4", "riscv32", "wasm"])
def test_a_target_gives_the_hosts_bits(model, target):
    found = model.verify(odd()[:7], emulate=target)
    assert (found["graphs"], found["mismatches"]) == (7, 0)


def test_graphs_that_a_chip_cannot_hold_are_not_passed_over_in_silence(model):
    with pytest.warns(RuntimeWarning, match="1 graphs are too large"):
        model.verify([odd()[0], odd()[-1]], emulate="cortex-m0")
    with pytest.raises(graphcam.Mismatch, match="nothing was compared"):
        model.verify(odd()[-1], emulate="cortex-m0")


def test_memory_is_what_inspect_plans(model, command):
    for plan, flags in (
        (model.memory(20, 30), "--max-nodes 20 --max-edges 30"),
        (model.memory(ram=16384), "--ram 16K"),
    ):
        assert plan.items() <= json.loads(command(f"inspect m.gcam --json {flags}")).items()


def test_embed_writes_what_the_command_does(model, command, tmp_path):
    assert model.embed(name="net") == command("embed m.gcam --format c --name net")
    model.embed(tmp_path / "m.hex", chip="cortex-m4")
    assert (tmp_path / "m.hex").read_text() == command("embed m.gcam --chip cortex-m4")


def test_an_integer_model_says_when_it_clips(model):
    integer, graph = model.quantize(ordinary(30), row_shifts=False), ordinary()[0]
    with pytest.warns(RuntimeWarning, match="clipped"):
        integer.explain(graph.update({"x": 1000 * graph.x}))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda m: m.verify(odd()), TypeError, "emulate="),
        (lambda m: m.verify(odd(), "z80"), ValueError, "choose one of cortex-m4"),
        (lambda m: m.verify(odd(), "wasm", firmware="nowhere"), ValueError, "nowhere"),
        (lambda m: m.memory(-1, 3), ValueError, "negative"),
        (lambda m: m.memory(2**30, 3), ValueError, "at most"),
        (lambda m: m.embed(format="hex"), ValueError, "place in flash"),
        (lambda m: m.embed(name="1st"), ValueError, "C array"),
        (lambda m: m.quantize([]), ValueError, "no graph"),
        (lambda m: m.quantize(odd()).quantize(odd()), ValueError, "integer model already"),
        (lambda m: m.compare(m, []), ValueError, "no graph"),
    ],
)
@pytest.mark.filterwarnings("ignore:do not rely")
def test_bad_requests_raise_what_fits(model, call, error, words):
    with pytest.raises(error, match=words):
        call(model)
