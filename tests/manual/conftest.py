import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--no-gradients",
        action="store_true",
        help="graphcam lacks libtorch: `train` must refuse, and is run again with `--arch gesn`",
    )
    parser.addoption("--no-python", action="store_true", help="leave out the blocks of Python")
