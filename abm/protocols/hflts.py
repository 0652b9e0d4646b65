"""hflts: hesitant linguistic terms, trust, and a learned feedback step.

Equation numbers are from "Machine-assisted adaptive feedback consensus method for large-scale group
decision making based on reinforcement learning".
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from abm.advice import Advice
from abm.arrays import TOLERANCE, Array, compiled, normalized, pooled
from abm.errors import InputError
from abm.formats import Format, Hesitant
from abm.meeting import Assessment, Grouping, Meeting
from abm.protocols.clustered import CLUSTERING_HELP, WEIGHTING_HELP, ClusteredProtocol, Clustering, Weighting
from abm.settings import setting, share


class Hflts(ClusteredProtocol):
    """Asks the cluster with the lowest consensus to move its outlying cells a step toward the group.

    The paper: trust and similarity decide clusters and weights, and a DDPG agent chooses the step.
    Our readings: credibility is a member's share of all trust received, and a cluster's level uses the
    weights within it. `greedy` and `backoff` are our controls.
    """

    name = "hflts"

    clustering: Clustering = setting("trust_kmeans", CLUSTERING_HELP)
    weighting: Weighting = setting("trust", WEIGHTING_HELP)
    threshold: float = share(0.9, "γ: the level at which the published rule stops, and below which members are asked.")
    step_rule: Literal["ddpg", "fixed", "random", "linear", "greedy", "backoff"] = setting(
        "fixed", "How the feedback step δ is chosen each round."
    )
    step: float = share(0.3, "The step of the fixed rule.", when={"step_rule": ("fixed",)})
    granularities: tuple[Annotated[int, Field(ge=2, le=101)], ...] = setting(
        (7, 9), "Numbers of terms on the scales that generated members use, in turn.", min_length=1
    )
    refined_score: bool = setting(True, "Discount a term set by its hesitation (Eq. 3). False is Eq. 1 alone.")
    criterion_weights: tuple[NonNegativeFloat, ...] | None = setting(
        None, "The weight of each criterion in the final choice. Unset: equal."
    )

    def make_format(self, alternatives: int, criteria: int) -> Format:
        return Hesitant(alternatives, criteria, self.granularities, self.refined_score)

    def check(self, members: int, format: Format) -> None:
        super().check(members, format)
        weights = self.criterion_weights
        if weights is not None and (len(weights) != format.criteria or not any(weights)):
            raise InputError(
                f"{self.name}.criterion_weights: give one weight for each of the {format.criteria} criteria, not all 0"
            )

    def measure(self, meeting: Meeting, grouping: Grouping) -> Assessment:
        """Eqs. 15 to 21."""
        collective, by_member, by_cluster, level = levels(
            meeting.opinions, grouping.labels, grouping.within, grouping.weights
        )
        return Assessment(level, level >= self.threshold - TOLERANCE, collective, {"by_cluster": by_cluster}, by_member)

    def advise(self, meeting: Meeting, grouping: Grouping, assessment: Assessment) -> Advice:
        """Eqs. 22 to 25."""
        worst = int(assessment.details["by_cluster"].argmin())
        if assessment.details["by_cluster"][worst] >= self.threshold - TOLERANCE:
            return Advice.nothing(meeting.reports)
        members, cells = _identified(
            meeting.opinions, assessment.collective, grouping.labels == worst, meeting.format.criteria, self.threshold
        )
        reports = meeting.reports[members, cells]
        full = Advice(members, cells, assessment.collective[cells])
        step = self.choose_step(meeting, grouping, assessment, full)
        if step <= 0:
            return Advice.nothing(meeting.reports)
        targets = meeting.format.move(reports, full.targets - reports, step)
        return Advice(members, cells, targets, details={"step": step, "cluster": worst})

    def choose_step(self, meeting: Meeting, grouping: Grouping, assessment: Assessment, full: Advice) -> float:
        """δ for this round. `full` is the advice at a step of 1."""
        if self.step_rule == "fixed":
            return self.step
        if self.step_rule == "random":
            return float(meeting.streams["advice"].uniform(0.1, 0.3))
        if self.step_rule == "linear":
            return min(1.0, 0.1 + 0.05 * meeting.round)
        raise NotImplementedError(self.step_rule)

    def select(self, meeting: Meeting, collectives: list[Array]) -> Array:
        """Eq. 32."""
        criteria = meeting.format.criteria
        return collectives[-1].reshape(-1, criteria) @ normalized(np.array(self.criterion_weights or [1.0] * criteria))


@compiled
def levels(values: Array, labels: Array, within: Array, weights: Array) -> tuple[Array, Array, Array, float]:
    """The collective matrix, and the consensus level of each member, of each cluster and of the group."""
    collective = pooled(values, np.zeros_like(labels), weights[labels] * within)[0]
    by_member, by_cluster = np.empty(len(values)), np.zeros(len(weights))
    for member in range(len(values)):
        gap = 0.0
        for cell in range(len(collective)):
            gap += abs(values[member, cell] - collective[cell])
        by_member[member] = 1 - gap / len(collective)
        by_cluster[labels[member]] += within[member] * by_member[member]
    return collective, by_member, by_cluster, min(1.0, (weights * by_cluster).sum())


@compiled
def _identified(
    values: Array, collective: Array, chosen: Array, criteria: int, threshold: float
) -> tuple[Array, Array]:
    """Eqs. 23 and 24: the chosen members' cells below the threshold, in alternatives that are below it too."""
    asked, allowed = np.zeros(values.shape, np.bool_), 1 - threshold + TOLERANCE
    for member in np.flatnonzero(chosen):
        for start in range(0, len(collective), criteria):
            gap = 0.0
            for cell in range(start, start + criteria):
                gap += abs(values[member, cell] - collective[cell]) / criteria
            for cell in range(start, start + criteria):
                asked[member, cell] = gap > allowed and abs(values[member, cell] - collective[cell]) > allowed
    places = np.flatnonzero(asked)
    return places // len(collective), places % len(collective)
