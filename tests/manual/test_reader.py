"""The reader notices a page that is wrong, also where a shell would go on."""

from pathlib import Path

import pytest
from pages import Code, commands
from reader import Failure, Reader


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("false && true", "status 1"),
        ("false | cat", "status 1"),
        ("for word in false true; do $word; done", "status 1"),
        ("try() {\n    $1\n    true\n}\ntry true\ntry false", "page.md:6: try false"),
        (
            "cd models\nn=ba2grid-gesn\ntest -f $n.gcam\ntest -d \\\n    models",
            "page.md:4: test -d",
        ),
        ("true --out model", "model is missing"),
        ("true    # then open a/report.html", "report.html is missing"),
        ("true > folds.csv", "folds.csv is missing"),
        ("echo old > why.svg\ntrue --svg why.svg", "why.svg is missing"),
    ],
)
def test_it_fails(block: str, complaint: str, tmp_path: Path) -> None:
    reader = Reader("page.md", tmp_path / "home", tmp_path, gradients=True)
    with pytest.raises(Failure, match=complaint):
        for step in commands(Code("page.md", 1, "sh", block)):
            reader.take(step)
