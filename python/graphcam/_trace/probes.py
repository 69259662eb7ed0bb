"""Graphs that differ from the examples in the ways in which a conversion could go wrong."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor
from torch_geometric.data import Data

from .inputs import MOST_NODES, Input, emptied
from .values import Domain


def _both_ways(edges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return edges + [(v, u) for u, v in edges]


def _shapes(largest: int, generator: torch.Generator) -> Iterator[tuple[str, int, Tensor]]:
    path = _both_ways([(0, 1), (1, 2), (2, 3)])
    for name, nodes, edges in [
        ("a graph without edges", 4, []),
        ("a graph of one arc", 2, [(0, 1)]),
        ("a graph of one node", 1, []),
        ("a graph of one node with a self-loop", 1, [(0, 0)]),
        ("a graph whose last node has no edges", 5, path),
        ("a graph of directed arcs", 5, [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (4, 0), (4, 2)]),
        ("a graph with a self-loop", 4, [*path, (1, 1)]),
        ("a graph with parallel edges", 4, [*path, *_both_ways([(1, 2)]), (0, 1), (2, 2), (2, 2)]),
        ("a graph with a hub", 65, _both_ways([(0, leaf) for leaf in range(1, 65)])),
    ]:
        yield name, nodes, torch.tensor(edges, dtype=torch.long).view(-1, 2).T.contiguous()
    nodes = min(10 * largest, MOST_NODES)
    arcs = torch.randint(nodes, (2, 3 * nodes // 2), generator=generator)
    arcs = arcs[:, arcs[0] != arcs[1]]
    yield f"a graph of {nodes} nodes", nodes, torch.cat([arcs, arcs.flip(0)], 1)


def probes(examples: list[Data], inputs: Mapping[str, Input]) -> Iterator[tuple[str, Data]]:
    """Their rows are drawn from the examples', so that every category is one that the module knows."""
    generator = torch.Generator().manual_seed(0)
    pools = {
        key: torch.cat([each[key].reshape(-1, *given.shape) for each in examples])
        for key, given in inputs.items()
    }

    def drawn(key: str, count: int) -> Tensor:
        pool: Tensor = pools[key]
        if not len(pool):
            return pool.new_ones(count, *pool.shape[1:])
        first, second = pool[torch.randint(len(pool), (2, count), generator=generator)].unbind()
        if not pool.is_floating_point():
            return first
        # Between two rows where a column is no category, so that no two nodes are in one place.
        share = torch.rand(first.shape, generator=generator) / 4
        return first.where((pool == pool.round()).all(0), first.lerp(second, share))

    for name, nodes, edge_index in _shapes(max(each.num_nodes for each in examples), generator):
        graph = emptied(examples[0])
        graph.edge_index, graph.num_nodes = edge_index, nodes
        for key, given in inputs.items():
            if given.domain == Domain.Graph:
                graph[key] = drawn(key, 1)[0]
            elif given.domain == Domain.Node:
                graph[key] = drawn(key, nodes)
            else:
                # A node's self-loops are alike, as torch does not say which of them PyG's GCN keeps.
                graph[key] = drawn(key, edge_index.shape[1])
                loops = edge_index[0] == edge_index[1]
                graph[key][loops] = graph[key][loops][:1]
        yield name, graph
