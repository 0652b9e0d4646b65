"""What the moderator asks of the members."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from abm.common.arrays import TOLERANCE, Array, true_cells
from abm.common.errors import InputError
from abm.formats import Format

# A member whose report goes less than this share of the advised way is seen to refuse.
VISIBLE_UPTAKE = 0.1


@dataclass(slots=True)
class Advice:
    """One entry per requested cell, sorted by member: "report `targets[k]` in cell `cells[k]`".

    members, cells, targets: for each request, who is asked, about which cell, and for which value.
    sources: the cluster whose opinion each target comes from; None if it is the whole group's.
    details: small values that the protocol wants kept in the history, such as its step.

    >>> from abm.formats import Scores
    >>> Advice.toward(Scores(2), np.array([[2.0, 8.0], [6.0, 4.0]]), np.array([6.0, 4.0]), step=0.5).for_member(0)
    {0: 4.0, 1: 6.0}
    """

    members: Array
    cells: Array
    targets: Array
    sources: Array | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def toward(
        cls, format: Format, reports: Array, position: Array, step: Array | float = 1.0, asked: Array | None = None
    ) -> "Advice":
        """Ask members to go a share of the way to a position, which is one row or one per member.

        format, reports: those of the meeting.
        position: the preference to move toward.
        step: the share of the way, as one number or one per member.
        asked: a mask of shape (members,) or (members, cells). Without it, everyone is asked about every cell.

        A cell that would not change, or whose position is NaN, is no request.
        """
        change = position - reports
        share = np.asarray(step, float).reshape(-1, 1)
        wanted = format.size(change) * np.abs(share) > TOLERANCE
        if asked is not None:
            if len(asked) != len(reports) or asked.dtype != bool:
                raise InputError("asked should be True or False for each member, or for each member and cell")
            wanted &= asked.reshape(len(reports), -1)
        members, cells = true_cells(wanted)
        return cls(members, cells, format.move(reports, change, share)[wanted])

    @classmethod
    def nothing(cls, reports: Array) -> "Advice":
        """Ask nobody. `reports` are the meeting's."""
        nobody = np.zeros(0, np.int64)
        return cls(nobody, nobody, np.zeros((0, *reports.shape[2:])))

    def __len__(self) -> int:
        return len(self.members)

    @property
    def members_asked(self) -> int:
        """How many members get a request."""
        return int(np.count_nonzero(self.members[1:] != self.members[:-1])) + 1 if len(self.members) else 0

    def values_in(self, preferences: Array) -> Array:
        """The requested cells of some preferences, with one entry per request."""
        # On large groups, one index is several times faster than two.
        cells = preferences.reshape(-1, *preferences.shape[2:])
        return cells.take(self.members * preferences.shape[1] + self.cells, 0)

    def entries_of(self, member: int) -> slice:
        """Where one member's requests are in the arrays."""
        return slice(*np.searchsorted(self.members, [member, member + 1]))

    def for_member(self, member: int) -> dict[int, Any]:
        """The target for each cell that a member is asked to change."""
        own = self.entries_of(member)
        return dict(zip(self.cells[own].tolist(), self.targets[own].tolist(), strict=True))

    def renumbered(self, rows: Array) -> "Advice":
        """With member i called `rows[i]`, and without those whose row is -1. The rows must keep their order."""
        kept = rows[self.members] >= 0
        return replace(self.part(kept), members=rows[self.members[kept]])

    def part(self, entries: Array | slice) -> "Advice":
        sources = None if self.sources is None else self.sources[entries]
        return Advice(self.members[entries], self.cells[entries], self.targets[entries], sources, self.details)

    def taken(self, before: Array, after: Array) -> tuple[Array, Array]:
        """Per member: how far its report went in the advised direction, and how far it was asked to go."""
        start = self.values_in(before)
        asked = (self.targets - start).reshape(len(self), before[0, 0].size)
        moved = (self.values_in(after) - start).reshape(asked.shape)
        followed = np.bincount(self.members, (moved * np.sign(asked)).sum(1), len(before))
        return followed, np.bincount(self.members, np.abs(asked).sum(1), len(before))


def refused(followed: Array, asked: Array) -> Array:
    """From `Advice.taken`: a mask of the members whose reports hardly followed the advice."""
    return followed < VISIBLE_UPTAKE * asked - TOLERANCE
