"""Brings what prepare.py saved to graphcam through `from_torch`, for a model that `import` refuses.

usage: convert.py DATA KIND:LAYERS:WIDTH FOLDER

It writes model.gcam and the graphs, and prints the name of their file.
"""

import json
import sys
import warnings
from pathlib import Path

from graphs import read
from network import Network, build, reads_bonds
from safetensors.torch import load_file
from torch import Tensor, nn
from torch_geometric.data import Data

import graphcam


class Classifier(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, data: Data) -> Tensor:
        return self.network.classify(data)


def node_link(graph: Data) -> str:
    edges = [{"source": a, "target": b} for a, b in graph.edge_index.T.tolist()]
    if graph.edge_attr is not None:
        edges = [edge | {"x": x} for edge, x in zip(edges, graph.edge_attr.tolist(), strict=True)]
    nodes = [{"id": node, "x": x} for node, x in enumerate(graph.x.tolist())]
    return json.dumps({"directed": True, "nodes": nodes, "edges": edges})


def main(data: str, spec: str, saved: str) -> None:
    graphs, folder = read(Path(data), reads_bonds(spec)), Path(saved)
    network = build(spec, graphs)
    network.load_state_dict(load_file(folder / "weights.safetensors"))
    featurizer = "ogb" if "smiles" in graphs[0] else None
    model = graphcam.from_torch(Classifier(network).eval(), graphs[:8], featurizer=featurizer)
    model.save(folder / "model.gcam")
    file = folder / ("molecules.smi" if featurizer else "graphs.jsonl")
    file.write_text("".join((g.smiles if featurizer else node_link(g)) + "\n" for g in graphs))
    print(file.name)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
