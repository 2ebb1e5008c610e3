"""The manual's commands work, its links lead somewhere, and its tables are those of the code."""

import re
from pathlib import Path

import pytest

from tools import tables

ROOT = Path(__file__).parent.parent
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("golden/**/README.md")), *MANUAL]


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "page",
    [
        "tutorial/checking",
        "tutorial/findings",
        "how-to/pytest",
        "how-to/same-bytes",
        "reference/protobuf",
        "reference/suites",
        "reference/api",
    ],
)
def test_the_commands_of_a_page(manual, page):
    assert manual(f"docs/{page}.md")


@pytest.mark.toolchains
def test_the_commands_of_the_readme(manual):
    assert manual("README.md")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_of_a_page(page):
    prose = re.sub(r"(`+).*?\1", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {index.parent / file for file in re.findall(r"\]\(([^)#]+)", index.read_text(encoding="utf-8"))}
    assert listed == set(MANUAL) - {index}


@pytest.mark.parametrize("page", MANUAL, ids=name)
def test_the_tables_of_a_page_are_up_to_date(page):
    assert page.read_text(encoding="utf-8") == tables.refreshed(page), "run `nox -s tables`"


def test_each_table_is_on_one_page():
    text = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    assert sorted(re.findall(r"<!-- table: (.*) -->", text)) == sorted(tables.tables())


def test_the_example_of_a_check_is_the_real_one():
    page = (ROOT / "docs/how-to/add-a-check.md").read_text(encoding="utf-8")
    example = page.partition("```python\n")[2].partition("```")[0]
    assert example
    assert example in (ROOT / "conformance/formats/protobuf/checks/size.py").read_text(encoding="utf-8")
