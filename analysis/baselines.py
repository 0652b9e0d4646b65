"""Writes the tables of docs/protocols/README.md: each protocol's stages, and the standard models on the same people."""

import pandas as pd
from pages import write_table

import abm
from abm.protocols import BASELINES, PROTOCOLS
from abm.stages import KINDS

PAGE, RUNS = "docs/protocols/README.md", 30
COMPARED = [*BASELINES, "xu2015:penalty_rule=none", "average"]
RELUCTANT = {"non_cooperative": 0.2, "cooperative": {"uptake": 0.5}}


def stages():
    for name, kind in sorted(PROTOCOLS.items()):
        protocol = kind()
        chosen = {key: protocol.in_force()[key] for key in sorted(KINDS, key=lambda key: key != "feedback")}
        yield {"protocol": f"`{name}`", "format": protocol.make_format(2, 1).name} | chosen


def outcome(runs):
    reached = runs[runs.reached]
    means = [f"{reached[key].mean():,.0f}" for key in ("rounds", "requests") if len(reached)]
    return " / ".join([str(len(reached)), *means])


def outcomes(behaviors):
    runs = abm.compare(abm.Scenario(behaviors=behaviors), COMPARED, RUNS, agents="none").runs
    for name in COMPARED:
        default, tuned = (runs[runs.protocol == label] for label in (name, f"{name} (tuned)"))
        causes = ", ".join(f"{count} `{cause}`" for cause, count in default.failure.value_counts().items() if count)
        yield {
            "protocol": f"`{name}`",
            "defaults": outcome(default),
            "tuned": outcome(tuned),
            "failures": causes or None,
        }


if __name__ == "__main__":
    write_table(PAGE, "stages", pd.DataFrame(stages()))
    write_table(PAGE, "obedient", pd.DataFrame(outcomes({})))
    write_table(PAGE, "refusers", pd.DataFrame(outcomes(RELUCTANT)))
