"""What each feature costs, on a small and a large group: the time of a round, and of making the model."""

import pandas as pd
from timing import duration, show, timed, write_data

import abm
from abm.behaviors import BEHAVIORS
from abm.members.influence import MODELS
from abm.protocols import PROTOCOLS
from abm.results import Record

SIZES, ROUNDS = (80, 8_000), 5
FEATURES = {
    "`average`": {},
    **{
        f"Half are `{name}`": {f"behaviors.{name}": 0.5}
        for name in BEHAVIORS
        if name not in ("cooperative", "recorded")
    },
    **{f"`trust.{key}`": {f"trust.{key}": 0.2} for key in ("similarity_rate", "refusal_penalty", "rewiring")},
    **{f"`{name}`": {"influence.model": name} for name in MODELS},
    **{
        f"The hubs of a `{name}` network refuse": {
            "trust.network": name,
            "behaviors.non_cooperative": {"share": 0.1, "assign": "hubs"},
        }
        for name in ("random", "small_world", "scale_free", "homophilous")
    },
    **{f"`{name}`": {"protocol": name} for name in PROTOCOLS if name not in ("average", "none")},
    # Its linear program refuses so large a group.
    "`minimum_cost`": {"protocol": "minimum_cost", "minimum_cost.aim": "epsilon", "minimum_cost.center": "free"},
    "`hflts`, fixed step and K": {"protocol": "hflts", "hflts.step_rule": "fixed", "hflts.clusters": 3},
    "`hflts`, `backoff`": {"protocol": "hflts", "hflts.step_rule": "backoff"},
    "`cmhp`, silhouette search": {"protocol": "cmhp", "cmhp.clusters": "auto"},
}


def model_of(changes, members):
    base = abm.Scenario(protocol="average", stop="common", target=1, max_rounds=ROUNDS, population={"members": members})
    scenario = base.updated({"behaviors.cooperative.uptake": 0.5} | changes)
    return timed(lambda: abm.ConsensusModel(scenario, 1))


def cost(changes, members):
    """The best of five times to make the model, and to run a round."""
    times = []
    for _ in range(5):
        making, model = model_of(changes, members)
        times.append((making, timed(model.run_model)[0] / model.round))
        model.release()
    return tuple(map(min, zip(*times, strict=True)))


def row(label, changes):
    cells = {"Feature": label}
    for members in SIZES:
        making, stepping = cost(changes, members)
        cells |= {f"Start, {members:,}": duration(making), f"Round, {members:,}": duration(stepping)}
    return cells


def table_row():
    cells = {"Feature": "The `agents` table, every round"}
    for members in SIZES:
        model = model_of({}, members)[1]
        model.run_model()
        seconds = min(timed(lambda done=model: abm.Results.of([Record.of(done, "rounds")]))[0] for _ in range(3))
        cells |= {f"Start, {members:,}": "", f"Round, {members:,}": duration(seconds / (ROUNDS + 1))}
    return cells


if __name__ == "__main__":
    rows = [*(row(*feature) for feature in FEATURES.items()), table_row()]
    write_data("feature-costs", pd.DataFrame(rows))
    show([one for one in rows if one["Feature"].strip("`") in PROTOCOLS])
