"""Advice by optimization: the cheapest moves that would end the meeting at once."""

from typing import ClassVar, Literal

import numpy as np

from abm.common import limits
from abm.common.arrays import Array
from abm.common.lower_bound import MOST_SCORES, cheapest_moves, solver
from abm.common.settings import setting, share
from abm.formats import NUMERIC
from abm.meeting import Advice, Assessment, Grouping, Meeting
from abm.stages.base import Feedback
from abm.stages.consensus.within_epsilon import Goal, free_center, unit_costs
from abm.stages.feedback.refusers import refusers_so_far

# A linear program aims this far beyond its goal, since its solver is exact only to 1e-7.
MARGIN = 1e-6
TOO_LARGE = "values in the linear program of minimum cost", "set aim=epsilon and center=free, which need only a sort"
# A shared cap can be thousands of rounds, and a program is slow. After so many rounds, a plan is kept for as many.
PLAN_ROUNDS = 50


class CheapestMoves(Feedback):
    """Asks for the moves that reach consensus at the least cost (minimum_cost's)."""

    name = "minimum_cost"
    formats = NUMERIC
    reads_clusters = False
    paper = "Ben-Arieh and Easton 2007"
    explains: ClassVar = {
        "unit_cost": "What it costs to move each member by one unit.",
        "cost": "The cost of the advice: the sum of each move times the member's unit cost and weight.",
    }

    aim: Literal["epsilon", "target"] | None = setting(
        None, "Bring everyone within ε, or the group to the common target. Unset: what the stopping rule waits for."
    )
    margin: float = share(
        0.005,
        "Aim beyond the common target by this share of what remains to 1. Else those who take only part of the "
        "advice would approach it for ever.",
        tune=(0.005, 0.3),
    )

    def advise(self, meeting: Meeting, grouping: Grouping, assessment: Assessment) -> Advice:
        """After another measure than `within_epsilon`, the goal is that measure's default one."""
        format, reports = meeting.format, meeting.reports
        goal = assessment.workings if isinstance(assessment.workings, Goal) else Goal()
        # The paper's weights need not sum to 1, so the cost is in the units of the stated ones.
        weights = grouping.member_weights * meeting.weights.sum()
        aims_at_target = self.aim == "target" or (self.aim is None and meeting.common_stop)
        refusers, plan = refusers_so_far(meeting), meeting.advice
        if (
            (aims_at_target or goal.center == "mean")
            and plan
            and meeting.round > PLAN_ROUNDS
            and meeting.round % PLAN_ROUNDS
        ):
            wanted = reports.copy()
            wanted[plan.members, plan.cells] = plan.targets
        elif aims_at_target:
            wanted = to_target(meeting, meeting.target + self.margin * (1 - meeting.target), refusers)
        elif goal.center == "mean":
            wanted = around_mean(meeting, grouping.member_weights, goal)
        else:
            center, reach = free_center(meeting, grouping, goal.epsilon), goal.epsilon * (format.high - format.low)
            wanted = reports + meeting.opinions.clip(center - reach, center + reach) - meeting.opinions
        advice = Advice.toward(format, reports, format.clip(wanted), asked=meeting.weights > 0)
        moves = np.abs(advice.targets - advice.values_in(reports))
        advice.details["cost"] = float((weights * unit_costs(meeting))[advice.members] @ moves)
        if meeting.costs is not None:
            meeting.note("unit_cost", meeting.costs, "member")
        return advice


def to_target(meeting: Meeting, target: float, refusers: Array) -> Array:
    """The reports after the moves of the lower bound. The refusers stay put, if the others can do without them."""
    limits.check(meeting.scores.size, MOST_SCORES, *TOO_LARGE)
    format, members, alternatives = meeting.format, meeting.order.members, meeting.order.alternatives
    # The cheapest moves are seldom unique, so the solver must meet the same numbers in the same order.
    scores = np.round(members.take(meeting.scores)[:, alternatives.items], 12) + 0.0
    weights, target = members.take(meeting.weights), min(1.0, round(target, 12) + MARGIN)
    # In a task of rating, the scores are the ratings themselves.
    prices, centered = members.take(_prices(meeting)), np.allclose(np.nansum(scores, 1), 0)
    for fixed in (members.take(refusers), False):
        cost, moves = cheapest_moves(scores, fixed | (weights == 0), target, weights, prices, centered)
        if np.isfinite(cost):
            break
    moves = members.deal(moves)[:, alternatives.places]
    if centered and format.keeps_ratings:
        # Where a move would leave the scale, all of the member's ratings shift back, which keeps its centered scores.
        moved = format.utilities(meeting.reports) + moves
        moves = moves + np.maximum(0, -moved.min(1, keepdims=True)) - np.maximum(0, moved.max(1, keepdims=True) - 1)
    return format.shift(meeting.reports, moves)


def around_mean(meeting: Meeting, weights: Array, goal: Goal) -> Array:
    """The reports after the cheapest moves that leave everyone near the weighted mean."""
    format, order = meeting.format, meeting.order
    limits.check(meeting.opinions.size, MOST_SCORES, *TOO_LARGE)
    cells, places = format.cell_line(order), order.alternatives.places
    # A pair is turned so that its first alternative is the earlier one in the line.
    first, second = format.parts["alternative"], format.parts.get("second", format.parts["alternative"])
    turn = np.where(places[first] > places[second], -1.0, 1.0)
    values = order.members.take(turn * (format.features(meeting.opinions) - 0.5))[:, cells.items]
    weights, prices = order.members.take(weights), order.members.take(_prices(meeting))
    moves, counted = np.zeros(values.shape), weights > 0
    values, weights = (np.round(own[counted], 12) + 0.0 for own in (values, weights))
    moves[counted] = moves_around_mean(values, weights, prices[counted] * weights * len(weights), goal)
    return meeting.reports + turn * order.members.deal(moves)[:, cells.places] * (format.high - format.low)


def moves_around_mean(values: Array, weights: Array, prices: Array, goal: Goal) -> Array:
    """Minimize Σ price |x - o|, where g = Σ w x, |x - g| ≤ ε, and 1 - the mean over cells of Σ w |x - g| ≥ μ."""
    from scipy import sparse
    from scipy.optimize import linprog

    count, cells = values.size, values.shape[1]
    same, each = sparse.eye_array(count), sparse.kron(np.ones((len(values), 1)), sparse.eye_array(cells))
    weighed = sparse.kron(weights[None], sparse.eye_array(cells))
    # The unknowns: each value's rise and fall, how far it ends above and below g, and g.
    equations = sparse.block_array([[same, -same, -same, same, -each], [None, None, weighed, -weighed, None]])
    price, weight, none = np.tile(np.repeat(prices, cells), 2), np.tile(np.repeat(weights, cells), 2), np.zeros(cells)
    result = linprog(
        np.concatenate([price, np.zeros(2 * count), none]),
        A_ub=np.concatenate([np.zeros(2 * count), weight / cells, none])[None],
        b_ub=[max(0, 1 - goal.mean_level - MARGIN)],
        A_eq=equations,
        b_eq=np.concatenate([-values.ravel(), none]),
        bounds=[(0, None)] * 2 * count + [(0, max(0, goal.epsilon - MARGIN))] * 2 * count + [(-0.5, 0.5)] * cells,
        method=solver(count),
    )
    if not result.success:
        raise RuntimeError(f"the linear program of minimum cost failed: {result.message}")
    return (result.x[:count] - result.x[count : 2 * count]).reshape(values.shape)


def _prices(meeting: Meeting) -> Array:
    """Unit costs as shares of the largest. A tiny floor keeps a solver from moving free members for no gain."""
    costs = unit_costs(meeting)
    return np.maximum(costs / (costs.max() or 1), MARGIN)
