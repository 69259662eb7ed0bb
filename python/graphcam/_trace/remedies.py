"""What to write in the place of something that cannot be converted."""

from collections.abc import Iterable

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

#: Classes and functions of PyG, with what they do that cannot be converted, and its remedy.
_KNOWN = {
    "TopKPooling SAGPooling ASAPooling EdgePooling ClusterPooling PANPooling GraphUNet graclus": (
        "it makes a smaller graph",
        GATE,
    ),
    "DynamicEdgeConv GravNetConv XConv RadiusInteractionGraph knn_graph radius_graph": (
        "it searches for neighbours",
        FIXED_GRAPH,
    ),
    "to_undirected coalesce sort_edge_index": ("it rebuilds the edges", FIXED_GRAPH),
    "to_dense_adj": ("it makes a matrix of all pairs of nodes", SPARSE),
    "LSTMAggregation GRUAggregation MLPAggregation LCMAggregation PatchTransformerAggregation": (
        "its result depends on the order of the nodes",
        UNORDERED,
    ),
    "SortAggregation QuantileAggregation": ("it sorts the nodes", UNORDERED),
    "EquilibriumAggregation": ("it runs gradient descent", UNORDERED),
    "GPSConv GraphMultisetTransformer SetTransformerAggregation": (
        "it attends from every node to every other",
        ALL_PAIRS,
    ),
    "HGTConv": ("it takes graphs with several kinds of node", ONE_KIND),
    "MeshCNNConv": (
        "it tells a node's neighbours apart by the order of the edges",
        "give each edge its place as an edge_type, and use RGCNConv",
    ),
    "PANConv": (
        "it multiplies sparse matrices",
        "use MixHopConv or TAGConv, which also sum over paths",
    ),
    "WLConv": (
        "its colours are a table that grows with every graph",
        "use WLConvContinuous or GINConv",
    ),
    "SplineConv": ("it calls compiled kernels", "use GMMConv or NNConv, which also learn a kernel"),
}


def of_names(names: Iterable[str]) -> tuple[str, str] | None:
    """Better words for a refusal within one of these. Nothing is refused for being listed."""
    known = {name: words for listed, words in _KNOWN.items() for name in listed.split()}
    return next((known[name] for name in names if name in known), None)


def of_function(name: str) -> str:
    for words, remedy in (
        (("quantile", "kthvalue", "median", "mode"), UNORDERED),
        (("sparse", "spmm", "coalesce"), SPARSE),
        (("knn", "radius", "fps"), FIXED_GRAPH),
        (("attention",), ALL_PAIRS),
    ):
        if any(word in name for word in words):
            return remedy
    return LISTED
