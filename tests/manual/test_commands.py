"""The pages' commands work with the `graphcam` that is first on the PATH."""

import os
import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache

import pytest
from pages import PAGES, name, prose, steps
from reader import Failure, follow
from skipped import SKIPPED, Skip, is_skipped

FOLLOWED = [page for page in PAGES if not all(map(is_skipped, steps(page)))]
CALL = re.compile(r"(?:^|[;&|(]|\b(?:do|uvx|srun) [^;&|]*?)\s*\bgraphcam ([^;&|()#]+)")


@pytest.fixture(scope="session")
def runs(request: pytest.FixtureRequest) -> Iterator[dict[str, Future[int]]]:
    """Follows the chosen pages side by side, since most commands use one core."""
    items = [item for item in request.session.items if "runs" in getattr(item, "fixturenames", [])]
    gradients, python = (not request.config.getoption(f"no_{x}") for x in ("gradients", "python"))
    pages = [str(it.callspec.params["page"]) for it in items if isinstance(it, pytest.Function)]
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        yield {page: pool.submit(follow, page, gradients, python) for page in pages}
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("page", FOLLOWED, ids=name)
def test_the_steps_work(page: str, runs: dict[str, Future[int]]) -> None:
    if isinstance(error := runs[page].exception(), Failure):
        pytest.fail(str(error), pytrace=False)
    assert runs[page].result() > 0


@cache
def flags_of(command: str) -> set[str]:
    words = ["graphcam", *command.split(), "--help"]
    shown = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
    assert shown.returncode == 0, f"graphcam has no command {command}"
    return set(re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", shown.stdout, re.MULTILINE))


def calls_not_run(page: str) -> list[str]:
    """What follows `graphcam` in the skipped commands, and in the code within sentences."""
    skipped = [step.text for step in steps(page) if step.language == "sh" and is_skipped(step)]
    texts = skipped + re.findall(r"`([^`]+)`", prose(page))
    return [call for text in texts for call in CALL.findall(text.replace("\\\n", " "))]


@pytest.mark.parametrize("page", [page for page in PAGES if calls_not_run(page)], ids=name)
def test_what_is_not_run_has_commands_and_flags_that_exist(page: str) -> None:
    for call in calls_not_run(page):
        command = "" if call.startswith("-") else call.split()[0]
        flags = set(re.findall(r"(?<![^\s[])--[\w-]+", call))
        assert flags <= flags_of(command), f"graphcam {call}"


@pytest.mark.parametrize("skip", SKIPPED, ids=range(len(SKIPPED)))
def test_each_skip_is_still_needed(skip: Skip) -> None:
    assert any(skip.covers(step) for page in PAGES for step in steps(page))
