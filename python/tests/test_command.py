"""The command line that the wheel carries."""

import os
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "graphcam"]


def run(*words, program=COMMAND):
    return subprocess.run([*program, *words], capture_output=True, check=False)


@pytest.mark.parametrize(
    "words",
    [
        ["explain", "models/ba2grid-gin3.gcam", "ba2grid", "--graph", "1", "--json"],
        ["explain", "no such model", "ba2grid"],
        ["inspect", os.fsdecode(b"caf\xe9.csv")],
        ["explain", "--no-such-flag"],
        ["--help"],
    ],
)
def test_it_answers_as_the_program_does(words, program, root, monkeypatch):
    monkeypatch.chdir(root)
    found, expected = run(*words), run(*words, program=[program])
    assert found.stdout or found.stderr
    assert (found.returncode, found.stdout, found.stderr) == (
        expected.returncode,
        expected.stdout,
        expected.stderr,
    )


def test_it_brings_the_explorer_and_the_c_libraries(root, tmp_path):
    model = root / "models/ba2grid-gin3.gcam"
    page = ["--data", "ba2grid", "--out", tmp_path / "page.html"]
    assert run("explore", model, *page).returncode == 0
    assert run("embed", model, "--format", "cmake", "--out", tmp_path / "model").returncode == 0
    assert list(tmp_path.glob("model/**/*.a"))


def test_train_says_how_to_get_gradient_training(tmp_path):
    done = run("train", "ba2grid", "--out", tmp_path / "model.gcam")
    assert done.returncode == 2
    assert b"full archive" in done.stderr and b"--arch gesn" in done.stderr


def test_ctrl_c_ends_a_command_that_waits(tmp_path):
    os.mkfifo(pipe := tmp_path / "graphs.csv")
    # As in a terminal, even if the tests run where the signal is ignored.
    command = ["env", "--default-signal=INT", *COMMAND, "inspect", pipe]
    # Opening the pipe returns once the command has opened it too.
    with subprocess.Popen(command) as process, pipe.open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
