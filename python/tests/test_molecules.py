"""SMILES, against RDKit through the featurizers of OGB and PyG."""

import csv
import json
import pickle
import random
import subprocess

import numpy as np
import pytest
import torch
from ogb.utils import smiles2graph
from rdkit import Chem, RDLogger
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data
from torch_geometric.utils import from_smiles

import graphcam

RDLogger.DisableLog("rdApp.*")
KEYS = ("x", "edge_index", "edge_attr")
SETS = ["BBBP", "bace", "ESOL", "tox21", "HIV", "benzene", "logic7", "logic8", "logic10"]

HARD = {
    "hydrogens": r"[H]O[H] [H][H] [2H]C [H-].[Na+] c1ccn([H])c1 [H:1]C *[H] [H]/N=C(/C)N "
    r"[H]/C(F)=C(\[H])Cl C[C@]([H])(N)O [H][C@](C)(N)O [H][P@TB1](F)(Cl)(Br)I",
    "clean-up": "CN(=O)=O CN=N#N O=Cl(=O)(=O)O CN(C)(C)[Fe] N->[Pt](Cl)(Cl)<-N C=P(=O)O",
    "aromaticity": "C1=CC=CC=CC=C1 O=C1C=CC(=O)C=C1 O=c1cc[nH]cc1 C1=CC2=CC=CC=CC2=C1 "
    "[CH-]1C=CC=C1 c1cc[se]c1 C1=CC=C2C(=C1)C1=CC=CC=C21 C12C3C4C1C5C2C3C45",
    "radicals": "[CH3] [O][O] [Cu+2] [Fe] [C] [Cl] FS(F)(F)(F)(F)F",
    "centres": "C[C@H](C)O C[C@H]1CC[C@@H](O)CC1 C[C@H]1CCCCC1 C[S@](=O)CC C[P@](CC)c1ccccc1 "
    "C[N@](CC)CCC C[N@]1C[C@H]1C C1C[N@]2CC[C@H]1CC2=O C[C@H](O)[C@H](O)[C@@H](C)O "
    "C[C@H](O)[C@H](O)[C@H](C)O [13CH3][C@H](C)O CC=[C@]=CC",
    "double bonds": r"C/C=C(/C)C C/C(O)=C(/N)F C1CC/C=C/CCC1 C1C/C=C\CC1 C/C=C/C(/C=C\C)=C/F "
    r"C/C=N/O C/C(/F)=C/C C/C(P(=O)(O)O)=C(/S)Cl F/C=C1/CC[C@H](C)CC1",
}


def reference(smiles, featurizer):
    if featurizer == "pyg":
        return [from_smiles(smiles)[key].tolist() for key in KEYS]
    graph = smiles2graph(smiles)
    return [graph[key].tolist() for key in ("node_feat", "edge_index", "edge_feat")]


def spellings(smiles):
    """As it is, from a random atom, in Kekulé form, and with all its hydrogens."""
    molecule = Chem.MolFromSmiles(smiles)
    shuffled = Chem.MolToRandomSmilesVect(molecule, 1, randomSeed=1)[0]
    whole = Chem.MolToSmiles(Chem.AddHs(molecule))
    # RDKit turns E into Z where the mark of an [H] passes to a ring closure.
    if Chem.CanonSmiles(whole) != Chem.MolToSmiles(molecule):
        whole = smiles
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    return [smiles, shuffled, Chem.MolToSmiles(molecule, kekuleSmiles=True), whole]


def differing(strings):
    def differs(smiles, featurizer):
        ours = graphcam.from_smiles(smiles, featurizer)
        return [ours[key].tolist() for key in KEYS] != reference(smiles, featurizer)

    written = [each for smiles in strings for each in spellings(smiles)]
    accepted = filter(Chem.MolFromSmiles, written)
    return [smiles for smiles in accepted if differs(smiles, "ogb") or differs(smiles, "pyg")]


def column(path):
    with open(path) as file:
        return [row["smiles"].strip() for row in csv.DictReader(file)]


@pytest.mark.parametrize("kind", HARD)
def test_hard_cases_have_rdkit_s_features(kind):
    assert differing(HARD[kind].split()) == []


def test_a_hydrogen_beside_a_ring_closure_keeps_its_side():
    ours = graphcam.from_smiles("[H]/C1=C(/[H])CCCCCC1")["edge_attr"][:, 1].max()
    assert ours == smiles2graph("C1CC/C=C/CCC1")["edge_feat"][:, 1].max() == 2


def test_what_pyg_has_no_number_for_is_refused_as_there():
    for featurize in (from_smiles, lambda smiles: graphcam.from_smiles(smiles, "pyg")):
        with pytest.raises(ValueError, match="not in list|no number for the hybridisation"):
            featurize("N[Pt@SP1](F)(Cl)Br")


@pytest.mark.parametrize("name", SETS)
def test_a_sample_of_each_public_set_has_them(molecules, name):
    sample = random.Random(0).sample(column(molecules / f"{name}.csv"), 250)
    assert differing(filter(Chem.MolFromSmiles, sample)) == []


@pytest.fixture(scope="module")
def aromatic(root):
    return graphcam.load(root / "tests/golden/molecules/aromatic.gcam")


def test_it_refuses_the_rows_that_rdkit_does(molecules, aromatic):
    strings = column(molecules / "BBBP.csv") + column(molecules / "tox21.csv")
    refused = [smiles for smiles in strings if aromatic.fault(smiles)]
    assert refused == [smiles for smiles in strings if not Chem.MolFromSmiles(smiles)] != []


def test_smarts_mark_the_atoms_that_rdkit_matches(molecules, program, tmp_path):
    patterns = ["c1ccccc1", "[FX1]", "[CX3]=O", "[R0;D2,D1][R0;D2][R0;D2,D1]", "[NX3;H2]"]
    patterns += ["[OD2](C)C", "[$([NX3+](=O)[O-])]", "[r5;!#6]@*", "[R2]", "[#7;v4]", "[!H0;a]"]
    options = [f"--smarts=p{index}={pattern}" for index, pattern in enumerate(patterns)]
    command = [program, "convert", molecules / "BBBP.csv", "--out", tmp_path / "out.jsonl"]
    subprocess.run([*command, *options], check=True, capture_output=True)
    queries = [Chem.MolFromSmarts(pattern) for pattern in patterns]
    for graph in map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()):
        molecule = Chem.MolFromSmiles(graph["graph"]["smiles"])
        for index, query in enumerate(queries):
            theirs = {atom for match in molecule.GetSubstructMatches(query) for atom in match}
            ours = {node["id"] for node in graph["nodes"] if node[f"p{index}"]}
            assert ours == theirs, (graph["graph"]["smiles"], patterns[index])


def test_strings_give_the_bits_of_the_command_line(root, aromatic):
    with open(root / "tests/golden/molecules/scores.csv") as file:
        strings, scores = zip(
            *((row["smiles"], row["score"]) for row in csv.DictReader(file)), strict=True
        )
    for given in (strings, np.array(strings), iter(strings)):
        assert aromatic.predict(given)[:, 1].tolist() == np.float32(scores).tolist()
    result = pickle.loads(pickle.dumps(aromatic.explain(strings)[3]))
    assert result.cam.tolist() == aromatic.explain(strings[3]).cam.tolist()
    assert "atom 13 (C)" in result.svg()


def test_what_is_wrong_with_a_string_is_said(root, aromatic):
    with pytest.raises(ValueError, match='molecule 1: "C1C": ring 1'):
        aromatic.predict(["CC", "C1C"])
    with pytest.raises(TypeError, match="molecule 1: expected a SMILES string, and got nan"):
        aromatic.predict(["CC", float("nan")])
    with pytest.warns(RuntimeWarning, match="never saw the element Ca"):
        aromatic.predict("[Ca+2]")
    with pytest.raises(TypeError, match="stores no featurizer"):
        graphcam.load(root / "models/mutag-gin3.gcam").predict("CCO")


class Network(nn.Module):
    def __init__(self, reads_bonds):
        super().__init__()
        self.atoms = nn.ModuleList(nn.Embedding(119, 8) for _ in range(9))
        self.bonds = nn.ModuleList(nn.Embedding(22, 8) for _ in range(3 * reads_bonds))
        self.conv = (gnn.GINEConv if reads_bonds else gnn.GINConv)(gnn.MLP([8, 8, 8]))
        self.head = nn.Linear(8, 2)

    def forward(self, data):
        x = sum(table(data.x[:, i]) for i, table in enumerate(self.atoms))
        bonds = [table(data.edge_attr[:, i]) for i, table in enumerate(self.bonds)]
        x = self.conv(x, data.edge_index, *[sum(bonds)] * bool(bonds))
        return self.head(gnn.global_mean_pool(x, data.batch))


@pytest.mark.parametrize(("featurizer", "reads_bonds"), [("ogb", True), ("pyg", False)])
def test_a_converted_model_takes_strings(featurizer, reads_bonds, program, tmp_path):
    strings = [*HARD["centres"].split(), *HARD["double bonds"].split(), "O"]
    lists = (reference(smiles, featurizer) for smiles in strings)
    graphs = [Data(*(torch.tensor(rows, dtype=torch.long) for rows in each)) for each in lists]
    graphs[-1].edge_attr = graphs[-1].edge_attr.view(0, 3)
    module = Network(reads_bonds).eval()
    model = graphcam.from_torch(module, strings if reads_bonds else graphs, featurizer=featurizer)
    found = model.predict(strings)
    assert model.featurizer == featurizer
    assert found == pytest.approx(module(Batch.from_data_list(graphs)).detach().numpy(), abs=1e-5)
    assert found.tolist() == model.predict(graphs).tolist()
    model.save(tmp_path / "model.gcam")
    line = subprocess.check_output(
        [program, "predict", tmp_path / "model.gcam", strings[1], "--json"]
    )
    assert np.float32(json.loads(line)["outputs"]).tolist() == found[1].tolist()


def test_the_wrong_featurizer_is_noticed():
    graphs = [from_smiles(smiles) for smiles in ("CCO", "c1ccccc1")]
    with pytest.raises(ValueError, match="example 0 has the features of pyg"):
        graphcam.from_torch(Network(True), graphs, featurizer="ogb")
    nameless = [Data(graph.x, graph.edge_index, graph.edge_attr) for graph in graphs]
    with pytest.warns(RuntimeWarning, match="carbon to pyg"):
        graphcam.from_torch(Network(True), nameless, featurizer="ogb")
    with pytest.raises(ValueError, match="no featurizer; choose ogb or pyg"):
        graphcam.from_torch(Network(True), graphs, featurizer="deepchem")
