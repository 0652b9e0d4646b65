"""How near the truth a group is, where one is known."""

import numpy as np

from abm.common.arrays import TOLERANCE, Array
from abm.common.measures import distances, group_mean, observed_scores, weighted_mean
from abm.model import ConsensusModel


def truth_measures(model: ConsensusModel) -> dict[str, float]:
    """Columns of `runs`, or none without a truth. docs/truth.md defines each."""
    people, tally = model.population, model.tally
    if (truth := people.true_utilities) is None:
        return {}
    start, weights = tally.footprints.start[: len(people)], model.roster.first_counts
    before = _errors(start, weights, truth, model.format.centered)
    after = _errors(tally.scores, tally.weights, truth, model.format.centered)

    def best_leads(values: Array) -> float:
        """A tie counts as the share of the leaders that are truly best. NaN if some truth is unknown."""
        best = truth >= truth.max() - TOLERANCE
        return np.nan if np.isnan(truth).any() else float(best[values >= values.max() - TOLERANCE].mean())

    return {
        "group_error_start": before[0],
        "group_error": after[0],
        "member_error_start": before[1],
        "member_error": after[1],
        "best_led_at_start": best_leads(model.group.merit),
        "best_won": best_leads(model.moderator.select()),
    }


def _errors(scores: Array, weights: Array, truth: Array, centered: bool) -> tuple[float, float]:
    """The distance from the truth of the group's mean, and of a member on average."""
    known = ~np.isnan(scores + truth)
    weights, known = weights[known.any(1)], known[(rows := known.any(1))]
    if not weights.any():
        return np.nan, np.nan
    own, true = (observed_scores(values, known, centered) for values in (scores[rows], truth[None]))
    rated = weights @ known > 0
    return float(np.abs(group_mean(own - true, weights))[rated].mean()), weighted_mean(distances(own, true), weights)
