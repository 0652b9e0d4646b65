"""Whole commands, start-up included: the best of five."""

import subprocess
import sys
import tempfile

from timing import ROOT, best_time, duration, show

ABM = [sys.executable, "-m", "abm"]


def seconds(*command, repeats=5):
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
        "`abm compare` (600 runs)": seconds(*ABM, "compare"),
    }
    with tempfile.TemporaryDirectory() as folder:
        study = ["scenarios/baseline/cmhp.toml", "--replicates", "10000", "--out", folder]
        subprocess.run([*ABM, "batch", *study], check=True, capture_output=True, cwd=ROOT)
        rows["`abm report` of 10,000 runs"] = seconds(*ABM, "report", folder, repeats=1)
    show([{"Command": command, "Time": duration(time)} for command, time in rows.items()])


if __name__ == "__main__":
    main()
