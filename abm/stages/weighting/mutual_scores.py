"""Weights from the members' scores of each other. Equation numbers are from doi:10.1016/j.dss.2016.01.002.

A trust link stands for a rater's scores of skill, cooperation and fairness, with a strength of 1 for 100 points.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from abm.common.arrays import TOLERANCE, Array
from abm.common.settings import share
from abm.meeting import Assessment, Grouping, Meeting, per_member
from abm.stages.base import Penalty, Weighting
from abm.stages.consensus.similarity import distances_to_others
from abm.stages.ordered_means import dominance
from abm.trust import TrustNetwork

PAPER = "Dong, Zhang and Herrera-Viedma 2016"


class MutualScores(Weighting):
    """Each member shares one vote among those whom it trusts, and weighs as the votes that it gets (dong2016's)."""

    name = "mutual_scores"
    uses_trust = True
    paper = PAPER
    explains: ClassVar = {"member_weight": "Each member's weight λ, from the scores that the others give it (Eq. 11)."}

    def weigh(self, meeting: Meeting, labels: Array) -> Grouping:
        return Grouping.of(labels, _uncut_votes(meeting))


@dataclass
class Offenses:
    """How often each member's scores were cut for each reason, and the latest judgments, which count a round later."""

    refused: Array = per_member(0)
    dishonest: Array = per_member(0)
    outlying: Array = per_member(0)
    refuses_now: Array = per_member(False)
    dishonest_now: Array = per_member(False)
    outlying_now: Array = per_member(False)


class ScoreCuts(Penalty):
    """Raters cut their scores of a member who refuses, is dishonest, or is far from the others (dong2016's)."""

    name = "score_cuts"
    uses_trust = True
    paper = PAPER
    explains: ClassVar = {
        "refusal": "The share of its distance to the collective that each member did not cover (Eqs. 16 to 19).",
        "favorite_position": "The position that each member now gives to the group's last favorite (Eqs. 20 and 21).",
        "distance_to_others": "Each member's mean distance to the other members (Eq. 22).",
    }

    penalty: float = share(0.2, "θ: the share of the scale by which a flagged member's scores are cut.", tune=(0, 1))
    refusal: float = share(0.8, "α: a member refuses if it leaves this share of its distance to the collective.")
    dishonesty: float = share(
        0.5, "β: a member is dishonest if the group's favorite is not in this top share of its ranking."
    )
    outlier_distance: float = share(
        0.35, "γ: a member is an outlier if its mean distance to the others is this or more."
    )

    def review(self, meeting: Meeting, grouping: Grouping, assessment: Assessment) -> None:
        """As in the paper's Step 5, the scores that follow from this round's answers are those of the next round."""
        seen = meeting.state(Offenses)
        seen.refused = seen.refused + seen.refuses_now
        seen.dishonest = seen.dishonest + seen.dishonest_now
        seen.outlying = seen.outlying + seen.outlying_now
        refusal, position = _refusal(meeting, assessment.collective), _position(meeting, assessment.collective)
        distance = distances_to_others(meeting.format.features(meeting.reports), meeting.weights)
        seen.refuses_now = refusal >= max(self.refusal - TOLERANCE, TOLERANCE)
        seen.dishonest_now = position > math.floor(self.dishonesty * meeting.format.alternatives + 0.5 + TOLERANCE)
        seen.outlying_now = distance >= self.outlier_distance - TOLERANCE
        for name, values in (("refusal", refusal), ("favorite_position", position), ("distance_to_others", distance)):
            meeting.note(name, values, "member")

    def apply(self, meeting: Meeting, grouping: Grouping) -> Grouping:
        """Each weight changes by the factor by which the cuts change the member's votes."""
        seen, uncut = meeting.state(Offenses), _uncut_votes(meeting)
        skill, cooperation, fairness = seen.outlying, seen.outlying + seen.refused, seen.dishonest
        left = sum(
            votes(meeting.trust(), self.penalty * cuts) if cuts.any() else uncut
            for cuts in (skill, cooperation, fairness)
        )
        factors = np.divide(left / 3, uncut, out=np.ones(meeting.members), where=uncut > 0)
        return self.penalized(grouping, factors) if (grouping.member_weights * factors).any() else grouping

    def flagged(self, meeting: Meeting) -> Array:
        seen = meeting.state(Offenses)
        return (seen.refused > 0) | seen.refuses_now


def votes(network: TrustNetwork, cuts: Array) -> Array:
    """Eqs. 7 and 11 for one attribute: the sum of each member's normalized scores, after its cut.

    A rater without links gives all others full marks. That is summed without listing the pairs.
    """
    size, sources = network.members, network.sources
    scores, marks = _above_zero(network.strengths - cuts[network.targets]), _above_zero(1 - cuts)
    by_link = scores * _inverse(np.bincount(sources, scores, size))[sources]
    per_mark = _inverse(marks.sum() - marks) * (np.bincount(sources, minlength=size) == 0)
    return np.bincount(network.targets, by_link, size) + marks * _above_zero(per_mark.sum() - per_mark)


def _uncut_votes(meeting: Meeting) -> Array:
    return meeting.cached("votes", lambda network: votes(network, np.zeros(network.members)), meeting.trust())


def _above_zero(values: Array) -> Array:
    """Five cuts of 0.2 must leave nothing of 1, and not a rounding error that is then normalized."""
    return values * (values > TOLERANCE)


def _inverse(totals: Array) -> Array:
    return (totals > TOLERANCE) / np.maximum(totals, TOLERANCE)


def _refusal(meeting: Meeting, collective: Array) -> Array:
    """Eqs. 16 to 19, over the cells that a member was asked to change. 0 for one who was not asked."""
    format, advice = meeting.format, meeting.advice
    if advice is None or meeting.previous_reports is None:
        return np.zeros(meeting.members)
    before, after = (advice.values_in(format.features(own)) for own in (meeting.previous_reports, meeting.reports))
    way, move = format.features(collective[None])[0, advice.cells] - before, after - before
    inside = (move * way >= 0) & (np.abs(move) <= np.abs(way) + TOLERANCE)
    covered, distance = (np.bincount(advice.members, np.abs(own), meeting.members) for own in (move * inside, way))
    return (distance - covered) * _inverse(distance)


def _position(meeting: Meeting, collective: Array) -> Array:
    """Eq. 20: where each member ranks the collective's favorite, from 1. A tie is settled in the member's favor."""
    group, own = dominance(meeting.format, collective[None])[0], dominance(meeting.format, meeting.reports)
    favorite = own[:, group >= group.max() - TOLERANCE].max(1, keepdims=True)
    return 1 + (own > favorite + TOLERANCE).sum(1)
