"""The documentation's examples run, and its links and reference are current."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import abm
from abm.cli.reference import entries
from abm.protocols import BASELINES, PAPERS

from helpers import REGISTRIES, ours

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIALS = [page for page in PAGES if page.parent.name == "tutorials"]
RELEASED = ROOT / "tests/released/0.1.0/examples.md"
RATING_WITH_A_TRUTH = abm.Scenario(protocol="average", population={"task": "rate", "distribution": "truth"})


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def tutorials(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "analysis")
    return import_module("tutorials")


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.name)
def test_a_tutorial_can_be_followed_and_makes_the_files_that_it_names(tutorials, page, tmp_path):
    tutorials.follow(page, tmp_path)
    named = re.findall(r'[`"]([\w/-]+\.(?:csv|tex|html|png))[`"]', page.read_text("utf-8"))
    assert named
    assert [name for name in named if not any(tmp_path.rglob(name))] in ([], ["replicats.csv"])


def test_the_notebook_is_made_from_its_page(tutorials):
    cells = [json.loads(text)["cells"] for text in (tutorials.NOTEBOOK.read_text("utf-8"), tutorials.notebook())]
    assert cells[0] == cells[1], "run python analysis/tutorials.py"
    code = ["".join(cell["source"]) + "\n" for cell in cells[0] if cell["cell_type"] == "code"]
    assert code == blocks(tutorials.NOTEBOOK.with_suffix(".md"), "python")


@pytest.mark.parametrize(
    "page",
    [page for page in (*PAGES, RELEASED) if blocks(page, "python") and page not in TUTORIALS],
    ids=lambda page: page.name,
)
def test_python_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    environment = os.environ | {"MPLBACKEND": "Agg"}
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", ["model.md", "settings.md", "stages.md", "events.md"])
def test_scenario_examples_run(name):
    for block in blocks(ROOT / "docs" / name, "toml"):
        assert abm.run(abm.Scenario(**tomllib.loads(block))).runs.rounds[0] > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_tables_are_filled(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]+)#?([^)]*)\)", text):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    assert not re.search(r"<!-- table:\S+ -->\s*<!-- /table -->", text)


def test_the_readme_leads_to_every_page():
    text = "".join((ROOT / name).read_text("utf-8") for name in ("README.md", "docs/protocols/README.md"))
    assert [page.name for page in PAGES if f"{page.name})" not in text] == []


def test_the_settings_page_has_every_key(monkeypatch):
    for registry in REGISTRIES:
        for name in registry.keys() - ours(registry):
            monkeypatch.delitem(registry, name)
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    keys = [entry.key for entry in entries(brief=True)]
    assert [
        key for key in keys if f"`{key}`" not in page and f"| `{key.removeprefix('PROTOCOL.')}` |" not in page
    ] == []


def test_every_column_is_defined():
    for name, table in abm.run(RATING_WITH_A_TRUTH).tables.items():
        names = ["layouts"] if name == "items" else ["measures", "truth", "networks"]
        page = "".join((ROOT / f"docs/{one}.md").read_text("utf-8") for one in names)
        assert [column for column in table if f"`{column}`" not in page] == []


@pytest.mark.parametrize("name", [*PAPERS, *BASELINES, "adaptive"])
def test_protocol_pages_have_one_shape(name):
    sections = re.findall(r"^## (.*)", (ROOT / f"docs/protocols/{name}.md").read_text("utf-8"), re.MULTILINE)
    assert sections == ["Steps", "Parameters", "Our readings", "What reproduces", "What does not"]


def test_examples_in_docstrings_run():
    # In a process of its own, and under another module's name, since the examples register stages.
    script = """
import doctest, importlib, pathlib, sys, abm
root = pathlib.Path(abm.__file__).parent.parent
paths = [path for path in root.glob("abm/**/*.py") if ">>> " in path.read_text("utf-8")]
names = [".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__") for path in paths]
results = [doctest.testmod(importlib.import_module(name), extraglobs={"__name__": "example"}) for name in names]
sys.exit(sum(result.failed for result in results) or sum(result.attempted for result in results) < 20)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_subpackage_that_the_docs_name_needs_no_import_of_its_own():
    script = "import abm; abm.readers.read_answers, abm.meeting.Meeting; assert not hasattr(abm, 'nothing')"
    subprocess.run([sys.executable, "-c", script], check=True)
