"""CAM inside PyG's `Explainer`."""

import matplotlib
import pytest
import torch
from graphs import WIDTH, odd, ordinary
from judge import assert_close, autograd_cam, seeded
from networks import Classifier
from torch_geometric import nn as gnn
from torch_geometric.data import Batch
from torch_geometric.explain import Explainer, metric

import graphcam


def explainer(module, mode="multiclass_classification", level="graph", algorithm=None, **settings):
    config = {"mode": mode, "task_level": level, "return_type": "raw"}
    settings = {"explanation_type": "model", "node_mask_type": "object"} | settings
    return Explainer(
        module, algorithm or graphcam.pyg.CAMExplainer(), model_config=config, **settings
    )


def test_the_shares_are_autograds_for_the_predicted_class_and_follow_training():
    module, graph = seeded(Classifier), odd()[-1]
    explain = explainer(module)
    for _ in range(2):
        found = explain(graph.x, graph.edge_index)
        _, cam = autograd_cam(module.double(), graph)
        assert_close(found.cam, cam[found.target.item()])
        module.float().head.weight.data.neg_()


def test_pygs_metrics_and_plots_take_it(tmp_path):
    matplotlib.use("agg")
    graph = ordinary()[2]
    explain = explainer(seeded(Classifier), edge_mask_type="object")
    found = explain(graph.x, graph.edge_index, batch=torch.zeros(graph.num_nodes, dtype=torch.long))
    assert found.validate() and found.node_mask.min() >= 0 and found.node_mask.max() == 1
    assert all(0 <= score <= 1 for score in metric.fidelity(explain, found))
    assert 0 <= metric.unfaithfulness(explain, found) <= 1
    found.visualize_graph(str(tmp_path / "graph.png"), backend="networkx")
    assert (tmp_path / "graph.png").stat().st_size > 1000


def test_a_batch_has_a_target_for_each_graph_and_index_picks_one():
    module, graphs = seeded(Classifier), ordinary()
    batch, cam = Batch.from_data_list(graphs), graphcam.from_torch(module, graphs).explain(graphs)
    signed = graphcam.pyg.CAMExplainer(signed=True)
    explain = explainer(module, algorithm=signed, explanation_type="phenomenon")
    found = explain(
        batch.x, batch.edge_index, target=torch.tensor([0, 1, 0]), index=1, batch=batch.batch
    )
    rival = max((0, *range(2, len(cam[1].logits))), key=lambda other: cam[1].logits[other])
    assert_close(found.cam[batch.batch == 1], cam[1].cam[1])
    assert_close(found.node_mask[batch.batch == 1], cam[1].cam[1] - cam[1].cam[rival])
    assert not found.node_mask[batch.batch != 1].any()


def test_one_logit_speaks_against_class_0_and_edge_data_is_passed_on():
    class Binary(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = gnn.GATv2Conv(WIDTH, 1, edge_dim=3)

        def forward(self, signal, arcs, edge_attr, scale):
            return scale * self.conv(signal, arcs, edge_attr).sum(0)

    module, graph = seeded(Binary), ordinary()[0]
    explain = explainer(module, "binary_classification", explanation_type="phenomenon")
    found = explain(
        graph.x, graph.edge_index, target=torch.tensor([0]), edge_attr=graph.edge_attr, scale=2
    )
    assert_close(
        found.cam, -2 * module.conv(graph.x, graph.edge_index, graph.edge_attr).detach().numpy()
    )


@pytest.mark.parametrize("settings", [{"level": "node"}, {"node_mask_type": "attributes"}])
def test_settings_that_cam_cannot_serve_are_refused(settings):
    with pytest.raises(ValueError, match="does not support"):
        explainer(Classifier(), **settings)
