"""What to write in the place of something that cannot be converted."""

import torch

GATE = (
    "keep all nodes and weigh them, as in x * torch.sigmoid(score), and pool with "
    "AttentionalAggregation or global_max_pool"
)
FIXED_GRAPH = (
    "build the edges beforehand, in a transform such as KNNGraph, RadiusGraph or ToUndirected, "
    "and pass them as edge_index"
)
UNORDERED = "aggregate with sum, mean, max, min, std or softmax, in which order does not matter"
ALL_PAIRS = (
    "attend along the edges, with TransformerConv or GATv2Conv, or through a virtual node: "
    "global_mean_pool(x, batch)[batch]"
)
SPARSE = "pass messages over edge_index, with MessagePassing or scatter"
ONE_KIND = "call to_homogeneous() on the graphs, and use RGCNConv or FiLMConv with their edge_type"
BRANCH = "compute both sides, and choose with torch.where(condition, a, b)"
KEEP_SIZE = (
    "leave x.size(0) as it is, without int(), float(), range() or math: x / x.size(0) and "
    "x.size(0) ** 0.5 convert"
)
BY_NUMBER = (
    "mark the nodes that you mean in a column of x, and pick them with a mask: the result cannot "
    "depend on how nodes or edges are numbered"
)
ANY_SIZE = "treat all nodes alike and pool them, with global_add_pool or the like"
LISTED = "write it with the operations that the manual's page on Python lists"

_LAYERS = {
    GATE: "TopKPooling SAGPooling ASAPooling EdgePooling ClusterPooling PANPooling MemPooling "
    "GraphUNet",
    FIXED_GRAPH: "DynamicEdgeConv GravNetConv XConv RadiusInteractionGraph",
    UNORDERED: "LSTMAggregation GRUAggregation MLPAggregation SortAggregation MedianAggregation "
    "QuantileAggregation LCMAggregation PatchTransformerAggregation EquilibriumAggregation",
    ALL_PAIRS: "GPSConv GraphMultisetTransformer SetTransformerAggregation",
    ONE_KIND: "HeteroConv HGTConv HANConv",
    "use MixHopConv or TAGConv, which also sum over paths of several lengths": "PANConv",
    "use WLConvContinuous or GINConv, whose colours are no table that grows": "WLConv",
    "use GMMConv or NNConv, which also learn a kernel over edge_attr": "SplineConv",
    "give each hyperedge a node of its own, and use GraphConv": "HypergraphConv",
}


def of_layer(module: torch.nn.Module) -> str | None:
    """A remedy for one of PyG's own layers. Nothing is refused for being listed here."""
    names = {kind.__name__ for kind in type(module).__mro__}
    return next((text for text, layers in _LAYERS.items() if names & set(layers.split())), None)


def of_function(name: str) -> str:
    for words, remedy in (
        (("sort", "topk", "median", "quantile", "kthvalue", "unique"), UNORDERED),
        (("sparse", "spmm", "coalesce"), SPARSE),
        (("knn", "radius", "cdist", "fps"), FIXED_GRAPH),
        (("attention",), ALL_PAIRS),
    ):
        if any(word in name for word in words):
            return remedy
    return LISTED
