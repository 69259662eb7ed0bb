"""Graphs with every tensor that a layer may want. They share no code with the converter's probes."""

import networkx as nx
import torch
from torch_geometric.data import Data

WIDTH, EDGE_WIDTH, TYPES = 6, 3, 3


def dressed(shape, seed):
    generator = torch.Generator().manual_seed(seed)
    arcs = list(shape.edges())
    arcs += [] if shape.is_directed() else [(v, u) for u, v in arcs if u != v]
    nodes, edges = len(shape), len(arcs)

    def normal(*size):
        return torch.randn(size, generator=generator)

    def codes(count):
        return torch.randint(TYPES, (count,), generator=generator)

    return Data(
        x=normal(nodes, WIDTH),
        edge_index=torch.tensor(arcs, dtype=torch.long).view(-1, 2).T.contiguous(),
        edge_attr=normal(edges, EDGE_WIDTH),
        edge_weight=normal(edges).abs() + 0.25,
        edge_type=codes(edges),
        node_type=codes(nodes),
        pos=normal(nodes, 3),
        normal=normal(nodes, 3),
        u=normal(1, 2),
    )


def ordinary(count=3):
    return [
        dressed(nx.connected_watts_strogatz_graph(7 + i, 4, 0.4, seed=i), i) for i in range(count)
    ]


def odd():
    loops = nx.path_graph(5)
    loops.add_edges_from([(1, 1), (4, 4)])
    lonely = nx.cycle_graph(4)
    lonely.add_node(4)
    shapes = [
        nx.empty_graph(1),
        nx.empty_graph(3),
        nx.path_graph(2),
        lonely,
        loops,
        nx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 0), (0, 1)]),
        nx.gnp_random_graph(9, 0.3, seed=1, directed=True),
        nx.star_graph(30),
        nx.gnm_random_graph(130, 250, seed=2),
    ]
    return [dressed(shape, 100 + i) for i, shape in enumerate(shapes)]
