"""What every preference format can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from abm.common.arrays import Array, compiled, pooled
from abm.common.measures import observed_scores
from abm.population import Answers, PopulationSettings
from abm.population.generators import draw_values
from abm.population.order import Line, Order


class Format(ABC):
    """Operations on preferences of shape (members, cells), or (members, cells, depth) for triples.

    A cell is the smallest thing that a member can be asked to change. Behaviors, trust, the correction
    index and the measures use these operations alone, and so work under every protocol.
    """

    name: ClassVar[str]
    depth: ClassVar[int] = 1
    # Whether a member's level of ratings survives, and not only the differences between them.
    keeps_ratings: ClassVar[bool] = True
    # Whether the measures ignore that level. They do not in a run whose task is to rate.
    centered: bool = True
    low: float = 0.0
    high: float = 1.0

    def __init__(self, alternatives: int, criteria: int = 1) -> None:
        self.alternatives = alternatives
        self.criteria = criteria

    @property
    @abstractmethod
    def cells(self) -> int: ...

    @cached_property
    def parts(self) -> dict[str, Array]:
        """What each cell is about: its "alternative", and perhaps a "second" one or a "criterion", by number."""
        alternative, criterion = np.divmod(np.arange(self.cells), self.cells // self.alternatives)
        return {"alternative": alternative} | ({"criterion": criterion} if self.cells > self.alternatives else {})

    def cell_names(self, alternatives: Sequence[str], criteria: Sequence[str]) -> list[str]:
        """Such as "Park", "Park: cost" or "Park>Pool"."""
        names = [alternatives[index] for index in self.parts["alternative"]]
        for part, mark, known in (("second", ">", alternatives), ("criterion", ": ", criteria)):
            if part in self.parts:
                names = [name + mark + known[index] for name, index in zip(names, self.parts[part], strict=True)]
        return names

    def cell_line(self, order: Order) -> Line:
        """The cells in the order of the alternatives and criteria that they are about."""
        if not order.alternatives.shuffled:
            return Line(self.cells)
        places = order.alternatives.places
        first, second = (places[self.parts.get(part, self.parts["alternative"])] for part in ("alternative", "second"))
        criterion = order.criteria.places[self.parts.get("criterion", np.zeros(self.cells, int))]
        return Line(np.lexsort((criterion, np.maximum(first, second), np.minimum(first, second))))

    @cached_property
    def cells_by_alternative(self) -> Array:
        """(alternatives, cells of each): the cells that are about each alternative."""
        return np.arange(self.cells).reshape(self.alternatives, -1)

    def by_alternative(self, values: Array) -> Array:
        """The mean over those cells: (..., cells) to (..., alternatives)."""
        cells = self.cells_by_alternative
        return np.add.reduce(values.take(cells, -1), -1) / cells.shape[1]

    @abstractmethod
    def express(self, answers: Answers, hesitancy: Array | None = None) -> Array:
        """The answers as preferences in this format."""

    @abstractmethod
    def utilities(self, preferences: Array) -> Array:
        """(members, alternatives) on the scale of utilities. Pairwise formats center them on 0.5."""

    @abstractmethod
    def shift(self, preferences: Array, change: Array) -> Array:
        """The preferences after a change in each alternative's utility, kept valid."""

    def cells_within(self, alternatives: Array) -> Array:
        """A mask (members, cells) of the cells that involve only the alternatives in the given mask."""
        first = self.parts["alternative"]
        return alternatives[:, first] & alternatives[:, self.parts.get("second", first)]

    def scores(self, preferences: Array) -> Array:
        """Each alternative's utility minus the member's mean, or the utility itself if the task is to rate."""
        return centered(self.utilities(preferences)) if self.centered else self.utilities(preferences)

    def observed_scores(self, preferences: Array, observed: Array | None) -> Array:
        """Scores as the measures see them, with NaN where the mask `observed` marks a gap in the file."""
        return observed_scores(self.scores(preferences), observed, self.centered)

    def draw(self, settings: PopulationSettings, rng: np.random.Generator) -> tuple[Answers, Array]:
        """Answers with each cell drawn from the distribution, and each member's camp."""
        utilities, camps = draw_values(settings, self.alternatives, self.criteria, rng)
        return Answers(utilities), camps

    def clip(self, values: Array) -> Array:
        """The nearest valid values, for any selection of cells."""
        return np.asarray(values).clip(self.low, self.high)

    def move(self, values: Array, change: Array, share: Array | float) -> Array:
        """Cells moved by a share of a change. The share is one number, or one per cell."""
        return self.clip(values + share * change)

    def size(self, change: Array) -> Array:
        """Each cell's move as a share of the cell's range."""
        return np.abs(change) / (self.high - self.low)

    def features(self, preferences: Array) -> Array:
        """(members, cells) scaled to a range of 1, for distances."""
        return preferences if self.high - self.low == 1 else preferences / (self.high - self.low)

    def pool(self, preferences: Array, labels: Array, weights: Array) -> Array:
        """Each cluster's preference, given weights that sum to 1 within a cluster."""
        return pooled(preferences, labels, weights)


@compiled
def centered(utilities: Array) -> Array:
    scores = np.empty(utilities.shape)
    for member in range(len(utilities)):
        mean = utilities[member].sum() / utilities.shape[1]
        for alternative in range(utilities.shape[1]):
            scores[member, alternative] = utilities[member, alternative] - mean
    return scores


@compiled
def over_criteria(utilities: Array) -> Array:
    """The mean over the criteria: (members, alternatives, criteria) to (members, alternatives)."""
    means = np.zeros(utilities.shape[:2])
    for member in range(len(utilities)):
        for alternative in range(utilities.shape[1]):
            for criterion in range(utilities.shape[2]):
                means[member, alternative] += utilities[member, alternative, criterion]
    means /= utilities.shape[2]
    return means
