"""A batch's figures and tables as one HTML file that needs nothing else."""

import json
import warnings
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader
from matplotlib import rc_context
from matplotlib.figure import Figure

from abm.common.errors import InputError, SettingsWarning
from abm.common.writing import check_new_folder, filling, replacing, writing
from abm.experiments import opening, tables
from abm.experiments.conditions import finished
from abm.experiments.scoreboard import varied
from abm.experiments.sections import Section, grouping, sampled_keys, sections
from abm.experiments.storage import BatchResults
from abm.results import summary

# A file that starts like this is an earlier report, and may be replaced.
SIGNATURE = "<!doctype html>\n<!-- consensus-abm report -->"
MOST_RUNS = 2_000_000
NO_FONT = (
    "some characters show as boxes in the PDF figures, since Matplotlib knows no font for them; "
    "install one, such as Noto Sans CJK, and delete Matplotlib's cache folder"
)


def write_report(results: BatchResults, path: str | Path, export: str | Path | None = None) -> None:
    """Write the report. `export` is a new folder for each figure as PDF and each table as CSV, Markdown and LaTeX."""
    path = Path(path)
    with writing(path.parent):
        if path.exists() and not (path.is_file() and _is_report(path)):
            raise InputError(f"{path} exists and is not an earlier report; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
    if export is not None:
        check_new_folder(Path(export))
    runs = results.table("runs", MOST_RUNS)
    keys = grouping(runs, sampled_keys(results))
    sentences, first = opening.answers(results, finished(runs))
    others = list(sections(results, finished(runs), keys))
    study, as_json = dict(results.manifest["study"]), partial(json.dumps, indent=2, ensure_ascii=False)
    environment = Environment(loader=PackageLoader("abm.experiments", ""), autoescape=True)
    environment.filters |= {"svg": _svg, "text": tables.as_text}
    page = environment.get_template("report.html").render(
        manifest=results.manifest,
        defaults=as_json(study.pop("defaults")) if "defaults" in study else "",
        study=as_json(study),
        # A report is for sharing, so it names the files without their folders.
        files=[(Path(name).name, digest) for name, digest in results.manifest.get("files", {}).items()],
        analyzed=len(runs),
        notes=list(_notes(results, runs, keys)),
        sentences=sentences,
        first=first,
        sections=others,
    )
    with replacing(path) as file:
        file.write(f"{SIGNATURE}\n{page}".encode())
    if export is not None:
        _export([*first, *others], Path(export))


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE.encode()


def _notes(results: BatchResults, runs: pd.DataFrame, keys: list[str]) -> Iterator[str]:
    failures = results.failures()
    if len(runs) < results.manifest["runs"]:
        cause = "the batch is unfinished, or has more runs than a report reads"
        yield f"This report covers the first {len(runs):,} of {results.manifest['runs']:,} runs: {cause}."
    if failures.count:
        yield f"{failures.count:,} runs raised an error and are left out, first in {failures.first}"
    if "cap_note" in results.manifest:
        yield results.manifest["cap_note"]
    runs = finished(runs)
    if runs["protocol"].nunique() > 1:
        if not opening.by_common_rule(results):
            yield 'Each protocol stops by its own rule, so their rounds are not comparable. Set stop = "common".'
        if runs["max_rounds"].nunique() > 1 and "max_rounds" not in varied(runs):
            yield "The runs have different caps on rounds, so their success rates are not comparable. Set max_rounds."
    if pooled := [key for key in varied(runs) if key not in keys]:
        yield f"Unless a section names them, its results are averaged over {', '.join(pooled)}."
    notes = (note.removeprefix("Note: ") for note in summary.notes(runs))
    yield from (note[0].upper() + note[1:] for note in notes)


def _svg(figure: Figure) -> str:
    """Its text stays text, so the reader's browser draws Chinese even if this machine has no font for it."""
    image = BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"


def _export(sections: list[Section], folder: Path) -> None:
    # Journals ask for TrueType rather than Type 3 fonts.
    with filling(folder) as draft, rc_context({"pdf.fonttype": 42}), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        for section in sections:
            if section.figure is not None:
                section.figure.savefig(draft / f"{section.name}.pdf")
            if section.table is not None:
                for suffix, write in (("csv", tables.to_csv), ("md", tables.to_markdown), ("tex", tables.to_latex)):
                    (draft / f"{section.name}.{suffix}").write_text(write(section.table), "utf-8")
    if any("Glyph" in str(one.message) for one in caught):
        warnings.warn(NO_FONT, SettingsWarning, stacklevel=3)
