"""graphcam's explanations beside GNNExplainer and integrated gradients. It prints a table.

usage: explainers.py TU_FOLDER WORK_FOLDER

For each seed a GIN is trained in PyTorch Geometric on 80% of a set. All methods explain the same
class on the same weights and held-out graphs, and this script scores them all alike.
"""

import copy
import math
import os
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from network import Network
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.explain import CaptumExplainer, Explainer, GNNExplainer
from torch_geometric.io import read_tu_data
from torch_geometric.loader import DataLoader

import graphcam

#: Each set's class with a motif, and its epochs.
SETS = {"Mutagenicity": (0, 100), "BA2Motif": (1, 300)}
SEEDS, GRAPHS, TOP = (0, 1, 2), 100, 0.25

Numbers: TypeAlias = np.ndarray[Any, Any]
#: A score for each node, and for each arc.
Method = Callable[[Data], tuple[Numbers, Numbers]]


class Gin(nn.Module):
    """Its two logits are given less their mean, so that a gradient is that of the margin."""

    def __init__(self, graphs: list[Data]) -> None:
        super().__init__()
        self.network = Network("gin:3:32", graphs)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        logits = self.network.readout(self.network.embed(x, edge_index).sum(0, keepdim=True))
        return logits - logits.mean(1, keepdim=True)


def read(folder: Path) -> list[Data]:
    whole, slices, _ = read_tu_data(str(folder), folder.name)
    truth = torch.from_numpy(np.loadtxt(folder / f"{folder.name}_node_gt.txt")) > 0
    nodes, arcs = slices["x"], slices["edge_index"]
    return [
        Data(
            x=whole.x[nodes[g] : nodes[g + 1]].clone(),
            edge_index=whole.edge_index[:, arcs[g] : arcs[g + 1]].contiguous(),
            truth=truth[nodes[g] : nodes[g + 1]],
            y=whole.y[g : g + 1],
        )
        for g in range(len(whole.y))
    ]


def trained(graphs: list[Data], seed: int, epochs: int, file: Path) -> tuple[Gin, list[Data]]:
    """The model, which an earlier run may have left in `file`, and the graphs that it never saw."""
    torch.manual_seed(seed)
    shuffled = [graphs[index] for index in torch.randperm(len(graphs))]
    held_out, module = shuffled[: len(graphs) // 5], Gin(graphs)
    if not file.exists():
        optimiser = torch.optim.Adam(module.parameters(), lr=1e-3)
        for _ in range(epochs):
            module.network.epoch(DataLoader(shuffled[len(held_out) :], 64, shuffle=True), optimiser)
        torch.save(module.state_dict(), file)
    module.load_state_dict(torch.load(file))
    return module.eval(), held_out


def ours(model: graphcam.Model, method: str, target: int) -> Method:
    def explain(graph: Data) -> tuple[Any, Any]:
        why = model.explain(graph, method=method, edges=True)
        nodes, edges = (all[target] - all[1 - target] for all in (why.scores, why.edge_scores))
        by_ends = np.zeros((graph.num_nodes, graph.num_nodes), np.float32)
        by_ends[tuple(why.edges.T)] = edges
        return nodes, (by_ends + by_ends.T)[tuple(graph.edge_index.numpy())]

    return explain


def theirs(module: Gin, algorithm: Callable[[], Any], node_mask: str, target: int) -> Method:
    """Nodes and edges each get a run of their own, so that neither mask takes from the other."""
    config = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"}
    # GNNExplainer leaves a parameter in the module, which would cut off Captum's gradient.
    of_nodes, of_edges = (
        Explainer(copy.deepcopy(module), algorithm(), "phenomenon", config, **mask)
        for mask in ({"node_mask_type": node_mask}, {"edge_mask_type": "object"})
    )

    def explain(graph: Data) -> tuple[Numbers, Numbers]:
        nodes, edges = (
            explainer(graph.x, graph.edge_index, target=torch.tensor([target]))
            for explainer in (of_nodes, of_edges)
        )
        return nodes.node_mask.sum(1).detach().numpy(), edges.edge_mask.detach().numpy()

    return explain


def judged(module: Gin, graph: Data, method: Method, target: int) -> list[float]:
    """The AUROC of nodes and of edges, fidelity+ and fidelity−, and the seconds."""
    began = time.perf_counter()
    nodes, arcs = method(graph)
    seconds = time.perf_counter() - began
    ends, truth = tuple(graph.edge_index.numpy()), graph.truth.numpy()
    by_ends = np.zeros((graph.num_nodes, graph.num_nodes))
    by_ends[ends] = arcs
    edges = (by_ends + by_ends.T)[ends]
    is_top = torch.from_numpy(nodes >= np.sort(nodes)[-math.ceil(TOP * len(nodes))])
    with torch.no_grad():
        parts = (graph, graph.subgraph(~is_top), graph.subgraph(is_top))
        whole, rest, top = (float(module(g.x, g.edge_index).softmax(1)[0, target]) for g in parts)
    areas = roc_auc_score(truth, nodes), roc_auc_score(truth[ends[0]] & truth[ends[1]], edges)
    return [*areas, whole - rest, whole - top, seconds]


def rows(folder: Path, work: Path) -> list[str]:
    (target, epochs), graphs = SETS[folder.name], read(folder)
    figures: dict[str, list[Numbers]] = {}
    accuracies = []
    for seed in SEEDS:
        module, held_out = trained(
            graphs, seed, epochs, work / f"explained-{folder.name}-{seed}.pt"
        )
        model = graphcam.from_torch(module, graphs)
        right = model.predict(held_out).argmax(1) == [int(graph.y) for graph in held_out]
        accuracies.append(right.mean())
        marked = [g for g in held_out if g.y == target and 0 < g.truth.sum() < g.num_nodes][:GRAPHS]
        methods = {
            "**CAM**": ours(model, "cam", target),
            "**Occlusion**": ours(model, "occlusion", target),
            "**Shapley**": ours(model, "shapley", target),
            "GNNExplainer": theirs(module, GNNExplainer, "object", target),
            "Integrated gradients": theirs(
                module, lambda: CaptumExplainer("IntegratedGradients"), "attributes", target
            ),
        }
        for name, method in methods.items():
            torch.manual_seed(seed)
            each = np.array([judged(module, graph, method, target) for graph in marked])
            figures.setdefault(name, []).append(np.append(each.mean(0)[:4], np.median(each[:, 4])))
    lines = [
        f"| *{folder.name}*, accuracy {min(accuracies):.2f} to {max(accuracies):.2f} | | | | | |"
    ]
    for name, by_seed in figures.items():
        means, spreads = np.mean(by_seed, 0), np.std(by_seed, 0)
        areas = [f"{means[at]:.3f} ± {spreads[at]:.3f}" for at in (0, 1)]
        cells = [name, *areas, *(f"{means[at]:.2f}" for at in (2, 3)), f"{1e3 * means[4]:.3g} ms"]
        lines.append(f"| {' | '.join(cells)} |".replace("-0.00", "0.00").replace(" -", " −"))
    return lines


def main(data: str, work: str) -> None:
    print("| Method | AUROC, nodes | AUROC, edges | Fidelity+ | Fidelity− | Time for a graph |")
    print("|---|---|---|---|---|---|")
    for name in SETS:
        print("\n".join(rows(Path(data) / name, Path(work))), flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    os.environ["RAYON_NUM_THREADS"] = "1"
    main(*sys.argv[1:])
