"""The pages are short, and their links lead somewhere."""

import re
from collections import Counter
from urllib.parse import unquote

import pytest
from pages import PAGES, ROOT, RUN, SHOWN, blocks, name, prose, read

each_page = pytest.mark.parametrize("page", PAGES, ids=name)


def anchors(page: str) -> set[str]:
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    plain = [re.sub(r"\]\(.*?\)|[^\w -]", "", heading.lower()) for heading in headings]
    counts = Counter(heading.replace(" ", "-") for heading in plain)
    return {f"{anchor}-{n}" if n else anchor for anchor in counts for n in range(counts[anchor])}


def resolves(page: str, link: str) -> bool:
    path, _, anchor = unquote(link).partition("#")
    target = (ROOT / page).parent / path if path else ROOT / page
    return target.exists() and (not anchor or anchor in anchors(str(target)))


@each_page
def test_its_links_resolve(page: str) -> None:
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", re.sub(r"`[^`]+`", "", prose(page)))
    assert [link for link in links if not resolves(page, link)] == []


@each_page
def test_it_is_short(page: str) -> None:
    assert len(read(page).splitlines()) <= (125 if page == "README.md" else 200)


@each_page
def test_no_block_escapes_by_its_language(page: str) -> None:
    assert {block.language for block in blocks(page)} <= RUN | SHOWN
