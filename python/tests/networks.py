"""Plain classifiers, as `graphcam import` also takes them."""

from graphs import WIDTH
from torch import nn
from torch_geometric import nn as gnn

LAYERS = {
    "gin": lambda a, b: gnn.GINConv(
        nn.Sequential(nn.Linear(a, b), nn.ReLU(), nn.Linear(b, b)), train_eps=True
    ),
    "graphconv": gnn.GraphConv,
    "sage": gnn.SAGEConv,
    "gcn": gnn.GCNConv,
}


class Classifier(nn.Module):
    def __init__(self, kind="gin", inputs=WIDTH, hidden=32):
        super().__init__()
        self.convs = nn.ModuleList(
            LAYERS[kind](width, hidden) for width in (inputs, hidden, hidden)
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(hidden) for _ in self.convs)
        self.head = nn.Linear(hidden, 2)

    def forward(self, x, edge_index, batch=None):
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = norm(conv(x, edge_index)).relu()
        return self.head(gnn.global_add_pool(x, batch))
