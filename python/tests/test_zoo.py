"""The shared zoo of models as people write them."""

import importlib
import subprocess
import sys

from judge import assert_agrees, seeded

import graphcam


def test_the_zoo_passes_its_own_check(zoo, program):
    targets = ["--emulate", "cortex-m4", "--emulate", "wasm"]
    command = [sys.executable, zoo / "check", "--cam", *targets, "--program", program]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "23 passed" in done.stdout, done.stdout + done.stderr


def test_cam_is_autograds_behind_every_kind_of_pooling(zoo, monkeypatch):
    monkeypatch.syspath_prepend(zoo)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    inputs, models = map(importlib.import_module, ("inputs", "models"))
    explained = []
    for name, (make, kind) in models.MODELS.items():
        model = graphcam.from_torch(module := seeded(make), inputs.ordinary(kind))
        if not model.node_level:
            assert_agrees(module, model, inputs.odd(kind), cam=True)
            explained.append(name)
    assert len(explained) == 18
    assert {"AttentionPool", "AttentiveFp", "Interaction", "MoleculeVirtualNode"} < set(explained)
