"""What a behavior is, and what it gets to see."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from abm.behaviors.traits import Trait
from abm.common.arrays import Array
from abm.common.settings import Registry, Settings, setting
from abm.common.settings import share as share_setting
from abm.common.streams import Streams
from abm.formats import Format
from abm.population import Population
from abm.trust import TrustNetwork

BEHAVIORS: "Registry[Behavior]" = Registry("behavior")


class Group(Protocol):
    """What behaviors need of the group that they are part of."""

    format: Format
    round: int
    population: Population
    streams: Streams
    roster: Any
    beliefs: Array
    reports: Array
    memory: dict[Any, Any]
    last_round_of_chance: int

    def luck(self) -> Array: ...
    def trait(self, behavior: "Behavior", name: str) -> Array: ...
    def trust(self) -> TrustNetwork: ...
    def alternative(self, choice: int | str | None) -> int: ...


@dataclass(slots=True)
class Members:
    """Some members of one behavior. Every array has one entry for each of `rows`."""

    group: Group
    behavior: "Behavior"
    rows: Array

    @property
    def format(self) -> Format:
        return self.group.format

    @property
    def round(self) -> int:
        """Rounds of feedback completed: 0 at the first report, and while the first advice is answered."""
        return self.group.round

    @property
    def luck(self) -> Array:
        """A uniform random number per member and round, the same under every protocol."""
        return self.group.luck()[self.rows]

    def trait(self, name: str) -> Array:
        """Each member's own value of one of the behavior's `Trait` settings."""
        return self.group.trait(self.behavior, name)[self.rows]


@dataclass(slots=True)
class Requests(Members):
    """Requested cells. A member's row appears once for each cell that it was asked to change.

    change: the target minus the report. cells, sources: as in `Advice`, among the clusters `labels`.
    """

    change: Array
    sources: Array | None
    labels: Array
    cells: Array | None = None

    @property
    def size(self) -> Array:
        """Each move as a share of its cell's range."""
        return self.format.size(self.change)

    @property
    def trust_in_source(self) -> Array:
        """The mean strength of the member's links to those whom the advice comes from; 0 without any."""
        network = self.group.trust()
        own = slice(*np.searchsorted(network.sources, [self.rows.min(), self.rows.max() + 1]))
        links, wanted = network.sources[own], self.rows
        # A link to someone who is away leads to no source: its label is -1.
        labels = np.append(self.labels, -1).take(network.targets[own], mode="clip")
        width = network.members + 1
        links = links * width + (np.minimum(labels, 0) if self.sources is None else labels)
        wanted = wanted * width + (0 if self.sources is None else self.sources)
        keys, place = np.unique(np.concatenate([links, wanted]), return_inverse=True)
        totals = np.bincount(place[: len(links)], network.strengths[own], len(keys))
        counts = np.bincount(place[: len(links)], minlength=len(keys))
        return (totals / np.maximum(counts, 1))[place[len(links) :]]


class Behavior(Settings):
    """A way to take part, written once for any number of members. Give a subclass a `name` to use it.

    Both hooks must treat each member on its own, so that calling them per member gives the same result.
    Its fields are its settings. `share`, `assign` and `camp` say who has it.
    `reports` names another behavior, whose way of reporting it then uses.

    >>> class Halfway(Behavior):
    ...     name = "halfway"
    ...
    ...     def respond(self, requests):
    ...         return 0.5
    """

    name: ClassVar[str]
    # Refusers never move toward others: peers do not sway them, and flags are judged against them.
    refuses: ClassVar[bool] = False

    share: float = share_setting(0.0, "Share of the members who behave this way.")
    assign: Literal["random", "camp", "hubs", "periphery", "accurate"] = setting(
        "random",
        "Who they are: anyone, one opinion camp first, the most or the least trusted, or those nearest the truth.",
    )
    camp: int = setting(1, "The camp to take first, counted from 1.", ge=1, when={"assign": ("camp",)})
    reports: str | None = setting(
        None, "Report as this other behavior does, such as order_biased, with that behavior's settings."
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        BEHAVIORS.add(cls)

    @property
    def takes_the_rest(self) -> bool:
        """Whether the members who have no other behavior get this one, in place of cooperative."""
        return False

    @property
    def drifts(self) -> bool:
        """Whether `drift` is called in each round."""
        return False

    def drift(self, members: Members, beliefs: Array, asked: Array) -> Array:
        """The beliefs after changes that nobody asked for. `asked` masks the cells that the advice was about."""
        return beliefs

    def report(self, members: Members, beliefs: Array) -> Array:
        """What the members tell the moderator, in the protocol's format."""
        return beliefs

    def respond(self, requests: Requests) -> Array | float:
        """The share of each requested move that is made: 1 takes it, 0 refuses, below 0 moves away."""
        return requests.trait("uptake") if Willing in type(self).__mro__ else 1.0


class Willing(Behavior):
    """The base of the behaviors that take advice. It has no hook of its own, so that any two behaviors combine."""

    uptake: Trait = setting(1.0, "Share of each advised move that is made.")
