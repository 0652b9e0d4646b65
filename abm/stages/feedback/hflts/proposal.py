"""Whom and what the hflts moderator asks to change, before it chooses the step."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from abm.common import measures
from abm.common.arrays import TOLERANCE, Array, compiled, first_lowest, true_cells
from abm.meeting import Advice, Assessment, Grouping, Meeting
from abm.stages.consensus.hflts import levels
from abm.stages.feedback.hflts import refusals

# Whole hundredths: an exact cut would creep toward the goal for ever if anyone took less than was asked.
STEPS = np.arange(1, 101) / 100


@dataclass(eq=False)
class Proposal:
    """A round's advice before its step is chosen: the cells to change, and each one's way to the group.

    members, cells, reports, changes: one entry per requested cell. A step of 1 asks for the whole change.
    """

    meeting: Meeting
    grouping: Grouping
    assessment: Assessment
    threshold: float
    cluster: int
    members: Array
    cells: Array
    reports: Array
    changes: Array

    @classmethod
    def identify(cls, meeting: Meeting, grouping: Grouping, assessment: Assessment, threshold: float) -> "Proposal":
        """Eqs. 22 to 24. Nothing is asked if every cluster meets the threshold."""
        format, collective = meeting.format, assessment.collective
        values, goal = format.features(meeting.opinions), format.features(collective[None])[0]
        worst, asked = first_lowest(assessment.by_cluster, TOLERANCE), np.zeros(values.shape, bool)
        if assessment.by_cluster[worst] < threshold - TOLERANCE:
            _mark_outlying(values, goal, grouping.labels, worst, format.cells_by_alternative, threshold, asked)
        members, cells = true_cells(asked)
        reports = meeting.reports[members, cells]
        return cls(
            meeting, grouping, assessment, threshold, worst, members, cells, reports, collective[cells] - reports
        )

    @cached_property
    def sizes(self) -> Array:
        """Each change as a share of its cell's range."""
        features = self.meeting.format.features
        return np.abs(features(self.assessment.collective[None])[0, self.cells] - features(self.reports))

    def __len__(self) -> int:
        return len(self.members)

    def advice(self, step: float) -> Advice:
        """Eq. 25."""
        if step <= 0 or not len(self.members):
            return Advice.nothing(self.meeting.reports)
        targets = self.meeting.format.move(self.reports, self.changes, step)
        self.meeting.note("cluster", self.cluster + 1)
        details = {"step": step, "cluster": self.cluster, "shortfall": self.shortfall}
        return Advice(self.members, self.cells, targets, details=details)

    @property
    def shortfall(self) -> float:
        """How far the group is from the common target if that stops the run, and else from the threshold."""
        meeting, assessment = self.meeting, self.assessment
        if meeting.common_stop:
            return meeting.target - meeting.agreement
        return self.shortfall_after(0) if assessment.acceptable is None else self.threshold - assessment.level

    def shortfall_after(self, step: float) -> float:
        """The same, if all who are asked took this step and the weights stayed as they are."""
        meeting, format, grouping = self.meeting, self.meeting.format, self.grouping
        values = (meeting.reports if meeting.common_stop else meeting.opinions).copy()
        values[self.members, self.cells] += step * self.changes
        if meeting.common_stop:
            scores = format.observed_scores(values, meeting.observed)
            return meeting.target - measures.agreement(scores, meeting.weights)
        return self.threshold - levels(format.features(values), grouping.labels, grouping.within, grouping.weights)[-1]

    @cached_property
    def least_shortfall(self) -> float:
        return self.shortfall_after(1)

    @cached_property
    def enough(self) -> float:
        """The step that would just close the shortfall if all took it; 1 if none would, or if the run needs more."""
        if self.least_shortfall > TOLERANCE or self.shortfall <= TOLERANCE:
            return 1.0
        return float(STEPS[bisect_left(STEPS, True, key=lambda step: self.shortfall_after(step) <= TOLERANCE)])

    @property
    def share_taken(self) -> float:
        return refusals.share_taken(self.meeting)

    @cached_property
    def acceptable_move(self) -> float:
        return refusals.acceptable_move(self.meeting)


@compiled
def _mark_outlying(
    values: Array, goal: Array, labels: Array, cluster: int, cells_of: Array, threshold: float, asked: Array
) -> None:
    """The cells of a cluster's members that are below the threshold, in alternatives that are below it too."""
    allowed, count = 1 - threshold + TOLERANCE, cells_of.shape[1]
    for member in range(len(values)):
        for alternative in range(len(cells_of) if labels[member] == cluster else 0):
            gap = 0.0
            for place in range(count):
                cell = cells_of[alternative, place]
                gap += abs(values[member, cell] - goal[cell]) / count
            for place in range(count if gap > allowed else 0):
                cell = cells_of[alternative, place]
                asked[member, cell] |= abs(values[member, cell] - goal[cell]) > allowed
