"""Our own study: every protocol on the same people, as more of them refuse, with static or changing trust."""

from studies import change, publish, rerun, save

from abm.experiments import figures, statistics
from abm.experiments.tables import as_text

REFUSERS = "Share of members who refuse"


def by_refusers(table, column, digits):
    """A row per protocol and a column per share of refusers."""
    text = as_text(table.assign(share=table[REFUSERS].map("{:.0%}".format)), digits)
    wide = text.pivot(index="protocol", columns="share", values=column)
    return wide.loc[text["protocol"].unique(), text["share"].unique()].reset_index()


def main():
    runs = rerun("refusers").runs.rename(columns={"behaviors.non_cooperative": REFUSERS})
    static, keys = runs[runs["trust"] == "static"], ["protocol", REFUSERS]
    save(figures.overview(static, keys), "refusers")
    save(figures.front(static[static[REFUSERS].isin([0, 0.1, 0.2])], keys), "refusers-front")

    rounds, kept = statistics.rounds_to_consensus(static), statistics.preservation(static)
    publish("refusers-success", by_refusers(rounds, "success", 2))
    publish("refusers-rounds", by_refusers(rounds, "restricted_mean", 1))
    publish("refusers-preservation", by_refusers(kept, "at_target", 3))
    publish("refusers-trust", by_refusers(change(runs, "reached", "trust", "static", "changing"), "difference", 2))


if __name__ == "__main__":
    main()
