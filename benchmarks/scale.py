"""Time per round and peak memory as the group grows tenfold, with all three trust dynamics on."""

import multiprocessing
import resource
import sys

from timing import duration, show, timed

import abm

CHANGING = {"similarity_rate": 0.1, "refusal_penalty": 0.2, "rewiring": 0.1}
SIZES = {"cmhp": 100_000, "plpr": 100_000, "hflts": 100_000, "adaptive": 100_000, "louvain": 10_000}


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def measure(protocol, members):
    """A whole run, in a process of its own so that the peak is this run's."""
    scenario = abm.Scenario(protocol=protocol, trust=CHANGING, behaviors={"non_cooperative": 0.1})
    abm.run(scenario.updated({"population.members": 1100, "max_rounds": 2}))
    idle = peak_megabytes()
    seconds, results = timed(lambda: abm.run(scenario.updated({"population.members": members}), agents="none"))
    rounds = int(results.runs.rounds[0])
    return seconds / (rounds + 1), rounds, peak_megabytes(), idle


def row(protocol, members):
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        small, large = (pool.apply(measure, (protocol, size)) for size in (members // 10, members))
    return {
        "Protocol": protocol,
        "Members": f"{members // 10:,} to {members:,}",
        "Rounds": f"{small[1]}, {large[1]}",
        "Time per round": f"{duration(small[0])} to {duration(large[0])}",
        "Time grows": f"{large[0] / small[0]:.1f} times",
        "Peak MB (before the run)": f"{small[2]:.0f} to {large[2]:.0f} ({large[3]:.0f})",
        "Memory grows": f"{large[2] / small[2]:.1f} times",
    }


if __name__ == "__main__":
    show([row(*case) for case in SIZES.items()])
