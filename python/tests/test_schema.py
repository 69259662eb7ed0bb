"""Columns by name, inputs out of range, and what firmware checks of a model."""

import warnings

import networkx as nx
import numpy as np
import pytest
from graphs import ordinary
from judge import seeded
from networks import Classifier

import graphcam

EDGES = np.array([[0, 1], [1, 0]])


class Frame:
    """As much of a data frame as is used."""

    def __init__(self, **columns):
        self.columns = columns

    def __getitem__(self, names):
        return np.array([self.columns[name] for name in names]).T

    def __array__(self, dtype=None, copy=None):
        return self[list(self.columns)]


@pytest.fixture
def sensors(root):
    return graphcam.load(root / "runtime/testdata/tiny-sensors.gcam")


def test_a_trained_model_finds_its_columns_by_name(sensors):
    assert sensors.node_columns == ["ax", "ay", "az"]
    expected = sensors.predict(np.array([[0, 1, 0], [2, 1, 0.25]]), EDGES)
    graph = nx.Graph([("hip", "knee")])
    graph.nodes["hip"].update(az=0, ay=1, ax=0)
    graph.nodes["knee"].update(az=0.25, ay=1, ax=2)
    frame = Frame(az=[0, 0.25], other=[5, 5], ay=[1, 1], ax=[0, 2])
    assert np.array_equal(sensors.predict(graph), expected)
    assert np.array_equal(sensors.predict(frame, EDGES), expected)
    with pytest.raises(ValueError, match="reads the column 'ay'"):
        sensors.predict(Frame(ax=[0, 2], gyro=[1, 1], az=[0, 0]), EDGES)


def test_a_saturated_sensor_is_flagged_by_its_column(sensors):
    sound, broken = ((np.array([[0, 1, 0], [0, ay, 0]]), EDGES) for ay in (1, 32767))
    found = [{"column": "ay", "node": 1, "value": 32767, "range": [0.643, 1.447], "count": 1}]
    assert sensors.out_of_range([sound, broken]) == [[], found]
    for graphs in (broken, [sound, broken]):
        with pytest.warns(RuntimeWarning, match="outside the trained range"):
            sensors.predict(graphs)
    with pytest.warns(RuntimeWarning, match="outside the trained range"):
        assert sensors.explain(broken).out_of_range == found
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert sensors.explain(sound).out_of_range == []


def test_a_converted_model_takes_ranges_and_a_version_and_keeps_them_when_quantised():
    graphs, names = ordinary(), list("abcdef")
    plain = graphcam.from_torch(seeded(Classifier), graphs, node_columns=names)
    model = plain.with_ranges(graphs).with_version(7)
    odd = graphs[0].clone()
    odd.x[0, 2] = 1000
    assert plain.out_of_range(odd) == [] and not any(model.out_of_range(graphs))
    assert np.array_equal(model.predict(graphs), plain.predict(graphs))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        integer = model.quantize(graphs)
    for each in (model, integer):
        assert [found["column"] for found in each.out_of_range(odd)] == ["c"]
        assert (each.version, each.schema_hash) == (7, plain.schema_hash)
    swapped = graphcam.from_torch(seeded(Classifier), graphs, node_columns=names[::-1])
    assert swapped.schema_hash != plain.schema_hash
    with pytest.raises(ValueError, match="a version is a whole number"):
        model.with_version(-1)
