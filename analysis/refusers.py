"""Our own study: every protocol on the same people, as more of them refuse, with static or changing trust."""

import pandas as pd
from studies import change, publish, rerun, save

from abm.experiments import figures, statistics
from abm.experiments.tables import as_text

REFUSERS = "Share of members who refuse"
OPENED = {"cmhp": "cmhp, β = 0.02", "hflts": "hflts, γ = 0.99"}


def by_refusers(table, column, digits):
    """A row per protocol and a column per share of refusers."""
    text = as_text(table.assign(share=table[REFUSERS].map("{:.0%}".format)), digits)
    wide = text.pivot(index="protocol", columns="share", values=column)
    return wide.loc[text["protocol"].unique(), text["share"].unique()].reset_index()


def stalled(runs):
    failures = runs[~runs["reached"]]
    stalls = (failures["stop_reason"] == "stalled").sum()
    return {"stalled": f"{stalls / len(failures):.0%} of {len(failures)}" if len(failures) else None}


def main():
    opened = rerun("refusers_opened").runs.replace({"protocol": OPENED})
    runs = pd.concat([rerun("refusers").runs, opened], ignore_index=True)
    runs = runs.rename(columns={"behaviors.non_cooperative": REFUSERS})
    static, keys = runs[runs["trust"] == "static"], ["protocol", REFUSERS]
    save(figures.overview(static, keys), "refusers")
    save(figures.front(static[static[REFUSERS].isin([0, 0.1, 0.2])], keys), "refusers-front")

    rounds, kept = statistics.rounds_to_consensus(static), statistics.preservation(static)
    publish("refusers-success", by_refusers(rounds, "success", 2))
    publish("refusers-rounds", by_refusers(rounds, "restricted_mean", 1))
    publish("refusers-stalled", by_refusers(statistics.summarize(static, None, stalled), "stalled", 0))
    publish("refusers-preservation", by_refusers(kept, "at_target", 3))
    publish("refusers-trust", by_refusers(change(runs, "reached", "trust", "static", "changing"), "difference", 2))


if __name__ == "__main__":
    main()
