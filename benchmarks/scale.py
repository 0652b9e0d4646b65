"""Time per round and peak memory as the group grows tenfold, with all three trust dynamics on."""

import multiprocessing
import resource
import sys
from collections import namedtuple

from timing import duration, show, timed

import abm

CHANGING = {"similarity_rate": 0.1, "refusal_penalty": 0.2, "rewiring": 0.1}
SIZES = {"cmhp": 100_000, "plpr": 100_000, "hflts": 100_000, "adaptive": 100_000, "louvain": 10_000}
Cost = namedtuple("Cost", "best first rounds peak idle")


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def measure(protocol, members):
    """The same whole run three times, in a process of its own so that the peak is this run's."""
    scenario = abm.Scenario(protocol=protocol, trust=CHANGING, behaviors={"non_cooperative": 0.1})
    abm.run(scenario.updated({"population.members": 1100, "max_rounds": 2}))
    idle = peak_megabytes()
    large = scenario.updated({"population.members": members})
    seconds, results = zip(*(timed(lambda: abm.run(large, agents="none")) for _ in range(3)), strict=True)
    rounds = int(results[0].runs.rounds[0])
    return Cost(min(seconds) / (rounds + 1), seconds[0] / (rounds + 1), rounds, peak_megabytes(), idle)


def row(protocol, members):
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        small, large = (pool.apply(measure, (protocol, size)) for size in (members // 10, members))
    return {
        "Protocol": protocol,
        "Members": f"{members // 10:,} to {members:,}",
        "Rounds": f"{small.rounds}, {large.rounds}",
        "Time per round": f"{duration(small.best)} to {duration(large.best)}",
        "Time grows (first run)": f"**{large.best / small.best:.1f}** ({large.first / small.first:.1f})",
        "Peak MB (before the run)": f"{small.peak:.0f} to {large.peak:.0f} ({large.idle:.0f})",
        "Memory grows": f"**{large.peak / small.peak:.1f}**",
    }


if __name__ == "__main__":
    show([row(*case) for case in SIZES.items()])
