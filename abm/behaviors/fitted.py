"""Members who answer as the people in recorded panels did."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from abm.behaviors import response
from abm.behaviors.base import Behavior, Group, Members, Requests
from abm.behaviors.response import Response, Situation
from abm.common.arrays import TOLERANCE, Array
from abm.common.measures import group_mean
from abm.common.settings import setting
from abm.formats import Format


class Fitted(Response, Behavior):
    """Keeps some answers, moves the others part of the way with noise, and tires. `abm fit` gives its parameters.

    Only the response to a group's position rests on data. `unasked`, `small_requests` and `tires_by` are assumptions.

    >>> import abm
    >>> model = abm.ConsensusModel(protocol="average", behaviors=[Fitted(share=0.5, unasked="drift")])
    >>> sum(member.behavior.name == "fitted" for member in model.members)
    25
    """

    name = "fitted"

    everyone_else: bool = setting(False, "Give this behavior to all who have no other, in place of cooperative.")
    unasked: Literal["stay", "drift"] = setting(
        "stay", "An answer that is not asked about stays, or it drifts by noise, as if it lay on the position shown."
    )
    small_requests: Literal["proportional", "up_to"] = setting(
        "proportional",
        "A member who is asked to go only part of the way to the group goes its usual share of that part, "
        "or its usual share of the whole way, up to what was asked.",
    )
    tires_by: Literal["requests", "rounds"] = setting(
        "requests",
        "An answer gets firmer each time that it is asked about or may drift, or with each round of the meeting.",
    )
    accurate_firmer: float = setting(
        0.0, "The correlation of a member's own openness with its error at the start. It needs a truth.", ge=-1, le=1
    )
    rounds_before: int = setting(0, "Rounds of feedback that the members had before this run.", ge=0)

    @property
    def takes_the_rest(self) -> bool:
        return self.everyone_else

    @property
    def drifts(self) -> bool:
        return self.unasked == "drift"

    def respond(self, requests: Requests) -> Array:
        assert requests.cells is not None
        group, cells = requests.group, (requests.rows, requests.cells)
        state, asked = State.of(group, self), requests.size
        distance = np.maximum(asked, np.abs(state.gaps[cells])) if self.small_requests == "up_to" else asked
        moves = self._moves(group, cells, distance, asked, _direction(requests.change))
        state.kept[cells] = moves == 0
        return moves / np.maximum(asked, TOLERANCE)

    def drift(self, members: Members, beliefs: Array, asked: Array) -> Array:
        group, format = members.group, members.format
        rows, columns = np.nonzero(~asked)
        cells, still = (members.rows[rows], columns), np.zeros(len(rows))
        direction = _toward_group(State.of(group, self).gaps[cells], columns, group)
        moves = self._moves(group, cells, still, still, direction) * direction * (format.high - format.low)
        _values(beliefs, 2)[rows, columns] += moves
        return format.clip(beliefs)

    def _moves(
        self, group: Group, cells: tuple[Array, Array], distance: Array, asked: Array, direction: Array
    ) -> Array:
        """In the given direction. All lengths are shares of a cell's range."""
        state, format, (rows, columns) = State.of(group, self), group.format, cells
        unit = state.spread[columns]
        turns = state.turns[cells] if self.tires_by == "requests" else group.round
        at = Situation(distance / unit, turns + self.rounds_before, state.kept[cells])
        state.turns[cells] += 1
        own = state.own[cells].T
        if "second" in format.parts:
            # Noise counts toward the position, but an error about an alternative has a sign of its own.
            own[2] *= direction
        luck = response.luck(self, state.shared[columns].T, own, direction)
        moves = unit * response.draw_moves(self, at, state.openness[rows], luck, asked / unit)
        scale = group.population.scale
        if not (scale.whole and format.keeps_ratings and format.cells == group.population.start.utilities[0].size):
            return moves
        old = format.features(group.beliefs[cells])
        new = scale.of(columns % format.criteria).rounded((old + moves * direction).clip(0, 1))
        return np.where((moves == 0) | (np.abs(new - old) <= TOLERANCE), 0, (new - old) * direction)


@dataclass
class State:
    """What the fitted members of a run carry from round to round, and what they face in this one.

    openness: (members,). kept: (members, cells), whether each answer was kept when it was last asked about.
    turns: how often each answer was open to change in this run. level: the group's part of the openness.
    gaps: from each answer to the group's mean. The other arrays are by cell, or by member and cell.
    """

    level: float
    openness: Array
    kept: Array
    drawn_for: tuple[int, int] = (-1, 0)
    turns: Array = field(init=False)
    spread: Array = field(init=False)
    gaps: Array = field(init=False)
    shared: Array = field(init=False)
    own: Array = field(init=False)

    def __post_init__(self) -> None:
        self.turns = np.zeros(self.kept.shape, int)

    @classmethod
    def of(cls, group: Group, behavior: Fitted) -> "State":
        """The group's state, brought up to this round. A forecast puts a real panel's in `group.memory` first."""
        if cls not in group.memory:
            level = group.streams.fresh("fitted.group").normal()
            group.memory[cls] = cls(level, np.zeros(0), np.zeros((0, group.format.cells), bool))
        state, members = group.memory[cls], len(group.reports)
        if (known := len(state.openness)) < members:
            drawn = response.blend(behavior.group_share, state.level, _own_openness(group, behavior))
            state.openness = np.append(state.openness, drawn[known:])
            state.kept, state.turns = (np.pad(old, ((0, members - known), (0, 0))) for old in (state.kept, state.turns))
        if state.drawn_for != (group.round, members):
            state.drawn_for = (group.round, members)
            state._look(group)
        return state

    def _look(self, group: Group) -> None:
        format, roster, order = group.format, group.roster, group.roster.order
        values = _values(group.reports, 2) / (format.high - format.low)
        given = values if roster.observed is None else np.where(format.cells_within(roster.observed), values, np.nan)
        self.spread = np.fmax(response.spread(given, roster.counts), TOLERANCE)
        self.gaps = group_mean(given, roster.counts) - values
        rng, group.last_round_of_chance = group.streams.fresh(f"fitted.{group.round}"), group.round
        if "second" not in format.parts:
            line = format.cell_line(order)
            self.shared = line.deal(rng.standard_normal((format.cells, 2)))
            self.own = order.members.deal(rng.standard_normal((len(values), format.cells, 3)))[:, line.places]
            return
        # Members err about alternatives. Errors on each pair would average out, and flatter the protocols on pairs.
        deal = order.alternatives.deal
        self.shared = _by_pair(deal(rng.standard_normal((format.alternatives, 2))), format)
        own = _by_pair(deal(rng.standard_normal((format.alternatives, len(values), 3))), format)
        self.own = order.members.deal(own.swapaxes(0, 1))


def _by_pair(luck: Array, format: Format) -> Array:
    """Standard normal numbers by pair, from those by alternative. The last is noise, which lifts one over the other."""
    first, second = luck.take(format.parts["alternative"], 0), luck.take(format.parts["second"], 0)
    second[..., -1] *= -1
    return (first + second) / math.sqrt(2)


def _toward_group(gaps: Array, columns: Array, group: Group) -> Array:
    """1 where the group lies above an answer, and -1 where it lies below."""
    parts, places = group.format.parts, group.roster.order.alternatives.places
    # Which alternative of a pair comes first depends on the file's order, so without a gap "up" follows the line.
    up = np.sign(places[parts["second"]] - places[parts["alternative"]])[columns] if "second" in parts else 1.0
    return np.where(np.abs(gaps) > TOLERANCE, np.sign(gaps), up)


def _own_openness(group: Group, behavior: Fitted) -> Array:
    roster, link = group.roster, behavior.accurate_firmer
    own = roster.order.members.deal(group.streams.fresh("fitted.openness").normal(size=len(roster)))
    if not link:
        return own
    from scipy.stats import norm, rankdata

    errors = np.round(group.population.errors("behaviors.fitted.accurate_firmer"), 9)
    scores = roster.inherited(norm.ppf((rankdata(errors) - 0.5) / len(errors)), 0)
    return link * scores + np.sqrt(1 - link**2) * own


def _values(preferences: Array, axes: int) -> Array:
    """A view with one number per cell: of a Pythagorean triple, its term."""
    return preferences if preferences.ndim == axes else preferences[..., 0]


def _direction(change: Array) -> Array:
    return np.where(_values(change, 1) < 0, -1.0, 1.0)
