"""graphcam on molecules, beside RDKit and PyTorch Geometric. It prints tables."""

import argparse
import base64
import csv
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import molecule_baseline as baseline
import torch
from rdkit import Chem
from torch_geometric.data import Batch, Data
from torch_geometric.utils import from_smiles

SEEDS = range(3)
TARGETS = {
    "BBBP": "p_np",
    "bace": "Class",
    "ESOL": "measured log solubility in mols per litre",
    "tox21": "NR-AR,NR-AR-LBD,NR-AhR,NR-Aromatase,NR-ER,NR-ER-LBD,NR-PPAR-gamma,"
    "SR-ARE,SR-ATAD5,SR-HSE,SR-MMP,SR-p53",
    "HIV": "HIV_active",
}
PATTERNS = {
    "benzene": ["c1ccccc1"],
    "logic7": ["[FX1]", "[CX3]=O"],
    "logic8": ["[R0;D2,D1][R0;D2][R0;D2,D1]", "[CX3]=O"],
    "logic10": ["[NX3;H2]", "[OD2](C)C", "[cX3]1[cX3H][cX3H][cX3H][cX3H][cX3H]1"],
}
ONE_THREAD = {**os.environ, "RAYON_NUM_THREADS": "1"}

Table = Iterator[Sequence[str]]


@dataclass(frozen=True)
class Bench:
    program: Path
    data: Path
    folder: Path

    def run(self, *words: str | Path) -> str:
        command = [self.program, *words]
        return subprocess.run(
            command, env=ONE_THREAD, capture_output=True, text=True, check=True
        ).stdout

    def train(self, name: str, seed: int, *options: str) -> tuple[Path, Any]:
        model = self.folder / f"{name}-{seed}.gcam"
        options = (*options, f"--seed={seed}", f"--out={model}", "--json")
        return model, json.loads(self.run("train", self.data / f"{name}.csv", *options))

    def strings(self, name: str) -> list[str]:
        return [row["smiles"] for row in baseline.accepted_rows(self.data / f"{name}.csv")]


def features(bench: Bench) -> Table:
    yield "Set", "RDKit accepts", "Differ as written", "rewritten at random", "in Kekulé form"
    for name in [*TARGETS, *PATTERNS]:
        strings = bench.strings(name)
        molecules = [Chem.MolFromSmiles(smiles) for smiles in strings]
        shuffled = [Chem.MolToRandomSmilesVect(each, 1, randomSeed=1)[0] for each in molecules]
        for each in molecules:
            Chem.Kekulize(each, clearAromaticFlags=True)
        kekule = [Chem.MolToSmiles(each, kekuleSmiles=True) for each in molecules]
        counts = (str(differing(bench, form)) for form in (strings, shuffled, kekule))
        yield name, str(len(strings)), *counts


def differing(bench: Bench, strings: Sequence[str]) -> int:
    """The molecules for which either featurizer gives something else than its own library does."""
    listed, out, wrong = bench.folder / "molecules.smi", bench.folder / "molecules.jsonl", set()
    listed.write_text("\n".join(strings))
    for featurizer, library in (("ogb", baseline.graph), ("pyg", from_smiles)):
        bench.run("convert", listed, "--featurizer", featurizer, "--out", out)
        with open(out) as file:
            ours = {graph["graph"]["row"]: hash(our_rows(graph)) for graph in map(json.loads, file)}
        for row, smiles in enumerate(strings):
            try:
                theirs = hash(their_rows(library(smiles)))
            except ValueError:
                # PyG has no number for some value, so graphcam must refuse the molecule too.
                theirs = None
            if ours.get(row) != theirs:
                wrong.add(row)
    return len(wrong)


def our_rows(graph: Any) -> tuple[object, ...]:
    bonds = ((edge["source"], edge["target"], *edge["x"]) for edge in graph["edges"])
    return *(tuple(node["x"]) for node in graph["nodes"]), frozenset(bonds)


def their_rows(graph: Data) -> tuple[object, ...]:
    arcs = torch.cat([graph.edge_index.T, graph.edge_attr], 1).tolist()
    return *map(tuple, graph.x.tolist()), frozenset(tuple(arc) for arc in arcs if arc[0] < arc[1])


def speed(bench: Bench) -> Table:
    source, larger = bench.data / "HIV.csv", bench.folder / "HIV-10.csv"
    header, *lines = source.read_text().splitlines(keepends=True)
    larger.write_text(header + "".join(lines) * 10)
    model, _ = bench.train(
        "HIV", 0, "--target=HIV_active", "--layers=3", "--hidden=64", "--epochs=1"
    )
    module = baseline.Gine(1).eval()
    rounds = [(scored_by_peers(module, source), *scored(bench, model, source)) for _ in range(3)]
    theirs, ours, peak = map(statistics.median, zip(*rounds, strict=True))
    yield "From SMILES to a score, on one thread", "Measured"
    yield "RDKit, `smiles2graph` and PyG", f"{len(lines) / theirs:,.0f} molecules a second"
    yield "`graphcam predict`", f"{len(lines) / ours:,.0f} molecules a second: {theirs / ours:.1f}×"
    yield (
        "its peak memory, on HIV.csv and on ten times that",
        f"{peak:.0f} MB and {scored(bench, model, larger)[1]:.0f} MB",
    )


def scored(bench: Bench, model: Path, source: Path) -> tuple[float, float]:
    """The seconds of the whole command, and its peak memory in megabytes."""
    command: list[str | Path] = [
        bench.program,
        "predict",
        model,
        source,
        "--out",
        bench.folder / "scores.csv",
    ]
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(
        command, env=ONE_THREAD, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        # Its rusage would start from this process's own peak.
        while child.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.005)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - began, peak * 1024 / 1e6


def scored_by_peers(module: baseline.Gine, source: Path) -> float:
    """The seconds, in batches of 256, without starting Python or writing the scores."""
    began = time.perf_counter()
    with open(source) as file, torch.inference_mode():
        strings = [row["smiles"] for row in csv.DictReader(file)]
        for start in range(0, len(strings), 256):
            graphs = []
            for smiles in strings[start : start + 256]:
                try:
                    graphs.append(baseline.graph(smiles))
                except AttributeError:
                    continue  # RDKit has refused it.
            module(Batch.from_data_list(graphs)).sigmoid()
    return time.perf_counter() - began


def summary(figures: Sequence[float]) -> str:
    return f"{statistics.mean(figures):.3f} ({min(figures):.3f} to {max(figures):.3f})"


def accuracy(bench: Bench) -> Table:
    yield "Set", "Split", "Test", "graphcam", "PyG's GINE"
    for name, target in TARGETS.items():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            fits = [pool.submit(bench.train, name, seed, f"--target={target}") for seed in SEEDS]
        models, reports = zip(*(fit.result() for fit in fits), strict=True)
        parts = baseline.scaffold_split(bench.strings(name))
        if held_out(models[0]) != parts[2]:
            raise SystemExit(f"{name}: the test molecules are not those of DeepChem's split")
        key, figure = ("test_rmse", "RMSE") if name == "ESOL" else ("test_auroc", "ROC-AUC")
        ours = summary([report[key] for report in reports])
        theirs = summary(peer_aurocs(bench, name)) if name in ("tox21", "HIV") else "not run"
        yield name, "/".join(str(len(part)) for part in parts), figure, ours, theirs


def held_out(model: Path) -> list[int]:
    """The test graphs that the model's provenance lists."""
    (text,) = re.findall(rb'"test":"([^"]*)"', model.read_bytes())
    bits = base64.b64decode(text + b"==")
    return [index for index in range(8 * len(bits)) if bits[index // 8] >> index % 8 & 1]


def peer_aurocs(bench: Bench, name: str) -> list[float]:
    """They take most of the time, and no change to graphcam moves them, so they are kept."""
    kept = bench.folder / f"pyg-{name}.json"
    if not kept.exists():
        found = baseline.test_aurocs(bench.data / f"{name}.csv", TARGETS[name].split(","), SEEDS)
        kept.write_text(json.dumps(found))
    return list(json.loads(kept.read_text()))


def attribution(bench: Bench) -> Table:
    def fit(name: str, seed: int) -> Any:
        model, _ = bench.train(name, seed, "--split=column:split")
        options = [f"--smarts=group {index}={text}" for index, text in enumerate(PATTERNS[name])]
        return json.loads(bench.run("eval", model, bench.data / f"{name}.csv", *options, "--json"))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        fits = {name: [pool.submit(fit, name, seed) for seed in SEEDS] for name in PATTERNS}
    yield "Set", "Test ROC-AUC", "Attribution"
    for name, futures in fits.items():
        reports = [future.result() for future in futures]
        scores = [report["attribution"]["mean"] for report in reports]
        yield name, summary([report["auroc"] for report in reports]), summary(scores)


def main() -> None:
    tables = {table.__name__: table for table in (features, speed, accuracy, attribution)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    for name in ("--program", "--data", "--folder"):
        parser.add_argument(name, type=Path, required=True)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name in options.tables:
        header, *rows = tables[name](Bench(options.program, options.data, options.folder))
        lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
        print(*lines, sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
