"""Where the time of a small run goes: its start, its rounds, and its row of results."""

from time import perf_counter

import numpy as np
from timing import ROOT, show, timed

import abm
from abm.experiments.job import Job
from abm.results import Record

RUNS = 1000


def phases(job, seed):
    start = perf_counter()
    model = job.model(seed)
    made = perf_counter()
    model.run_model()
    done = perf_counter()
    Record.of(model, "none")
    model.release()
    return made - start, done - made, perf_counter() - done


def row(protocol):
    job = Job.prepare(abm.Scenario.load(ROOT / f"scenarios/baseline/{protocol}.toml"), agents="none")
    job.run(0)
    making, stepping, measuring = timed(lambda: np.mean([phases(job, seed) for seed in range(RUNS)], 0))[1]
    total = making + stepping + measuring
    return {
        "Protocol": protocol,
        "The model and round 0": f"{making / total:.0%}",
        "The later rounds": f"{stepping / total:.0%}",
        "The measures of `runs`": f"{measuring / total:.0%}",
    }


if __name__ == "__main__":
    show([row(protocol) for protocol in ("cmhp", "plpr", "hflts")])
