"""Fitting the behavior `fitted` to recorded rounds, and testing the fit on groups that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from abm.behaviors.response import FITS, Response
from abm.calibration import scoring
from abm.calibration.estimate import Posterior, unidentified
from abm.calibration.panel import Panel, Toward
from abm.common.arrays import Array
from abm.common.errors import InputError, unknown
from abm.experiments.job import scenario_of
from abm.scenario import Scenario

FEWEST_MOVES = 10
Source = Scenario | str | Path | None


@dataclass(frozen=True)
class Fit:
    """parameters: each with its 95% interval. borrowed: those of which the record says nothing.

    vague: those of which it says little.
    scores: the CRPS of each way of predicting held-out answers (lower is better), or None without a test.
    spreads: the real and the predicted spread of each held-out group, item and round.
    """

    model: Response
    parameters: pd.DataFrame
    borrowed: list[str]
    vague: list[str]
    preset: str
    description: str
    scores: pd.Series | None = None
    spreads: pd.DataFrame | None = None

    @property
    def behaviors(self) -> dict[str, Any]:
        """A scenario's `behaviors`, in which everyone answers as fitted."""
        return {"fitted": {"everyone_else": True, **{name: round(value, 3) for name, value in self.model}}}

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """The summary."""
        table = self.parameters.drop(columns="from_preset").to_string(float_format="{:.3f}".format, index_names=False)
        lines = [self.description, "Parameters, with 95% intervals:", *table.splitlines()]
        if self.borrowed:
            lines.append(f"The record cannot tell {', '.join(self.borrowed)}; the preset {self.preset} fills in.")
        if self.vague:
            lines.append(f"The record says little about {', '.join(self.vague)}. Do not rely on those estimates.")
        if self.scores is not None and self.spreads is not None:
            scores = ", ".join(f"{name} {score:.3f}" for name, score in self.scores.items())
            lines.append(f"Error on held-out {self.scores.name} (CRPS in spreads; lower is better): {scores}.")
            if len(spreads := self.spreads):
                lines.append(f"The 90% intervals hold {spreads.covered.mean():.0%} of {len(spreads):,} next spreads.")
        return lines


def fit(
    scenario: Source | Sequence[Source] = None,
    *,
    preferences: Any = None,
    toward: Toward | None = None,
    preset: str = "realistic",
    test: bool = True,
) -> Fit:
    """Fit how members respond to their group's position, from rounds of one group or many.

    scenario: says how to read the rounds. A list of scenarios pools their files, and each counts equally.
    preferences: the rounds, such as a DataFrame or a path, instead of the scenario's file.
    toward: "mean" or "median", whichever members saw. A column of shown values is used instead, if there is one.
    preset: supplies the parameters that the record cannot tell.
    test: also predict each fifth of the groups from a fit to the others.

        found = abm.fit(preferences="rounds.csv")
        abm.compare(abm.Scenario(behaviors=found.behaviors))
    """
    sources = scenario if isinstance(scenario, Sequence) and not isinstance(scenario, str) else [scenario]
    if len(sources) != 1 and (preferences is not None or not sources):
        raise InputError("give one scenario with the preferences, or several that each name a file")
    # A fit looks at each answer by itself, so one item is enough.
    scenarios = [scenario_of(source).updated({"population.task": "rate"}) for source in sources]
    panels = [Panel.read(scenario, preferences) for scenario in scenarios]
    moves = pooled(panels, toward)
    lender = preset_named(preset)
    estimate = Posterior(moves, lender).estimate()
    counts = f"{len(moves):,} moves by {moves.member.nunique():,} members in {moves.group.nunique():,} group(s)"
    names, seen = (
        ", ".join(dict.fromkeys(part)) for part in zip(*((p.name, p.position(toward)) for p in panels), strict=True)
    )
    scores, spreads = None, None
    if test:
        draws, by = held_out(moves, lender), "groups" if scoring.by_group(moves) else "members"
        ways = {"fitted": draws, "all obey": moves.target.to_numpy()[None], "nobody moves": moves.old.to_numpy()[None]}
        scores = pd.Series({name: scoring.crps(drawn, moves).mean() for name, drawn in ways.items()}, name=by)
        spreads = scoring.spreads(draws, moves)
    description = f"{names}: {counts}, taken as responses to {seen}"
    return Fit(
        estimate.model, estimate.table(), unidentified(moves), estimate.vague, preset, description, scores, spreads
    )


def preset_named(name: str) -> Response:
    if name not in FITS:
        raise unknown("preset", name, FITS)
    return Response(**FITS[name])


def pooled(panels: Sequence[Panel], toward: Toward | None = None) -> pd.DataFrame:
    """The moves of all panels, with groups, members and items numbered on. By `counts`, each panel counts equally."""
    tables, starts = [], np.zeros(3, int)
    for panel in panels:
        if len(panel.answers) < 2:
            raise InputError(
                f"{panel.name} has one round, and a fit needs two or more; see how docs/layouts.md marks rounds"
            )
        moves = panel.moves(toward)
        moves[["group", "member", "item"]] += starts
        starts += panel.groups.max() + 1, *panel.answers.shape[1:]
        tables.append(moves)
    # Otherwise the largest study would decide, though studies differ more than the groups of one study do.
    fewest = min(len(moves) for moves in tables if len(moves)) if any(map(len, tables)) else 0
    moves = pd.concat([moves.assign(counts=fewest / max(1, len(moves))) for moves in tables], ignore_index=True)
    if len(moves) < FEWEST_MOVES or moves.member.nunique() < 2:
        raise InputError(
            f"only {len(moves)} answers were given twice in a row on an item that the group disagreed on; "
            f"a fit needs {FEWEST_MOVES}, from two members or more"
        )
    return moves


def held_out(moves: pd.DataFrame, preset: Response) -> Array:
    """(draws, moves): each fold's new answers, as predicted by a fit to the other folds."""
    folds, draws, rng = scoring.folds(moves), np.empty((scoring.DRAWS, len(moves))), np.random.default_rng(0)
    for fold in np.unique(folds):
        model = Posterior(moves[folds != fold], preset).estimate(errors=False).model
        draws[:, folds == fold] = scoring.predict(model, moves[folds == fold], rng)
    return draws
