"""Ranks all protocols, tuned, on members fitted to real panels. Writes the figure and table of docs/rankings.md.

`adaptive` was designed on seeds below 1,000. These are others.
"""

from itertools import product

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pages import write_data, write_table
from studies import save

import abm
from abm.behaviors.mix import PRESETS
from abm.experiments.intervals import mean_interval
from abm.experiments.outcomes import capped_progress
from abm.experiments.plotting import COLORS, styled
from abm.experiments.ranking import standings
from abm.experiments.tuning import SUFFIX
from abm.protocols import PROTOCOLS

PAGE, RUNS = "docs/rankings.md", 100
BASE = abm.Scenario(max_rounds=4, seed=1_000_000)
CONDITIONS = {
    "preset": ("realistic", "deliberating"),
    "unasked": ("stay", "drift"),
    "small_requests": ("proportional", "up_to"),
    "tires_by": ("requests", "rounds"),
}
# A control that tells a format's effect from a protocol's.
ON_PAIRS = {"average on pairs": "average:format=pairwise"}
RIVALS = {name: name for name in PROTOCOLS} | ON_PAIRS
TITLES = {"realistic": "People who see numbers (realistic)", "deliberating": "People who discuss (deliberating)"}
# Each has a color, a shift within its row, and a text for the legend.
CASES = {
    "stay": (COLORS[0], -0.22, "An answer changes only if it is asked about"),
    "tire by rounds": (COLORS[2], 0, "The same, but members tire even when not asked"),
    "drift": (COLORS[1], 0.22, "The other answers change at random"),
}
MARKERS = {
    "proportional": ("o", "Small requests are partly followed"),
    "up_to": ("x", "Small requests are often fully followed"),
}


def cases():
    """Tiring by rounds is tried only with the other defaults. Where answers drift, it changes nothing."""
    for values in product(*CONDITIONS.values()):
        if values[-1] == "requests" or values[1:3] == ("stay", "proportional"):
            yield dict(zip(CONDITIONS, values, strict=True))


def compared(preset, **assumptions):
    """A row per tuned protocol, with its rank by progress, and rows for `adaptive` at its defaults."""
    scenario = BASE.updated({"behaviors": {"fitted": PRESETS[preset]["fitted"] | assumptions}})
    tuned = abm.compare(scenario, RIVALS, RUNS, tune={"keep_defaults": False}, agents="none")
    ranks = standings(tuned.runs, ["progress"]).set_index("protocol")[["rank", "best"]]
    found = tuned.tuned.set_index("protocol")["settings"]
    runs = pd.concat([tuned.runs, abm.compare(scenario, ["adaptive"], RUNS, tune=False, agents="none").runs])
    rows = [measured(label, group) for label, group in runs.groupby("protocol", sort=False)]
    table = pd.DataFrame(rows).join(ranks, on="label").join(found, on="label").drop(columns="label")
    return table.assign(preset=preset, **assumptions)


def measured(label, runs):
    """Means over all runs, since few groups agree in four rounds."""
    if runs["error"].notna().any():
        raise RuntimeError(f"{label}: {runs['error'].dropna().iloc[0]}")
    name = label.removesuffix(SUFFIX)
    format = "pairwise" if name in ON_PAIRS else PROTOCOLS[name]().make_format(2, 1).name
    row = {"label": label, "protocol": name, "tuned": name != label, "format": format}
    for measure, values in {"progress": capped_progress(runs), "requests": runs["requests"]}.items():
        row |= dict(zip((measure, f"{measure}_low", f"{measure}_high"), mean_interval(values), strict=True))
    return row | {"success": runs["reached"].mean(), **runs[["rounds", "preservation", "cells_requested"]].mean()}


def best_first(table):
    return table.groupby("protocol")["progress"].mean().sort_values(ascending=False).index


def overview(table):
    """Each protocol's range over the assumptions, and its best and worst place in all conditions."""

    def span(values, digits=2):
        low, high = (f"{round(value, digits) + 0:.{digits}f}" for value in (values.min(), values.max()))
        return low if low == high else f"{low} to {high}"

    def row(name, own):
        progress = {
            f"Progress, `{preset}`": span(part["progress"]) for preset, part in own.groupby("preset", sort=False)
        }
        places = {"Place": span(own["place"], 0), "Requests": span(own["requests"], 0)}
        return {"Protocol": name, "Format": own["format"].iloc[0], **progress, **places}

    table = table.assign(place=table.groupby(list(CONDITIONS))["progress"].rank(ascending=False))
    return pd.DataFrame(row(name, table[table["protocol"] == name]) for name in best_first(table))


def against_rivals(table):
    """`adaptive` against the tuned rival that gets furthest."""

    def cell(row):
        return f"{row['progress']:.3f} / {row['requests']:.0f}"

    table = table[table["small_requests"] == "proportional"]
    for (preset, case), part in table.groupby(["preset", case_of(table)], sort=False):
        ours = part[part["protocol"] == "adaptive"].set_index("tuned")
        rival = part[part["protocol"] != "adaptive"].sort_values("progress").iloc[-1]
        yield {
            "Members": f"`{preset}`, {case}",
            "adaptive": cell(ours.loc[False]),
            "adaptive (tuned)": cell(ours.loc[True]),
            "Best tuned rival": f"{cell(rival)} ({rival['protocol']})",
        }


def case_of(table):
    return table["unasked"].where(table["tires_by"] == "requests", "tire by rounds")


@styled
def figure(table):
    drawn = Figure((10, 5.6), layout="constrained")
    *panels, cost = drawn.subplots(1, 3, sharey=True, width_ratios=[3, 3, 1.6])
    places = {name: place for place, name in enumerate(best_first(table))}
    for axes, (preset, own) in zip(panels, table.groupby("preset", sort=False), strict=True):
        for (case, small), part in own.groupby([case_of(own), "small_requests"]):
            color, shift, _ = CASES[case]
            heights = part["protocol"].map(places) + shift
            axes.plot(part["progress"], heights, MARKERS[small][0], c=color, mfc="none", ms=5.5, mew=1.2)
        axes.axvline(BASE.gap_closed, c="k", ls=":", lw=1)
        axes.axvline(0, c="0.6", lw=0.8)
        axes.set(title=TITLES[preset], xlabel="Share of the disagreement gone after 4 rounds\n(dotted: the target)")
    requests = table.groupby("protocol")["requests"].mean()
    cost.barh(requests.index.map(places), requests, 0.6, color="0.6")
    cost.set(title="Cost", xlabel="Requests to members\n(at most 200)")
    panels[0].set_yticks(list(places.values()), list(places))
    panels[0].set_ylim(len(places) - 0.4, -0.6)
    keys = [Line2D([], [], ls="", marker="s", c=color, label=text) for color, _, text in CASES.values()]
    keys += [Line2D([], [], ls="", marker=mark, c="k", mfc="none", label=text) for mark, text in MARKERS.values()]
    drawn.legend(handles=keys, loc="outside upper center", ncols=2, markerscale=1.4)
    return drawn


def publish(table):
    tuned = table[table["tuned"]]
    save(figure(tuned), "rankings")
    write_table(PAGE, "overview", overview(tuned))
    write_table("docs/protocols/adaptive.md", "four-rounds", pd.DataFrame(against_rivals(table)))


if __name__ == "__main__":
    everything = pd.concat([compared(**case) for case in cases()], ignore_index=True)
    write_data("rankings", everything[[*CONDITIONS, *everything.columns.drop(list(CONDITIONS))]])
    publish(everything)
