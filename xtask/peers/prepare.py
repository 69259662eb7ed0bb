"""Trains a model in PyTorch Geometric, and saves what every contender needs.

usage: prepare.py DATA KIND:LAYERS:WIDTH EPOCHS FOLDER

    weights.safetensors  for graphcam and PyTorch Geometric
    model.onnx           for ONNX Runtime, for graphs of any size
    first.onnx           for the microcontroller peer, with the first graph's size frozen
    graphs.json          each graph's features and arcs, and its logits and CAM in float64
"""

import copy
import json
import sys
import warnings
from pathlib import Path

import torch
from graphs import read
from network import Network, build, inputs, reads_bonds
from safetensors.torch import save_file
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader


def export(network: Network, graph: Data, folder: Path) -> None:
    sample = inputs(graph)
    any_size = {"x": {0: "nodes"}, "arcs": {1: "count"}, "bonds": {0: "count"}}
    for name, axes in [("model.onnx", any_size), ("first.onnx", None)]:
        torch.onnx.export(
            network,
            sample,
            folder / name,
            dynamo=False,
            opset_version=18,
            dynamic_axes=axes,
            input_names=list(any_size)[: len(sample)],
            output_names=["logits", "cam"],
        )


def main(data: str, spec: str, epochs: str, out: str) -> None:
    graphs, folder = read(Path(data), reads_bonds(spec)), Path(out)
    torch.manual_seed(0)
    network = build(spec, graphs)
    # No weight decay: it would empty many channels, which graphcam skips and the peers do not.
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3)
    for _ in range(int(epochs)):
        network.epoch(DataLoader(graphs, 64, shuffle=True), optimiser)
    network.eval().requires_grad_(False)
    save_file(network.state_dict(), folder / "weights.safetensors")
    if type(network) is Network:
        export(network, graphs[0], folder)

    exact = copy.deepcopy(network).double()
    records = []
    for graph in graphs:
        wide = graph.clone().apply(lambda t: t.double() if t.is_floating_point() else t)
        logits, cam = exact.explain_batch(Batch.from_data_list([wide]))
        tensors = {"x": graph.x, "arcs": graph.edge_index, "logits": logits[0], "cam": cam.T}
        records.append({key: tensor.tolist() for key, tensor in tensors.items()})
    (folder / "graphs.json").write_text(json.dumps(records))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    main(*sys.argv[1:])
