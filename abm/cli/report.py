"""Write one self-contained HTML report of a batch's results."""

import argparse
from pathlib import Path

from abm.cli import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that 'abm batch' wrote")
    parser.add_argument("--out", type=Path, metavar="FILE.html", help="where to write it, instead of DIR/report.html")
    parser.add_argument(
        "--export",
        type=Path,
        metavar="DIR",
        help="also save the figures as PDF, and the tables as CSV, Markdown and LaTeX, in a new folder",
    )


def main(options: argparse.Namespace) -> None:
    from abm.experiments.report import write_report
    from abm.experiments.storage import load

    path = options.out or options.folder / "report.html"
    write_report(load(options.folder), path, options.export)
    print(one_line(f"Wrote {path}"))
