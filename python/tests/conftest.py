import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program():
    """The command line, which `cargo xtask test` has built."""
    return ROOT / "target/debug/graphcam"


@pytest.fixture(scope="session")
def zoo():
    return public("zoo")


@pytest.fixture(scope="session")
def molecules():
    return public("data/molecules")


def public(name):
    folder = Path(os.environ.get("GRAPHCAM_DATA", "")) / name
    if "GRAPHCAM_DATA" not in os.environ or not folder.is_dir():
        pytest.skip(f"GRAPHCAM_DATA names no folder with {name}")
    return folder
