"""Runs the benchmarks named on the command line, or all, and writes their tables into docs/performance.md.

Run it on an idle machine.
"""

import subprocess
import sys

from timing import ROOT, write_table

BENCHMARKS = [
    "speed",
    "phases",
    "waits",
    "batch",
    "scale",
    "grey_panel",
    "landmarks",
    "peers",
    "baselines",
    "features",
    "commands",
    "readers",
    "page",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        # Some cases time a setting that has no effect, on purpose.
        command = [sys.executable, "-W", "ignore::UserWarning", ROOT / "benchmarks" / f"{name}.py"]
        table = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", cwd=ROOT).stdout
        print(f"{name}\n\n{table}", flush=True)
        write_table("docs/performance.md", name, table)
