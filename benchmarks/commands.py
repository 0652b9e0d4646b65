"""Whole commands, start-up included: the best of three."""

import subprocess
import sys
import tempfile

from timing import ROOT, best_time, duration, show

ABM = [sys.executable, "-m", "abm"]
PANEL = "scenarios/data/delphi.csv"
REALISTIC = ["--set", "behaviors=realistic", "--set", "max_rounds=4"]


def seconds(*command, repeats=3):
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True, cwd=ROOT), repeats)


def main():
    rows = {
        "`python -c 'import mesa'`": seconds(sys.executable, "-c", "import mesa"),
        "`abm --help`": seconds(*ABM, "--help"),
        "`abm run`": seconds(*ABM, "run"),
        "`abm run --protocol hflts`": seconds(*ABM, "run", "--protocol", "hflts"),
        "`abm run scenarios/baseline/cmhp.toml --runs 2000`": seconds(
            *ABM, "run", "scenarios/baseline/cmhp.toml", "--runs", "2000"
        ),
        "`plain_mesa.py cmhp --runs 2000`": seconds(
            sys.executable, "benchmarks/plain_mesa.py", "cmhp", "--runs", "2000"
        ),
        "`abm compare --no-tune`": seconds(*ABM, "compare", "--no-tune"),
        "`abm compare`, with tuning": seconds(*ABM, "compare", repeats=1),
        "The same with `realistic` members and four rounds": seconds(*ABM, "compare", *REALISTIC, repeats=1),
        "The same with no `max_rounds`, and so a cap of 100": seconds(*ABM, "compare", *REALISTIC[:2], repeats=1),
        "`abm preview` of a small panel": seconds(*ABM, "preview", "--preferences", PANEL),
        "`abm fit` of that panel": seconds(*ABM, "fit", PANEL, repeats=1),
        "`abm forecast` of that panel": seconds(*ABM, "forecast", PANEL, repeats=1),
    }
    with tempfile.TemporaryDirectory() as folder:
        rows["`abm explain`"] = seconds(*ABM, "explain", "--html", f"{folder}/run.html")
    with tempfile.TemporaryDirectory() as folder:
        study = ["scenarios/baseline/cmhp.toml", "--replicates", "10000", "--out", folder]
        subprocess.run([*ABM, "batch", *study], check=True, capture_output=True, cwd=ROOT)
        rows["`abm report` of 10,000 runs"] = seconds(*ABM, "report", folder, repeats=1)
    show([{"Command": command, "Time": duration(time)} for command, time in rows.items()])


if __name__ == "__main__":
    main()
