"""What each page supposes that its reader has. All of it is small, and none is public data."""

import csv
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from pages import ROOT


def files(page: str, home: Path) -> Path:
    """Fills the empty folder `home` for `page`, and returns the folder in which it starts."""
    for folder in ("models", "tests/samples"):
        shutil.copytree(ROOT / folder, home / folder)
    for provide in FILES.get(page, []):
        provide(home)
    return home / STARTS.get(page, "")


def copy(source: str, name: str) -> Callable[[Path], object]:
    return lambda home: shutil.copy(ROOT / source, home / name)


def firmware(home: Path) -> None:
    """`target/firmware`, as `cargo xtask build` leaves it."""
    program = Path(shutil.which("graphcam") or "").resolve()
    places = [os.environ.get("GRAPHCAM_FIRMWARE"), *(up / "firmware" for up in program.parents[:3])]
    found = [Path(place).resolve() for place in places if place and Path(place).is_dir()]
    assert found, f"there is no firmware near {program}; set GRAPHCAM_FIRMWARE"
    (home / "target").mkdir()
    (home / "target/firmware").symlink_to(found[0])


def npm_package(home: Path) -> None:
    firmware(home)
    (home / "node_modules").mkdir()
    (home / "node_modules/graphcam").symlink_to(home / "target/firmware/wasm")


def examples(home: Path) -> None:
    """The firmware's examples, without what a developer has built in them."""
    built = shutil.ignore_patterns("target", "build*", "model", "*.csv", "*.gcam", "*.hex")
    shutil.copytree(ROOT / "firmware-examples", home / "firmware-examples", ignore=built)


def sensor_log(folder: Path) -> None:
    """The wearable's `log.csv` and `skeleton.csv`."""
    script = ROOT / "firmware-examples/wearable/make_log.py"
    subprocess.run([sys.executable, script], cwd=folder, check=True)


RINGS = ["c1ccccc1", "c1ccncc1", "c1ccsc1", "c1ccoc1", "C1CCCCC1", "C1CCNCC1", "C1CCOC1", "C1CC1"]
GROUPS = {"C": 1, "F": 1, "O=CC": 1, "OC": 0, "OC(=O)": 0}
MOLECULES = {
    f"{group}{first}{second}": crosses
    for first, second in itertools.combinations(RINGS, 2)
    for group, crosses in GROUPS.items()
}


def molecule_tables(home: Path) -> None:
    """In the shape of MoleculeNet's BBBP, with made-up classes: alcohols and acids do not cross."""
    rows = [(n, f"m{n}", crosses, smiles) for n, (smiles, crosses) in enumerate(MOLECULES.items())]
    tables: dict[str, list[tuple[object, ...]]] = {
        "BBBP.csv": [("num", "name", "p_np", "smiles"), *rows],
        "library.csv": [("smiles",), *((smiles,) for smiles in MOLECULES)],
        "set.csv": [("smiles", "label"), *MOLECULES.items()],
    }
    for name, table in tables.items():
        with (home / name).open("w", newline="") as file:
            csv.writer(file).writerows(table)


def marked_graphs(name: str) -> Callable[[Path], object]:
    """Trees, of which the "toxic" ones have a square that is marked as `gt` and as `nitro`."""

    def graph(seed: int) -> str:
        draw, toxic = random.Random(seed), seed % 2
        edges = [(v, draw.randrange(v)) for v in range(1, 9)]
        edges += [(0, 9), (9, 10), (10, 11), (11, 12), (12, 9)] * toxic
        nodes = [{"id": v, "gt": int(v > 8), "nitro": int(v > 8)} for v in range(9 + 4 * toxic)]
        links = [{"source": u, "target": v} for u, v in edges]
        about = {"label": ["safe", "toxic"][toxic]}
        return json.dumps({"graph": about, "nodes": nodes, "edges": links}) + "\n"

    return lambda home: (home / name).write_text("".join(map(graph, range(30))))


def gin_sets(home: Path) -> None:
    """Paths and rings under the names of three public sets. `home` is the tests' `GRAPHCAM_DATA`."""
    lines = ["24"]
    for nodes, is_ring in itertools.product(range(4, 16), (0, 1)):
        lines.append(f"{nodes} {is_ring}")
        for v in range(nodes):
            ends = [u % nodes for u in (v - 1, v + 1) if is_ring or 0 <= u < nodes]
            lines.append(" ".join(map(str, [v % 2, len(ends), *ends])))
    for name in ("MUTAG", "PTC", "REDDIT-BINARY"):
        (home / "data/gin" / name).mkdir(parents=True)
        (home / "data/gin" / name / f"{name}.txt").write_text("\n".join([*lines, ""]))


def network(home: Path) -> None:
    """A grid with a tail, for the model that tells which nodes are in a grid."""
    edges = [(v, v + 1) for v in range(11) if v not in (2, 5)] + [(v, v + 3) for v in range(6)]
    parts = [f'<node id="{v}"/>' for v in range(12)]
    parts += [f'<edge source="{u}" target="{v}"/>' for u, v in edges]
    text = f'<graphml><graph edgedefault="undirected">{"".join(parts)}</graph></graphml>'
    (home / "network.graphml").write_text(text)


def tu_folder(home: Path) -> None:
    """The oracle's synthetic set, where `TUDataset` keeps MUTAG."""
    raw = home / "data/MUTAG/raw"
    raw.mkdir(parents=True)
    for path in (ROOT / "tests/oracle/TOY").iterdir():
        shutil.copy(path, raw / path.name.replace("TOY", "MUTAG"))


WEARABLE = "firmware-examples/wearable"
GIN = "models/ba2grid-gin3.gcam"
MOLECULE_MODEL = "tests/golden/molecules/aromatic.gcam"

FILES: dict[str, list[Callable[[Path], object]]] = {
    "README.md": [molecule_tables, sensor_log],
    "docs/browser.md": [firmware],
    "docs/c.md": [copy(GIN, "model.gcam")],
    "docs/clusters.md": [molecule_tables, copy(MOLECULE_MODEL, "bbbp.gcam")],
    "docs/counter-examples.md": [marked_graphs("graphs.jsonl")],
    "docs/explanations.md": [copy("models/ba2grid-nodes.gcam", "model.gcam"), network],
    "docs/gin-benchmark.md": [gin_sets, marked_graphs("molecules.jsonl")],
    "docs/microcontrollers.md": [examples],
    "docs/molecules.md": [molecule_tables, copy(MOLECULE_MODEL, "model.gcam")],
    "docs/patterns.md": [molecule_tables, copy(MOLECULE_MODEL, "bbbp.gcam")],
    "docs/pyg.md": [tu_folder],
    "docs/sensors.md": [examples, lambda home: sensor_log(home / WEARABLE)],
    "docs/study.md": [marked_graphs("molecules.jsonl")],
    "docs/updates.md": [examples],
    "runtime/wasm/README.md": [
        npm_package,
        copy("models/mutag-gin3.gcam", "model.gcam"),
        copy(MOLECULE_MODEL, "molecules.gcam"),
    ],
}
STARTS = {"docs/sensors.md": WEARABLE, "docs/updates.md": "firmware-examples/update"}
