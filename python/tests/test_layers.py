"""Every layer that PyG has is converted and agrees, or is refused; and the manual says which."""

import functools
import os

import catalogue
import pytest
from graphs import ordinary
from judge import assert_agrees, seeded
from torch_geometric import nn as gnn

import graphcam

PAGE = "docs/pyg-layers.md"
START = "<!-- From here on, written by python/tests/test_layers.py. -->\n"

SECTIONS = {
    "Convolutions": catalogue.CONVOLUTIONS,
    "Norms": catalogue.NORMS,
    "Aggregations": catalogue.AGGREGATIONS,
    "Models": catalogue.MODELS,
}
LAYERS = {name: uses for section in SECTIONS.values() for name, uses in section.items()}

#: Their poolings are products of matrices, which the autograd oracle does not look into.
POOLED_BY_PRODUCTS = ("GraphMultisetTransformer", "SetTransformerAggregation")


def outcome(name, call, args, settings):
    """None if it converts; else why not. A conversion that disagrees with PyG fails the test."""
    try:
        module = seeded(lambda: catalogue.make(name, call, args, settings))
        model = graphcam.from_torch(module, ordinary())
    except graphcam.UnsupportedModel as error:
        subject, *_, remedy = str(error).splitlines()
        return f"refused: {subject.partition('): ')[2]}. {remedy}"
    except (ImportError, ValueError) as error:
        missing = error if isinstance(error, ImportError) else error.__cause__
        if isinstance(missing, ImportError):
            package = missing.name or str(missing).split("'")[-2].partition(">")[0]
            return f"refused: it runs only with the compiled kernels of `{package}` †"
        if "is not sorted" in str(error):
            return "refused: PyG itself takes it only for sorted edges"
        raise
    assert_agrees(module, model, cam=not model.node_level and name not in POOLED_BY_PRODUCTS)
    return None


@functools.cache
def outcomes(name):
    calls = lambda call: [call] if call else [catalogue.over_nodes, catalogue.over_neighbours]
    return [outcome(name, each, *rest) for call, *rest in LAYERS[name] for each in calls(call)]


def verdict(name):
    refusals = [found for found in outcomes(name) if found]
    if len(refusals) == len(outcomes(name)):
        return refusals[0]
    assert not refusals or name in catalogue.LIMITS, refusals
    return ", ".join(["converts", *catalogue.LIMITS.get(name, [])])


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_agrees_with_pyg_or_is_refused_with_a_reason(name):
    assert verdict(name).startswith(("converts", "refused: it", "refused: PyG"))


def test_the_catalogue_has_every_convolution_norm_and_aggregation():
    assert set(catalogue.CONVOLUTIONS) == set(gnn.conv.__all__) - {"MessagePassing"}
    assert set(catalogue.NORMS) == set(gnn.norm.__all__)
    assert set(catalogue.AGGREGATIONS) == set(gnn.aggr.__all__) - {"Aggregation"}


def test_the_manual_lists_what_converts(root):
    lines = []
    for title, section in SECTIONS.items():
        verdicts = {name: verdict(name) for name in sorted(section)}
        plain = [f"`{name}`" for name, text in verdicts.items() if text == "converts"]
        count = sum(text.startswith("converts") for text in verdicts.values())
        lines += ["", f"## {title}", "", f"{count} of these {len(section)} convert.", ""]
        lines += ["| Class | Result |", "|---|---|"]
        if title == "Convolutions":
            assert count >= 30
        else:
            lines.append(f"| {', '.join(plain)} | convert |")
            verdicts = {name: text for name, text in verdicts.items() if text != "converts"}
        lines += [f"| `{name}` | {text} |" for name, text in verdicts.items()]
    page = (root / PAGE).read_text()
    wanted = page[: page.index(START) + len(START)] + "\n".join(lines) + "\n"
    if os.environ.get("GRAPHCAM_BLESS"):
        (root / PAGE).write_text(page := wanted)
    assert page == wanted, f"{PAGE} is out of date; run this test with GRAPHCAM_BLESS=1"
