"""The plpr paper's feedback. Equation numbers are from doi:10.1007/s40747-021-00369-y."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from abm.common import limits
from abm.common.arrays import TOLERANCE, Array, compiled, first_lowest
from abm.common.settings import setting
from abm.meeting import Advice, Assessment, Grouping, Meeting
from abm.stages.base import Feedback
from abm.stages.consensus.plpr import least_cooperative


@dataclass
class PassedOver:
    """The cells in which a cluster was seen to refuse. A cluster is known by its members, since labels may change."""

    cells: dict[bytes, list[int]] = field(default_factory=dict)

    def enter(self, meeting: Meeting) -> None:
        if (advice := meeting.advice) is None or not len(advice.members):
            return
        # Mostly everyone now holds the advised value, which is much quicker to see than who refused.
        if (
            not _all_hold(meeting.reports, advice.members, advice.cells[0], advice.targets)
            and meeting.seen_to_refuse().any()
        ):
            self.cells.setdefault(meeting.rows[advice.members].tobytes(), []).append(advice.cells[0])

    def left(self, meeting: Meeting, labels: Array, closeness: Array) -> Array:
        """The clusters' closeness in each cell, with 1 where it is passed over. Once all are, all are open again."""
        left = closeness.copy()
        for cluster, own in enumerate(left):
            own[self.cells.get(meeting.rows[labels == cluster].tobytes(), [])] = 1
        if left.min() < 1 - TOLERANCE:
            return left
        self.cells.clear()
        return closeness


class PlprFeedback(Feedback):
    """Asks the cluster with the lowest level to adopt the collective value in its farthest cell (plpr's).

    >>> PlprFeedback(after_refusal="ask_again").after_refusal
    'ask_again'
    """

    name = "plpr"
    needs_clusters = True
    paper = "plpr, doi:10.1007/s40747-021-00369-y"
    explains: ClassVar = {
        "cluster": "The number of the cluster with the highest degree of non-cooperation (Eq. 19).",
        "advice": "Its members are asked to adopt the collective value in the cluster's farthest cell (Eq. 21).",
    }

    after_refusal: Literal["move_on", "ask_again"] = setting(
        "move_on",
        "If a member refuses Eq. 21's value: go on to the next pair and then the next cluster, or keep asking "
        "for the farthest pair.",
    )

    def advise(self, meeting: Meeting, grouping: Grouping, assessment: Assessment) -> Advice:
        """Eq. 21, as advice to each member of the cluster. Equally far cells draw lots."""
        worst, closeness = self._next_cluster(meeting, grouping, assessment)
        farthest = _farthest(closeness)
        if not len(farthest):
            return Advice.nothing(meeting.reports)
        cell = farthest[0]
        if len(farthest) > 1:
            places = meeting.format.cell_line(meeting.order).places[farthest]
            cell = meeting.streams["advice"].choice(farthest[np.argsort(places)])
        members = (grouping.labels == worst).nonzero()[0]
        cells = np.empty_like(members)
        cells.fill(cell)
        meeting.note("cluster", worst + 1)
        return Advice(members, cells, assessment.collective.take(cells, 0), details={"cluster": worst})

    def _next_cluster(self, meeting: Meeting, grouping: Grouping, assessment: Assessment) -> tuple[int, Array]:
        """The least cooperative cluster that has a cell left to ask for, and its closeness in each cell."""
        levels, closeness, passed = assessment.by_cluster, assessment.by_cluster_cell, meeting.state(PassedOver)
        if self.after_refusal == "move_on":
            passed.enter(meeting)
        if not passed.cells:
            worst, _ = least_cooperative(levels, closeness, grouping.weights)
            return worst, closeness[worst]
        left = passed.left(meeting, grouping.labels, closeness)
        clusters = np.flatnonzero(left.min(1) <= max(left.min(), 1 - TOLERANCE))
        worst = int(clusters[least_cooperative(levels[clusters], closeness[clusters], grouping.weights[clusters])[0]])
        return worst, left[worst]

    def has_more_to_try(self, meeting: Meeting) -> bool:
        return self.after_refusal == "move_on" and bool(meeting.seen_to_refuse().any())

    def round_cap(self, meeting: Meeting, clusters: int) -> int:
        """One cell of one cluster changes per round, so the cap lets each be asked three times, if time allows."""
        format = meeting.format
        affordable = limits.PLPR_WORK // (
            clusters * format.cells * format.depth + meeting.members * format.alternatives
        )
        return max(100, min(3 * clusters * format.cells, affordable, limits.ROUNDS))

    def requests_per_round(self, meeting: Meeting, clusters: int) -> float:
        return meeting.members / clusters


@compiled
def _farthest(closeness: Array) -> Array:
    """The cells that are farthest from the collective value: none if all are at that value."""
    lowest, cells, count = closeness[first_lowest(closeness, 0.0)], np.empty(len(closeness), np.int64), 0
    for cell in range(len(closeness)):
        if closeness[cell] <= lowest + TOLERANCE and closeness[cell] < 1 - TOLERANCE:
            cells[count], count = cell, count + 1
    return cells[:count]


@compiled
def _all_hold(reports: Array, members: Array, cell: int, targets: Array) -> bool:
    """Whether these members report the one value that they were advised in this cell."""
    values, advised, depth = reports.ravel(), targets.ravel(), targets.size // len(members)
    for member in members:
        for part in range(depth):
            if abs(values[(member * reports.shape[1] + cell) * depth + part] - advised[part]) > TOLERANCE:
                return False
    return True
