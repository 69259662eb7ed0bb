"""Times one peer on one thread, on what prepare.py saved. Prints JSON.

usage: host.py onnxruntime|pyg DATA KIND:LAYERS:WIDTH FOLDER

`microseconds` is per graph, in the fastest pass. `results` has each graph's logits and CAM.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from graphs import read
from network import Network, build, inputs, reads_bonds
from safetensors.torch import load_file
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

BATCH = 256


def fastest(work: Callable[[], object], graphs: list[Data]) -> float:
    """As `graphcam bench`: at least three passes, for at least a second."""
    passes: list[float] = []
    while len(passes) < 3 or sum(passes) < 1:
        began = time.perf_counter()
        work()
        passes.append(time.perf_counter() - began)
    return min(passes) / len(graphs) * 1e6


def with_onnxruntime(graphs: list[Data], folder: Path) -> tuple[float, list[Any]]:
    # After torch, which needs a newer libstdc++ than the one that this would load.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    names = [entry.name for entry in session.get_inputs()]
    feeds = [dict(zip(names, map(Tensor.numpy, inputs(graph)), strict=True)) for graph in graphs]

    def run() -> list[Any]:
        return [session.run(None, feed) for feed in feeds]

    return fastest(run, graphs), run()


def in_batches(graphs: list[Data], network: Network) -> tuple[float, list[Any]]:
    """The batches are put together beforehand."""
    batches = list(DataLoader(graphs, BATCH))
    with torch.inference_mode():
        results: list[Any] = []
        for batch in batches:
            logits, cam = network.eval().explain_batch(batch)
            results += zip(logits, cam.split(batch.ptr.diff().tolist()), strict=True)
        return fastest(lambda: list(map(network.explain_batch, batches)), graphs), results


def main(peer: str, data: str, spec: str, saved: str) -> None:
    graphs, folder = read(Path(data), reads_bonds(spec)), Path(saved)
    network = build(spec, graphs)
    network.load_state_dict(load_file(folder / "weights.safetensors"))
    microseconds, results = {
        "onnxruntime": lambda: with_onnxruntime(graphs, folder),
        "pyg": lambda: in_batches(graphs, network),
    }[peer]()
    results = [{"logits": logits.tolist(), "cam": cam.T.tolist()} for logits, cam in results]
    print(json.dumps({"microseconds": microseconds, "results": results}))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    main(*sys.argv[1:])
