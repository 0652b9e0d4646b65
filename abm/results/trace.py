"""A run's trace, as tidy tables under the user's names and on the user's scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from abm.common.arrays import Array
from abm.meeting import Note
from abm.model import ConsensusModel
from abm.results.items import tidy
from abm.trust import TrustNetwork

Columns = dict[str, Any]
PARTS = ("alternative", "second", "criterion")
TRIPLE = ("theta", "mu", "nu")
# Where a quantity has two axes of one kind, the second goes in a column of its own.
SECOND_AXIS = {"member": "other_member", "cluster": "other_cluster", "alternative": "second", "index": "other_index"}
NAMED_LABELS = ("member", "other_member", *PARTS, "part")
NUMBERED_LABELS = ("cluster", "other_cluster", "index", "other_index")
# The moderator's own quantities that are preferences, and so go on the user's scale.
PREFERENCES = ("corrected", "centers", "collective", "trusted_opinion")


def trace_tables(model: ConsensusModel) -> dict[str, Columns]:
    """The columns of `preferences`, `advice`, `links` and `trace`. docs/explain.md defines each."""
    history, labels, count = model.history, Labels(model), model.format.cells
    preferences, advice, links, trace, previous = [], [], [], [], history.reports.start
    rounds = zip(history.rounds, history.beliefs, history.reports, strict=True)
    for number, (round, beliefs, reports) in enumerate(rounds):
        present = np.flatnonzero(round.grouping.labels >= 0)
        cells = np.repeat(present, count), np.tile(np.arange(count), len(present))
        preferences.append(labels.cells(number, *cells, {"belief": beliefs[cells], "report": reports[cells]}, "report"))
        asked = round.advice.members, round.advice.cells
        values = {"before": previous[asked], "target": round.advice.targets, "after": reports[asked]}
        advice.append(labels.cells(number, *asked, values, "target") | {"uptake": round.uptake})
        links.append(labels.links(number, round.trust or TrustNetwork.empty(0), present))
        trace += [labels.note(number, note) for note in round.notes]
        previous = reports
    trace += [labels.note(model.round, note) for note in selection_notes(model)]
    tables = {"preferences": preferences, "advice": advice, "links": links, "trace": trace}
    return {name: _joined(blocks) for name, blocks in tables.items()}


class Labels:
    """Turns rows and cells into names, and a format's values into the numbers of the user's file."""

    def __init__(self, model: ConsensusModel) -> None:
        people, self.format = model.population, model.format
        self.members = np.array(model.roster.names, object)
        alternatives, criteria = np.array(people.alternatives, object), np.array(people.criteria, object)
        self.names = {"alternative": alternatives, "second": alternatives, "criterion": criteria}
        # A mean over criteria with different scales is on none of them.
        self.criterion = self.format.parts.get("criterion", np.zeros(self.format.cells, int))
        one_scale = "criterion" in self.format.parts or people.scale.is_shared
        rated = self.format.keeps_ratings and not people.generated and people.scale.kind != "pairs"
        self.scale = people.scale if rated and one_scale else None

    def numbers(self, values: Array, cells: Array) -> Array:
        if self.scale is None:
            return values
        scale = self.scale.of(self.criterion[cells])
        return tidy(scale.numbers(self.format.features(values)))

    def cells(self, round: int, members: Array, cells: Array, values: dict[str, Array], degrees_of: str) -> Columns:
        """A row per cell of a member. Of Pythagorean triples, the values are θ, and one of them adds μ and ν."""
        columns = {"round": np.full(len(members), round), "member": self.members[members], **self._parts(cells)}
        if self.format.depth == 1:
            return columns | {name: self.numbers(own, cells) for name, own in values.items()}
        degrees = dict(zip(TRIPLE[1:], values[degrees_of].T[1:], strict=True))
        return columns | {name: own[:, 0] for name, own in values.items()} | degrees

    def links(self, round: int, network: TrustNetwork, present: Array) -> Columns:
        kept = np.isin(network.sources, present) & np.isin(network.targets, present)
        ends = {"source": self.members[network.sources[kept]], "target": self.members[network.targets[kept]]}
        return {"round": np.full(kept.sum(), round), **ends, "strength": network.strengths[kept]}

    def note(self, round: int, note: Note) -> Columns:
        """A row per number. Axes that the stage did not name are counted through in `index`."""
        shape, axes = note.values.shape, note.axes
        indices = np.indices((*shape[: len(axes)], int(np.prod(shape[len(axes) :])))).reshape(len(axes) + 1, -1)
        values = note.values.ravel()
        found: Columns = {}
        for axis, index in zip(axes, indices, strict=False):
            name = SECOND_AXIS[axis] if axis in found else axis
            if axis == "cell":
                found |= self._parts(index)
                values = self.numbers(values, index) if note.name in PREFERENCES else values
            elif axis == "member":
                found[name] = self.members[note.rows[index]]
            else:
                found[name] = self.names[axis][index] if axis in self.names else index + 1.0
        if axes[-1:] == ("cell",) and shape[len(axes) :] == (len(TRIPLE),):
            found["part"] = np.array(TRIPLE, object)[indices[-1]]
        elif len(shape) > len(axes):
            found["other_index" if "index" in found else "index"] = indices[-1] + 1.0
        same = {"round": round, "stage": note.stage, "quantity": note.name}
        same |= dict.fromkeys(NAMED_LABELS) | dict.fromkeys(NUMBERED_LABELS, np.nan)
        filled = {
            name: np.full(len(values), one, object if isinstance(one, str) else None) for name, one in same.items()
        }
        return filled | found | {"value": values}

    def _parts(self, cells: Array) -> Columns:
        named = {part: self.names[part][numbers[cells]] for part, numbers in self.format.parts.items()}
        return {part: named.get(part, np.full(len(cells), None)) for part in PARTS}


def selection_notes(model: ConsensusModel) -> list[Note]:
    """What the selection reports if the run ends now."""
    meeting = model.moderator.meeting
    meeting.notes = []
    meeting.note("value", model.moderator.select(), "alternative")
    return meeting.notes


def _joined(blocks: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
