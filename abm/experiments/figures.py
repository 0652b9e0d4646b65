"""Matplotlib figures of a batch's tables. Save one with `figure.savefig("name.pdf")`.

`by` is as in the statistics. Of its keys, the first that is a number goes on the x axis, `protocol` or else
the next one gets the colors, and the others get panels. Bands and bars are 95% intervals, except in `importance`.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from abm.experiments import sensitivity, stability, statistics
from abm.experiments.conditions import Keys, circumstances, keys_of
from abm.experiments.lettering import wrapped
from abm.experiments.plotting import (
    COLORS,
    MOST_BANDS,
    WIDEST_SHIFT_IN_ROUNDS,
    Series,
    draw_estimates,
    few_groups,
    is_numeric,
    new_figure,
    panels,
    reaches,
    say_if_empty,
    scale_rounds,
    styled,
    title,
)
from abm.experiments.sensitivity import MOST_LEVELS

AT_TARGET = "Preservation at equal agreement\n(runs that got there)"
SUCCESS = "Share that reached consensus"
# Where a smaller share of the runs got to the target, they are the easy ones, and would mislead.
FEWEST_AT_TARGET = 0.1


def overview(runs: pd.DataFrame, by: Keys = None) -> Figure:
    """Success, rounds to consensus, and preservation at equal agreement where a tenth of the runs got there."""
    keys = _drawable(runs, by)
    table = statistics.rounds_to_consensus(runs, keys)
    kept = statistics.preservation(runs, keys)
    table = table.join(kept[kept["met_target"] >= FEWEST_AT_TARGET].filter(regex="^at_target"))
    return estimates(table, keys, {"success": SUCCESS, "restricted_mean": _rounds_label(table), "at_target": AT_TARGET})


def preservation(runs: pd.DataFrame, by: Keys = None) -> Figure:
    """Final preservation, of everyone and of the minority, beside the success that it must be read with."""
    keys = _drawable(runs, by)
    labels = {"success": SUCCESS, "preservation": "Final preservation", "minority": "The minority's preservation"}
    return estimates(statistics.preservation(runs, keys), keys, labels)


def preservation_by_behavior(agents: pd.DataFrame, by: Keys = None) -> Figure:
    """How much of their opinions the members of each behavior keep."""
    keys = _drawable(agents, by)
    table = statistics.preservation_by_behavior(agents, keys)
    x = _axis_key(table, keys)
    colors, others = ["behavior"], _without(keys, x)
    if others and len(table.drop_duplicates(others)) > MOST_LEVELS:
        colors, others = _colors_and_panels([*others, "behavior"])
    return by_panel(table, x, "preservation", "Final preservation", colors, others)


def paired_differences(
    runs: pd.DataFrame, measure: str = "rounds", between: str = "protocol", baseline: Any = None, by: Keys = None
) -> Figure:
    """Each difference from the baseline with its 95% interval, as in `statistics.paired_differences`."""
    keys = _without(_drawable(runs, by), between)
    table = statistics.paired_differences(runs, measure, between, baseline, keys)
    x = _axis_key(table, keys or [between])
    label = f"{measure}\n" + wrapped(f"minus that of {table['baseline'].iloc[0]}") + _cut_note(table)
    figure = by_panel(table, x, "difference", label, [between], _without(keys, x))
    for axes in figure.axes:
        axes.axhline(0, color="black", linewidth=0.8, zorder=1)
    return figure


def by_round(rounds: pd.DataFrame, measure: str = "progress", by: Keys = None) -> Figure:
    """The mean of a column of `rounds` in each round. A run that has ended keeps its last value."""
    keys = _few_valued(rounds, by)
    table = statistics.means(rounds, measure, [*keys, "round"])
    return by_panel(table, "round", measure, measure.capitalize(), *_colors_and_panels(keys))


def cluster_stability(agents: pd.DataFrame, by: Keys = None) -> Figure:
    """How alike the clusters of each round are to those of the round before."""
    keys = _few_valued(agents, by)
    return stability_curves(stability.cluster_stability(agents, keys), keys)


def stability_curves(table: pd.DataFrame, keys: Sequence[str]) -> Figure:
    """`cluster_stability`, from its table."""
    label = "Cluster stability\n(adjusted Rand index)"
    figure = by_panel(table, "round", "stability", label, *_colors_and_panels(keys))
    # Late rounds rest on few runs, whose intervals would flatten the curves.
    figure.axes[0].set_ylim(min(0, table["stability"].min()) - 0.05, 1.05)
    return figure


@styled
def kaplan_meier(runs: pd.DataFrame, by: Keys = None) -> Figure:
    """The share of runs that had agreed by each round, with its 95% band."""
    keys = _few_valued(runs, by)
    table, (colors, others) = statistics.kaplan_meier(runs, keys), _colors_and_panels(keys)
    figure, parts = panels(table, others, "Round", "Share of runs that had agreed")
    series = Series(table, colors)
    faint = 0.18 if len(series.names) <= MOST_BANDS else 0.07
    # The curves are flat from the last agreement to the cap, which may be far off.
    agreements = runs["rounds"][runs["reached"]]
    end = max(1, np.nanmin([1.15 * agreements.max() + 1, table["round"].max()]))
    for axes, part in parts:
        for curve, style, shift in series.within(part):
            rounds, low, high = curve["round"], curve["agreed_low"], curve["agreed_high"]
            marked = sorted({min(1, len(curve) - 1), len(curve) // 2})
            [line] = axes.step(rounds, curve["agreed"], where="post", markevery=marked, **style)
            band = axes.fill_between(rounds, low, high, step="post", color=style["color"], alpha=faint, lw=0)
            for artist in (line, band):
                artist.set_transform(series.sideways(axes, shift, WIDEST_SHIFT_IN_ROUNDS))
        axes.set(xlim=(-0.04 * end, end), ylim=(-0.03, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        if len(agreements):
            scale_rounds(axes, "x", agreements)
    series.legend(figure)
    return figure


@styled
def front(runs: pd.DataFrame, by: Keys = None, least_success: float = 0.9) -> Figure:
    """The dashed line joins the front. Faint markers failed too often to compete."""
    keys = keys_of(runs, by)
    within = circumstances(runs, keys)
    table = statistics.front(runs, keys, within, least_success)
    figure, parts = panels(table, within, _rounds_label(table).replace("\n", " ", 1), AT_TARGET)
    series = Series(table, _colors_and_panels(_few_valued(table, _without(keys, *within)))[0])
    for axes, part in parts:
        best = part[part["on_front"]].sort_values("restricted_mean")
        axes.step(best["restricted_mean"], best["at_target"], "--", where="post", color="gray", linewidth=0.9)
        for points, style, _ in series.within(part):
            for competes, some in points.groupby(points["at_target_success"] >= least_success):
                bars = reaches(some, "at_target"), reaches(some, "restricted_mean")
                # A tuned protocol's hollow marker is larger, so that it rings that of its defaults if they coincide.
                size = 9 if "markerfacecolor" in style else 5
                look: Any = style | {"linestyle": "", "markersize": size, "alpha": 0.85 if competes else 0.3}
                axes.errorbar(some["restricted_mean"], some["at_target"], *bars, elinewidth=0.8, **look)
        say_if_empty(axes, part["at_target"])
        scale_rounds(axes, "x", table["restricted_mean"])
    # The wide intervals of groups that rarely got there would flatten the front.
    if len(rivals := table[table["at_target_success"] >= least_success].dropna(subset="at_target")):
        ends = pd.concat([table["at_target"], rivals["at_target_low"], rivals["at_target_high"]])
        figure.axes[0].set_ylim(ends.min() - 0.005, ends.max() + 0.005)
    series.legend(figure)
    return figure


def importance(runs: pd.DataFrame, measure: str = "rounds", settings: Keys = None) -> Figure:
    """Each setting's share of the variance in a measure, as in `sensitivity.importance`."""
    return importance_bars(sensitivity.importance(runs, measure, settings), measure)


@styled
def importance_bars(table: pd.DataFrame, measure: str) -> Figure:
    """`importance`, from its table. The whiskers span the folds."""
    figure = Figure((6, 1.35 + 0.35 * len(table)), layout="constrained")
    axes = figure.subplots()
    whiskers = np.abs([table["importance"] - table["lowest"], table["highest"] - table["importance"]])
    axes.barh(table["setting"].map(wrapped), table["importance"], 0.6, xerr=whiskers, color=COLORS[0])
    axes.invert_yaxis()
    axes.set_xlabel(f"Share of the variance in {measure}\n(whiskers: lowest and highest of {sensitivity.FOLDS} folds)")
    axes.set_title(f"Together, the settings explain {max(0, table['explained'].iloc[0]):.0%}")
    return figure


@styled
def estimates(table: pd.DataFrame, keys: Sequence[str], measures: Mapping[str, str]) -> Figure:
    """Any table of the statistics: a column of panels for each of `measures`, which maps names to axis labels."""
    x = _axis_key(table, keys)
    colors, others = _colors_and_panels(_without(keys, x))
    series, parts = Series(table, colors), few_groups(table, others)
    figure, grid = new_figure(len(parts), len(measures), sharex=True, sharey="col")
    for row, (labels, part) in zip(grid, parts, strict=True):
        for axes, (name, label) in zip(row, measures.items(), strict=True):
            draw_estimates(axes, part, x, name, series, table[x])
            axes.set(title=title(labels), ylabel=label)
            if name == "success":
                axes.set_ylim(-0.03, 1.03)
            elif name == "restricted_mean":
                scale_rounds(axes, "y", table[name])
    for axes in grid[-1]:
        axes.set_xlabel(wrapped(x, 40))
    series.legend(figure)
    return figure


@styled
def by_panel(table: pd.DataFrame, x: str, y: str, label: str, colors: list[str], others: list[str]) -> Figure:
    """One estimate `y` of any table, in colors by the keys `colors`, with a panel per group of `others`."""
    figure, parts = panels(table, others, x, label)
    series = Series(table, colors)
    for axes, part in parts:
        draw_estimates(axes, part, x, y, series, table[x])
    series.legend(figure)
    return figure


def _rounds_label(table: pd.DataFrame) -> str:
    horizons = table["horizon"][table["success"] < 1].unique()
    if not len(horizons):
        return "Mean rounds to consensus"
    count = f"as {horizons[0]}" if len(horizons) == 1 else f"as {horizons.min()} to {horizons.max()}"
    return f"Mean rounds\n(failures count {count}){_cut_note(table)}"


def _cut_note(table: pd.DataFrame) -> str:
    if "cut" not in table or not table["cut"].any():
        return ""
    percent = math.ceil(round(100 * table["cut"].max(), 6))
    return f"\n(up to {percent}% of runs agreed later,\nbut are cut to a failure's cap)"


def _few_valued(table: pd.DataFrame, by: Keys) -> list[str]:
    """The keys without any sampled ranges, which are pooled."""
    return [key for key in keys_of(table, by) if table[key].nunique() <= MOST_LEVELS or not is_numeric(table[key])]


def _drawable(table: pd.DataFrame, by: Keys) -> list[str]:
    """The keys with at most one sampled range, which comes first, for the x axis."""
    keys, few = keys_of(table, by), _few_valued(table, by)
    return [*_without(keys, *few)[:1], *few] or ["protocol"]


def _axis_key(table: pd.DataFrame, keys: Sequence[str]) -> str:
    numbers = [key for key in keys if is_numeric(table[key])]
    return (numbers or _without(keys, "protocol") or keys)[0]


def _colors_and_panels(keys: Sequence[str]) -> tuple[list[str], list[str]]:
    colors = ["protocol"] if "protocol" in keys else list(keys[:1])
    return colors, _without(keys, *colors)


def _without(keys: Sequence[str], *unwanted: str) -> list[str]:
    return [key for key in keys if key not in unwanted]
