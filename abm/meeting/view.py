"""The moderator's view of a run."""

from collections.abc import Callable, Sequence
from dataclasses import field, fields, is_dataclass
from operator import is_not
from typing import Any, Literal, NamedTuple, TypeVar, get_args

import numpy as np

from abm.common.arrays import Array, positions
from abm.common.errors import InputError, unknown
from abm.common.streams import Streams
from abm.formats import Format
from abm.meeting.advice import Advice, refused
from abm.population.order import Order
from abm.trust import TrustNetwork

Value = TypeVar("Value")
Axis = Literal["member", "cluster", "alternative", "cell", "criterion", "index"]


class Attendance(NamedTuple):
    """Who is present. `rows` are their rows among all `total` members so far. The rest is as in `Meeting`."""

    rows: Array
    total: int
    order: Order
    trust: Callable[[], TrustNetwork]
    stated_weights: Array | None
    observed: Array | None
    costs: Array | None
    is_everyone: bool = False

    def of(self, values: Array) -> Array:
        """The values of those present, from those of all members."""
        return values if len(values) == len(self.rows) else values[self.rows]


class Note(NamedTuple):
    """A quantity for the trace. `rows` are those of the members who were present."""

    stage: str
    name: str
    values: Array
    axes: tuple[Axis, ...]
    rows: Array


def per_member(start: float) -> Any:
    """A field of a stage's state with one value per member, which follows members as they join and leave.

    start: the value of a member who is new. It also sets the type, so write 0.0 for fractions.

    >>> from dataclasses import dataclass
    >>> @dataclass
    ... class Warnings:
    ...     given: Array = per_member(0.0)

    In a stage, `meeting.state(Warnings).given` is then an array with a value for each member who is present.
    """
    return field(default=None, metadata={"start": start})


class Meeting:
    """A protocol's whole view of a run: reports and trust links, never beliefs or behaviors.

    Every array has one row per member who is present. `rows` are those members' rows in the model.

    members: how many are present. round: rounds of feedback so far. max_rounds: the cap, once round 0 is assessed.
    format: the operations on preferences. alternatives, criteria: their names.
    reports: as given. opinions: the same after the correction index, if that is on.
    scores, agreement: centered scores and common agreement of the reports; NaN marks a gap in the file.
    observed: False at those gaps, or None. trust: a function that gives the present `TrustNetwork`.
    stated_weights: from the members' file, or None. weights: the same, or else 1. costs: each one's cost of moving.
    order: the lines in which a rule should take members and alternatives, if it needs an order.
    target: the agreement that the common stopping rule waits for. common_stop: whether that rule is in force.
    advice: the last advice, given when the reports were `previous_reports`.
    changed_rows: in a large group, the few members whose reports can have changed since then. None if any can.
    memberships: (members, clusters), if the clustering is fuzzy. streams: random generators by name.
    memory: free notes for this run. approximations: names of any shortcuts that a stage took.
    """

    reports: Array
    opinions: Array
    scores: Array
    agreement: float
    target: float
    max_rounds: int

    def __init__(
        self,
        format: Format,
        streams: Streams,
        attendance: Attendance,
        alternatives: Sequence[str],
        criteria: Sequence[str],
        tracing: bool = False,
    ) -> None:
        self.format, self.streams, self.tracing = format, streams, tracing
        self.alternatives, self.criteria = list(alternatives), list(criteria)
        self.round, self.common_stop, self.stage = 0, False, ""
        self.previous_reports: Array | None = None
        self.advice: Advice | None = None
        self.changed_rows: Array | None = None
        self.memberships: Array | None = None
        self.memory: dict[str, Any] = {}
        self.approximations: set[str] = set()
        self.notes: list[Note] = []
        self._states: dict[type, Any] = {}
        self._shelf: dict[tuple[type, str], Array] = {}
        self._attend(attendance)

    def state(self, kind: type[Value]) -> Value:
        """A stage's state in this run: one object of a class of its own, made on first use.

        >>> from dataclasses import dataclass
        >>> @dataclass
        ... class Warnings:
        ...     given: Array = per_member(0.0)
        >>> meeting.state(Warnings).given += meeting.seen_to_refuse()  # doctest: +SKIP
        """
        if kind not in self._states:
            self._states[kind] = state = kind()
            for name, start in _per_member_fields(state):
                setattr(state, name, np.full(self.members, start))
        return self._states[kind]

    def cached(self, name: str, compute: Callable[..., Value], *inputs: Any) -> Value:
        """`compute(*inputs)`, reused while the inputs are the very same objects, and nobody joins or leaves."""
        known = self._cache.get(name)
        if known is None or any(map(is_not, known[0], inputs)):
            known = self._cache[name] = (inputs, compute(*inputs))
        return known[1]

    def note(self, name: str, values: Any, *axes: Axis) -> None:
        """Report a quantity to the trace, and say what each of its axes runs over. Without a trace, do nothing."""
        if self.tracing:
            note = Note(self.stage, name, np.array(values, float), axes, self.rows)
            self._check_axes(note)
            self.notes.append(note)

    def advice_taken(self) -> tuple[Array, Array]:
        """Per member: how far its report followed the last advice, and how far it was asked to go."""
        if self.advice is None or self.previous_reports is None:
            return np.zeros(self.members), np.zeros(self.members)
        return self.cached("advice_taken", Advice.taken, self.advice, self.previous_reports, self.reports)

    def seen_to_refuse(self) -> Array:
        """A mask of the members whose reports hardly followed the last advice."""
        return refused(*self.advice_taken())

    def reseat(self, attendance: Attendance, reports: Array) -> None:
        """Carry all that is known over to those now present, given the reports of all members."""
        old_rows, before = self.rows, positions(self.rows, attendance.total)[attendance.rows]
        self._attend(attendance)
        self.reports = attendance.of(reports)
        if self.previous_reports is not None:
            self.previous_reports = self.previous_reports[before]
            self.previous_reports[before < 0] = self.reports[before < 0]
        if self.memberships is not None:
            self.memberships = self.memberships[before]
            self.memberships[before < 0] = 1 / self.memberships.shape[1]
        if self.advice is not None:
            self.advice = self.advice.renumbered(positions(self.rows, attendance.total)[old_rows])
        for kind, state in self._states.items():
            for name, start in _per_member_fields(state):
                # The shelf keeps the values of those who are away, until they return.
                values = getattr(state, name)
                shelf = np.full((attendance.total, *values.shape[1:]), start, values.dtype)
                if (known := self._shelf.get((kind, name))) is not None and known.shape[1:] == values.shape[1:]:
                    shelf[: len(known)] = known
                shelf[old_rows] = values
                self._shelf[kind, name] = shelf
                setattr(state, name, shelf[self.rows])

    def _check_axes(self, note: Note) -> None:
        """A wrong axis would put the values under the wrong names."""
        lengths = {"member": self.members, "alternative": len(self.alternatives), "cell": self.format.cells}
        for place, axis in enumerate(note.axes):
            if axis not in get_args(Axis):
                raise unknown("axis", axis, get_args(Axis))
            shape = note.values.shape
            if place >= len(shape) or shape[place] != lengths.get(axis, shape[place]):
                raise InputError(f"the note {note.name!r} has the shape {shape}, which is not one value per {axis}")

    def _attend(self, attendance: Attendance) -> None:
        self.attendance = attendance
        self.rows, _, self.order, self.trust, self.stated_weights, self.observed, self.costs, _ = attendance
        self.members = len(self.rows)
        self.weights = np.ones(self.members) if self.stated_weights is None else self.stated_weights
        self._cache: dict[str, tuple[tuple, Any]] = {}


def _per_member_fields(state: Any) -> list[tuple[str, float]]:
    declared = fields(state) if is_dataclass(state) else ()
    return [(one.name, one.metadata["start"]) for one in declared if "start" in one.metadata]
