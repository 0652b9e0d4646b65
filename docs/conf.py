"""Sphinx's settings for `make docs`. The source folder is the checkout, so a link means the same here and on disk."""

import re
import shutil
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A page of docs/ that is not named here is listed at the end of the guides.
NAVIGATION = {
    "Tutorials": ["tutorials/*"],
    "Guides": ["app", "input", "layouts", "forecast", "comparing", "tuning", "events", "batch", "analysis", "explain"],
    "Your own code": ["extending", "stages"],
    "Protocols": ["protocols/README", "protocols/*"],
    "Findings": ["rankings", "people", "truth", "networks", "replication", "learning", "performance"],
    "Reference": ["glossary", "model", "measures", "failures", "settings", "api", "architecture", "../CHANGELOG"],
}
PARAMETER = re.compile(r"^([a-z_]+(?:, [a-z_]+)*): ", re.MULTILINE)

project = html_title = "consensus-abm"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
exclude_patterns = [".*", "build", "results"]
myst_heading_anchors = 4
smartquotes = False
default_role = "literal"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"
html_theme = "furo"
html_show_copyright = html_copy_source = False


def add_navigation(app, name, source):
    """Added while building, so that the README stays plain Markdown."""
    if name != root_doc:
        return
    docs = ROOT / "docs"
    sections = {
        caption: [page for pattern in patterns for page in sorted(docs.glob(f"{pattern}.*")) if is_page(page)]
        for caption, patterns in NAVIGATION.items()
    }
    listed = {page for pages in sections.values() for page in pages}
    sections["Guides"] += [page for page in sorted(docs.rglob("*")) if is_page(page) and page not in listed]
    for caption, pages in sections.items():
        names = dict.fromkeys(page.resolve().relative_to(ROOT).with_suffix("").as_posix() for page in pages)
        source[0] += "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", "", *names, "```", ""])


def is_page(path):
    return path.suffix in (".md", ".rst")


def mark_up_docstring(app, what, name, value, options, lines):
    """Docstrings are plain text: a line "name: meaning" per parameter, and an example that is indented or has >>>."""
    paragraphs = "\n".join(lines).split("\n\n")
    for place, text in enumerate(paragraphs[1:], 1):
        if PARAMETER.match(text):
            paragraphs[place] = PARAMETER.sub(r"- **\1**: ", textwrap.indent(text, "  ", is_not_parameter))
        elif text.startswith("    ") and not paragraphs[place - 1].startswith(("    ", "::")):
            paragraphs[place] = f"::\n\n{text}"
    lines[:] = "\n\n".join(paragraphs).split("\n")


def is_not_parameter(line):
    return not PARAMETER.match(line)


def hide_pydantic(app, what, name, value, skip, options):
    return True if name in ("model_config", "model_post_init") else None


def open_at_readme(app, error):
    if not error and app.builder.name == "html":
        shutil.copyfile(app.outdir / "README.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", add_navigation)
    app.connect("autodoc-process-docstring", mark_up_docstring)
    app.connect("autodoc-skip-member", hide_pydantic)
    app.connect("build-finished", open_at_readme)
