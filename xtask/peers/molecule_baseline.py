"""The usual way from SMILES to a score: RDKit, OGB's features, and a GINE in PyTorch Geometric."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from ogb.utils import smiles2graph
from ogb.utils.features import get_atom_feature_dims, get_bond_feature_dims
from rdkit import Chem, RDLogger
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader

RDLogger.DisableLog("rdApp.*")


class Columns(nn.Module):
    """The sum of a learned vector for each column, as in OGB's encoders."""

    def __init__(self, sizes: Sequence[int], width: int) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(size, width) for size in sizes)
        for table in self.tables:
            nn.init.xavier_uniform_(table.weight)

    def forward(self, codes: Tensor) -> Tensor:
        return sum(table(codes[:, i]) for i, table in enumerate(self.tables))


class Gine(nn.Module):
    def __init__(self, outputs: int, layers: int = 3, width: int = 64) -> None:
        super().__init__()
        self.atoms = Columns(get_atom_feature_dims(), width)
        self.bonds = nn.ModuleList(Columns(get_bond_feature_dims(), width) for _ in range(layers))
        self.convs = nn.ModuleList(gnn.GINEConv(gnn.MLP([width] * 3)) for _ in range(layers))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(layers))
        self.head = nn.Linear(width, outputs)

    def forward(self, data: Data) -> Tensor:
        x = self.atoms(data.x)
        for conv, bonds, norm in zip(self.convs, self.bonds, self.norms, strict=True):
            x = norm(conv(x, data.edge_index, bonds(data.edge_attr))).relu()
        return self.head(gnn.global_mean_pool(x, data.batch))


def graph(smiles: str) -> Data:
    lists = smiles2graph(smiles)
    keys = ("node_feat", "edge_index", "edge_feat")
    return Data(*(torch.from_numpy(lists[key]) for key in keys))


def accepted_rows(path: Path) -> list[dict[str, str]]:
    with open(path) as file:
        return [row for row in csv.DictReader(file) if Chem.MolFromSmiles(row["smiles"])]


def scaffold_split(strings: Sequence[str]) -> list[list[int]]:
    """DeepChem's parts for training, validation and the test."""
    groups = defaultdict(list)
    for index, smiles in enumerate(strings):
        groups[MurckoScaffoldSmiles(smiles, includeChirality=True)].append(index)
    train: list[int] = []
    valid: list[int] = []
    test: list[int] = []
    for group in sorted(groups.values(), key=lambda group: (len(group), group[0]), reverse=True):
        if len(train) + len(group) <= 0.8 * len(strings):
            train += group
        elif len(train) + len(valid) + len(group) <= 0.9 * len(strings):
            valid += group
        else:
            test += group
    return [sorted(part) for part in (train, valid, test)]


def auroc(module: Gine, batch: Batch) -> float:
    """The mean over the tasks that have both answers."""
    with torch.no_grad():
        scores = module.eval()(batch)
    tasks = [(y[~y.isnan()], s[~y.isnan()]) for y, s in zip(batch.y.T, scores.T, strict=True)]
    found = [roc_auc_score(y, s) for y, s in tasks if 0 < y.sum() < len(y)]
    return float(sum(found) / len(found))


def test_aurocs(path: Path, targets: Sequence[str], seeds: Sequence[int]) -> list[float]:
    """For each seed, of the best of 30 epochs by validation."""
    rows = accepted_rows(path)
    graphs = [graph(row["smiles"]) for row in rows]
    for each, row in zip(graphs, rows, strict=True):
        each.y = torch.tensor([[float(row[key] or "nan") for key in targets]])
    parts = scaffold_split([row["smiles"] for row in rows])
    train, valid, test = ([graphs[index] for index in part] for part in parts)
    held_out, results = [Batch.from_data_list(part) for part in (valid, test)], []
    for seed in seeds:
        torch.manual_seed(seed)
        module, epochs = Gine(len(targets)), []
        adam = torch.optim.Adam(module.parameters(), 1e-3)
        for _ in range(30):
            for batch in DataLoader(train, 32, shuffle=True):
                known = ~batch.y.isnan()
                logits = module.train()(batch)[known]
                adam.zero_grad()
                nn.functional.binary_cross_entropy_with_logits(logits, batch.y[known]).backward()
                adam.step()
            epochs.append([auroc(module, batch) for batch in held_out])
        results.append(max(epochs, key=lambda scores: scores[0])[1])
    return results
