"""Where a user waits longest: the first run, large files, a round of `adaptive`, and the tests.

The files are public data sets, which are kept beside the checkout. Without them, their rows are left out.
"""

import os
import subprocess
import sys
import tempfile
import warnings

from features import cost
from timing import ROOT, best_time, duration, show, timed

import abm

REAL_DATA = ROOT.parent / "shared" / "real-data"
SEEDS = 5
# The file, its name in the table, and the stopping rule.
FILES = [
    ("preflib/00016-00000001.toi", "2,477 ballots on 11 candidates, under its own rule", "published"),
    ("polis/participants-votes.csv", "204 Polis participants on 50 statements", "common"),
    ("preflib/00001-00000003.soi", "64,081 ballots on 14 candidates", "common"),
]


def first_run(command):
    """An empty folder for compiled code is what a new installation has."""
    with tempfile.TemporaryDirectory() as folder:

        def run():
            empty_cache = os.environ | {"NUMBA_CACHE_DIR": folder}
            subprocess.run([sys.executable, "-m", "abm", command], check=True, capture_output=True, env=empty_cache)

        first, later = timed(run)[0], best_time(run)
    return f"The first `abm {command}` after installing", duration(first), f"{first / later:.1f} times a later one"


def plpr_on(file, label, stop):
    scenario = abm.Scenario(protocol="plpr", stop=stop, population={"file": REAL_DATA / file})
    seconds, results = timed(lambda: abm.run(scenario, agents="none"))
    run = results.runs.iloc[0]
    ending = "to consensus" if run.reached else f"to its cap, with {run.progress:.0%} of the gap closed"
    return f"plpr on {label}", duration(seconds), f"{run.rounds:,} rounds {ending}"


def compare_on(file, label, stop):
    scenario = abm.Scenario(stop=stop, population={"file": REAL_DATA / file})
    with warnings.catch_warnings(action="ignore"):
        seconds, comparison = timed(lambda: abm.compare(scenario, runs=SEEDS, tune=False, progress=False))
    runs = comparison.runs.groupby("protocol")
    refused = "".join(f", and {name} refuses the size" for name, own in runs if own.error.notna().all())
    result = f"{runs.reached.all().sum()} of {runs.ngroups} protocols always succeed{refused}"
    return f"`abm.compare` on {label}, {SEEDS} seeds, no tuning", duration(seconds), result


def tests():
    # Otherwise the tests would inherit the ARGS of `make bench`.
    seconds, done = timed(lambda: subprocess.run(["make", "test", "ARGS="], cwd=ROOT, capture_output=True))
    result = "Some tests failed" if done.returncode else f"In {min(8, os.cpu_count())} parallel processes"
    return "`make test`", duration(seconds), result


def adaptive_round():
    ours, plain = (cost({"protocol": name}, 8_000)[1] for name in ("adaptive", "average"))
    return "A round of `adaptive` at 8,000 members", duration(ours), f"{ours / plain:.1f} times one of `average`"


if __name__ == "__main__":
    # Loads plpr's compiled code.
    abm.run(abm.Scenario(protocol="plpr", max_rounds=3, population={"members": 2_000}))
    files = FILES if REAL_DATA.is_dir() else []
    if not files:
        print(f"The rows on public files are left out, since there is no {REAL_DATA}", file=sys.stderr)
    rows = [first_run("run"), first_run("compare"), *(plpr_on(*case) for case in files)]
    rows += [*(compare_on(*case) for case in files[1:]), adaptive_round(), tests()]
    show([dict(zip(("Work", "Time", "Result"), row, strict=True)) for row in rows])
