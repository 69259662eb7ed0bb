"""What `from_torch` costs and gives, beside PyG itself and `graphcam import`. It prints a table."""

import argparse
import csv
import json
import resource
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from molecule_baseline import Columns
from safetensors.torch import save_file
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data
from torch_geometric.io import read_tu_data
from torch_geometric.utils import from_smiles
from torch_geometric.utils.smiles import e_map, x_map

import graphcam

Row = tuple[str, str]


class VirtualNodeGin(nn.Module):
    """The shape of the Open Graph Benchmark's baseline for molecules."""

    def __init__(self, layers: int = 5, width: int = 300) -> None:
        super().__init__()
        mlp = partial(gnn.MLP, [width, 2 * width, width])
        self.atoms, self.start = Columns([*map(len, x_map.values())], width), nn.Embedding(1, width)
        self.bonds = nn.ModuleList(
            Columns([*map(len, e_map.values())], width) for _ in range(layers)
        )
        self.convs = nn.ModuleList(gnn.GINEConv(mlp(), train_eps=True) for _ in range(layers))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(layers))
        self.mixers = nn.ModuleList(mlp(plain_last=False) for _ in range(layers - 1))
        self.head = nn.Linear(width, 1)

    def forward(self, data: Data) -> Tensor:
        x, batch = self.atoms(data.x), data.batch
        whole = self.start(torch.zeros(batch[-1].item() + 1, dtype=torch.long))
        for i, (conv, bonds, norm) in enumerate(
            zip(self.convs, self.bonds, self.norms, strict=True)
        ):
            given = x + whole[batch]
            x = norm(conv(given, data.edge_index, bonds(data.edge_attr)))
            if i < len(self.mixers):
                x, whole = x.relu(), self.mixers[i](gnn.global_add_pool(given, batch) + whole)
        return self.head(gnn.global_mean_pool(x, batch))


class Classifier(nn.Module):
    def __init__(self, layer: Callable[[int], nn.Module], inputs: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(map(layer, (inputs, 32, 32)))
        self.head = nn.Linear(32, 2)

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor) -> Tensor:
        for conv in self.convs:
            x = conv(x, edge_index).relu()
        return self.head(gnn.global_add_pool(x, batch))


def gin(inputs: int) -> nn.Module:
    return gnn.GINConv(nn.Sequential(nn.Linear(inputs, 32), nn.ReLU(), nn.Linear(32, 32)))


def ratio(slow: Callable[[], float], fast: Callable[[], float], rounds: int) -> tuple[float, ...]:
    """The medians of both times and of their ratio, over alternating rounds."""
    pairs = [(slow(), fast()) for _ in range(rounds)]
    return tuple(map(statistics.median, zip(*[(a, b, a / b) for a, b in pairs], strict=True)))


def baseline(data: Path) -> Iterator[Row]:
    with open(data / "molecules/HIV.csv") as file:
        molecules = [from_smiles(row["smiles"]) for row in list(csv.DictReader(file))[:40_000:40]]
    module, batch = VirtualNodeGin(), Batch.from_data_list(molecules)
    # So that the batch norms know these molecules, as they would after training.
    for part in module.modules():
        if isinstance(part, nn.BatchNorm1d):
            part.momentum = None
    module(batch)
    began = time.perf_counter()
    model = graphcam.from_torch(module, molecules)
    yield (
        "GIN with a virtual node, 5 × 300: converting and checking",
        f"{time.perf_counter() - began:.1f} s",
    )
    single, wanted = module.eval()(batch).numpy(), module.double()(batch).numpy()
    ours, theirs = (
        np.abs(found - wanted).max() / np.abs(wanted).max()
        for found in (model.predict(molecules), single)
    )
    yield (
        f"its largest distance from PyG in float64, on {len(molecules)} molecules of HIV",
        f"{ours:.1e} of the largest output; PyG in float32, {theirs:.1e}",
    )


def large_graph(who: str) -> None:
    """Prints by how many megabytes the process's peak grew while it ran a GCN on a million nodes."""
    module, nodes = gnn.GCN(32, 32, 2, 7).eval(), 10**6
    small = Data(torch.randn(9, 32), torch.randint(9, (2, 20)))
    model = graphcam.from_torch(module, [small])
    graph = Data(torch.randn(nodes, 32), torch.randint(nodes, (2, 10 * nodes)))
    before, began = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    model.predict(graph) if who == "graphcam" else module(graph.x, graph.edge_index)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    print(f"{grown * 1024 / 1e6:.0f} MB in {time.perf_counter() - began:.1f} s")


def on_mutag(data: Path, folder: Path, program: Path) -> Iterator[Row]:
    whole, slices, _ = read_tu_data(str(data / "tu/MUTAG"), "MUTAG")
    spans = [map(slice, slices[key][:-1], slices[key][1:]) for key in ("x", "edge_index")]
    graphs = [
        Data(whole.x[v], whole.edge_index[:, e].contiguous()) for v, e in zip(*spans, strict=True)
    ]
    lines = [
        {
            "directed": True,
            "nodes": [{"id": v, "x": x} for v, x in enumerate(graph.x.tolist())],
            "edges": [{"source": u, "target": v} for u, v in graph.edge_index.T.tolist()],
        }
        for graph in graphs
    ]
    (folder / "mutag.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

    def bench(name: str) -> float:
        command: list[str | Path] = [
            program,
            "bench",
            folder / name,
            folder / "mutag.jsonl",
            "--json",
        ]
        return json.loads(subprocess.check_output(command))["microseconds_per_graph"]

    for name, layer in (("GIN", gin), ("GraphConv", lambda inputs: gnn.GraphConv(inputs, 32))):
        module = Classifier(layer, whole.x.size(1)).eval()
        model = graphcam.from_torch(module, graphs)
        model.save(folder / "converted.gcam")
        save_file(module.state_dict(), folder / "weights.safetensors")
        command: list[str | Path] = [
            program,
            "import",
            folder / "weights.safetensors",
            "--out",
            folder / "imported.gcam",
        ]
        subprocess.run(command, check=True, capture_output=True)
        *_, times = ratio(partial(bench, "converted.gcam"), partial(bench, "imported.gcam"), 15)
        both = model, graphcam.load(folder / "imported.gcam")
        ours, theirs = (sum(each.verify(graphs, "cortex-m4")["instructions"]) for each in both)
        yield (
            f"{name}, 3 × 32, against the same weights through `import`",
            f"{times - 1:+.1%} time, {ours / theirs - 1:+.1%} emulated instructions on a Cortex-M4F",
        )
    module = Classifier(gin, whole.x.size(1)).eval()
    yield "that GIN, one graph a call: `forward` and `explain(data).cam`", calls(module, graphs)
    noisy = [Data(torch.randn_like(graph.x), graph.edge_index) for graph in graphs]
    yield "the same with random features, where no two nodes are alike", calls(module, noisy)


def calls(module: nn.Module, graphs: list[Data]) -> str:
    model = graphcam.from_torch(module, graphs)
    given = [(g.x, g.edge_index, torch.zeros(g.num_nodes, dtype=torch.long)) for g in graphs]

    def forward() -> float:
        with torch.inference_mode():
            return timeit.timeit(lambda: [module(*each) for each in given], number=1)

    def explain() -> float:
        return timeit.timeit(lambda: [model.explain(g).cam for g in graphs], number=20) / 20

    slow, fast, lead = ratio(forward, explain, 100)
    return f"{slow / len(graphs) * 1e6:.0f} µs and {fast / len(graphs) * 1e6:.1f} µs: {lead:.0f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--program", type=Path)
    parser.add_argument("--large-graph", choices=["graphcam", "PyG"])
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    if options.large_graph:
        return large_graph(options.large_graph)
    # First, as a child starts from its parent's peak.
    peaks = {
        who: subprocess.check_output([sys.executable, __file__, "--large-graph", who], text=True)
        for who in ("graphcam", "PyG")
    }
    rows = [
        *baseline(options.data),
        (
            "GCN, 32 → 32 → 7, on 10⁶ nodes and 10⁷ arcs: memory beyond the graph's",
            "; ".join(f"{who} {peak.strip()}" for who, peak in peaks.items()),
        ),
        *on_mutag(options.data, options.folder, options.program),
    ]
    print("| What | Measured |\n|---|---|", *(f"| {a} | {b} |" for a, b in rows), sep="\n")


if __name__ == "__main__":
    main()
