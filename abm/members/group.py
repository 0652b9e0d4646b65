"""The members' opinions and behaviors, as arrays with one row per member. Agents are views of it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from abm.behaviors import BEHAVIORS, Behavior, Members, Requests
from abm.behaviors.mix import assign
from abm.behaviors.traits import draw_trait
from abm.common.arrays import Array, read_only
from abm.common.drafts import Drafts
from abm.common.errors import InputError, unknown
from abm.common.measures import group_mean
from abm.common.streams import Streams
from abm.formats import Format
from abm.formats.base import over_criteria
from abm.meeting.advice import Advice
from abm.members.influence import InfluenceSettings, peer_pull
from abm.members.roster import Roster
from abm.members.ties import Ties
from abm.population import Answers
from abm.trust import TrustNetwork

# From so many values on, it pays to keep track of the few rows that a round changes.
LARGE = 20_000


class Group:
    """Beliefs, reports, behaviors and trust.

    Within a round, members read `beliefs` and write `next_beliefs`, so the order in which they act never
    matters. `commit` then replaces the arrays; none that has been handed out is changed in place.

    acting: the row of the agent whose own `step` is running, if any. memory: what behaviors keep in this run.
    last_round_of_chance: the last in which a behavior drew random numbers, so that a standstill may yet end.
    written: in a large group, the few rows that can have changed in this round. None if any can.
    """

    beliefs: Array
    reports: Array

    def __init__(self, roster: Roster, format: Format, mix: Mapping[str, Behavior], streams: Streams) -> None:
        self.roster, self.population, self.format, self.streams = roster, roster.population, format, streams
        self.mix, self.ties = mix, Ties(roster)
        self.round = 0
        self.acting: int | None = None
        self.memory: dict[Any, Any] = {}
        self.written: Array | None = None
        self._drafts = Drafts()
        self._traits: dict[tuple, Array] = {}
        self._luck = (-1, np.zeros(0))
        self.last_round_of_chance = -1
        self._former_behaviors: list[tuple[int, int, int]] = []
        self.behaviors, self.behavior_index = assign(mix, self.population, roster.order.members, self.trust, streams)
        self._sort_behaviors()
        self.next_beliefs = self.express(self.population.start)
        self.commit()
        self.first_beliefs, self.first_reports = self.beliefs, self.reports
        self.advice, self.uptake = Advice.nothing(self.reports), np.zeros(0)

    def trust(self) -> TrustNetwork:
        return self.ties.network()

    def express(self, answers: Answers) -> Array:
        """The starting members' answers in the protocol's format, whose rules may take members in turn."""
        line, hesitancy = self.roster.order.members, self.population.hesitancy
        if hesitancy is None or not line.shuffled:
            return self.format.express(answers, hesitancy)
        return line.deal(self.format.express(answers.of(line.items), line.take(hesitancy)))

    def draw(self, stream: str) -> Array:
        """A uniform random number per member, from the start of the named stream."""
        return self.roster.order.members.deal(self.streams.fresh(stream).random(len(self.roster)))

    def trait(self, behavior: Behavior, name: str) -> Array:
        """A value for every member, so that nobody's own depends on who else has the behavior."""
        trait, members = getattr(behavior, name), len(self.roster.rows)
        if (key := (behavior.name, name, trait)) not in self._traits or len(self._traits[key]) < members:
            if isinstance(trait, int | float):
                self._traits[key] = np.full(members, float(trait))
            else:
                drawn = draw_trait(trait, members, self.streams.fresh(f"{behavior.name}.{name}"))
                self._traits[key] = self.roster.order.members.deal(drawn)
        return self._traits[key]

    def luck(self) -> Array:
        if self._luck[0] != self.round or len(self._luck[1]) < len(self.roster):
            self._luck = (self.round, self.draw(f"luck.{self.round}"))
        self.last_round_of_chance = self.round
        return self._luck[1]

    @property
    def tried_luck(self) -> bool:
        """Whether a behavior drew on chance in the last round."""
        return self.last_round_of_chance >= max(0, self.round - 1)

    @property
    def refusers(self) -> Array:
        return np.array([behavior.refuses for behavior in self.behaviors])[self.behavior_index]

    @cached_property
    def merit(self) -> Array:
        """Each alternative's mean starting utility, among those who rated it."""
        utilities, observed = over_criteria(self.population.start.utilities), self.population.observed
        weights = self.roster.first_counts
        return group_mean(utilities if observed is None else np.where(observed, utilities, np.nan), weights)

    def alternative(self, choice: int | str | None) -> int:
        """The index of an alternative given by name or by number from 1. None is the runner-up."""
        names = list(self.population.alternatives)
        if choice is None:
            return self.roster.order.rank(self.merit)[0][min(1, len(names) - 1)]
        if str(choice) in names:
            return names.index(str(choice))
        if isinstance(choice, str):
            raise unknown("alternative", choice, names)
        if choice > len(names):
            raise InputError(f"there is no alternative {choice}; choose from 1 to {len(names)}")
        return choice - 1

    def behavior_named(self, name: str | Behavior) -> Behavior:
        """With the scenario's settings for it, if it has any. A finished behavior passes through."""
        if isinstance(name, Behavior):
            BEHAVIORS.name_of(name)
            return name
        return self.mix[name] if name in self.mix else BEHAVIORS[name]()

    def checked(self, preference: Any) -> Array:
        """A user's preference for one member, as the nearest valid one."""
        values, shape = np.asarray(preference, float), self.beliefs.shape[1:]
        if values.shape not in (shape, ()) or not np.isfinite(values).all():
            raise InputError(f"a {self.format.name} preference is finite numbers of shape {shape}, not {preference!r}")
        return self.format.clip(np.array(np.broadcast_to(values, shape), order="C"))

    def reporter(self, behavior: Behavior) -> Behavior:
        """The behavior by which members of this one report."""
        return behavior if behavior.reports is None else self.behavior_named(behavior.reports)

    def set_behavior(self, row: int, behavior: Behavior) -> None:
        if behavior not in self.behaviors:
            self.behaviors.append(behavior)
            self._sort_behaviors()
        if (index := self.behaviors.index(behavior)) != self.behavior_index[row]:
            self._former_behaviors.append((self.round, row, self.behavior_index[row]))
            self.behavior_index[row] = index

    def behavior_index_in(self, round: int) -> Array:
        """`behavior_index` as it was when that round ended."""
        index = self.behavior_index.copy()
        for last_round, row, former in reversed(self._former_behaviors):
            if last_round < round:
                break
            index[row] = former
        return index

    def refuse_in_replay(self, why: str) -> None:
        """The next recorded round would undo the change."""
        if self.population.later:
            raise InputError(f"{why} in a replay; set population.replay=false to simulate")

    def write(self, rows: Array | slice | int, beliefs: Array) -> None:
        """Change some beliefs. The others, and the moderator, learn of it when the round ends."""
        if self.next_beliefs is self.beliefs:
            self.next_beliefs = self.beliefs.copy()
        self.next_beliefs[rows], self.written = beliefs, None

    def add(self, like: Array, beliefs: Array | None = None, name: str | None = None) -> range:
        """New members, and their rows. Each starts as the starting member `like[i]` did, with its behavior,
        and trusts whom that member trusts. One who is like nobody (-1) is cooperative, and brings `beliefs`."""
        network, rows = self.trust(), range(len(self.roster), len(self.roster) + len(like))
        self.roster.add(like, name)
        self.written = None
        self.ties.welcome(network, like)
        beliefs, unchanged = self.first_beliefs[like] if beliefs is None else beliefs, self.next_beliefs is self.beliefs
        self.next_beliefs = np.concatenate([self.next_beliefs, beliefs])
        self.beliefs = read_only(self.next_beliefs if unchanged else np.concatenate([self.beliefs, beliefs]))
        self.reports = read_only(np.concatenate([self.reports, beliefs]))
        self.first_reports = np.concatenate([self.first_reports, beliefs])
        self.behavior_index = np.append(self.behavior_index, self.behavior_index[like])
        for row in (rows.start + np.flatnonzero(like < 0)).tolist():
            self.set_behavior(row, self.behavior_named("cooperative"))
        return rows

    def hear(self, advice: Advice, labels: Array) -> None:
        """Open a round. Until a member responds, it has taken none of the advice."""
        self.advice, self._labels = advice, labels
        self.uptake = np.zeros(len(advice.members))
        self.ties.hold()
        unedited = self.next_beliefs is self.beliefs and len(self.beliefs) == len(labels)
        if not unedited:
            self.beliefs = read_only(self.next_beliefs)
        if self.beliefs.size < LARGE:
            self.next_beliefs = self.beliefs.copy()
            return
        self.next_beliefs = self._drafts.after(self.beliefs, self.written)
        self.written = np.unique(advice.members) if unedited and 4 * len(advice) < len(labels) else None

    def respond_together(self, excluded: Array | None = None) -> None:
        """One call per behavior, for all members but the `excluded` mask."""
        if len(self.behaviors) == 1 and excluded is None:
            self.respond(self.behaviors[0])
            return
        index = self.behavior_index if excluded is None else np.where(excluded, -1, self.behavior_index)
        asked = index[self.advice.members]
        for number, behavior in enumerate(self.behaviors):
            self.respond(behavior, np.flatnonzero(asked == number))

    def respond(self, behavior: Behavior, entries: Array | slice | None = None) -> None:
        """Answer some entries of the advice, or all: a belief shifts by uptake × (target - report)."""
        advice = self.advice if entries is None else self.advice.part(entries)
        if not len(advice.members):
            return
        cells, uptake = (advice.members, advice.cells), self.uptake if entries is None else self.uptake[entries]
        change = advice.targets - (reported := self.reports[cells])
        uptake[...] = behavior.respond(
            Requests(self, behavior, cells[0], change, advice.sources, self._labels, cells[1])
        )
        if entries is not None:
            self.uptake[entries] = uptake
        believed = reported if self.reports is self.beliefs and self.acting is None else self.next_beliefs[cells]
        self.next_beliefs[cells] = self.format.move(believed, change, uptake)

    def drift(self) -> None:
        """Let the members whose behavior does so change answers that they were not asked about."""
        for index, behavior in self._drifting:
            asked = np.zeros(self.next_beliefs.shape[:2], bool)
            asked[self.advice.members, self.advice.cells] = True
            rows = np.flatnonzero((self.behavior_index == index) & self.roster.present)
            self.write(rows, behavior.drift(Members(self, behavior, rows), self.next_beliefs[rows], asked[rows]))

    def replay(self, recorded: Answers) -> None:
        """Take a recorded round in place of the responses. Those who did not answer in it are away."""
        self.next_beliefs, self.written = self.express(recorded), None
        self.uptake.fill(np.nan)
        self.roster.set_observed(self.population.observed_in(self.round + 1))
        if recorded.answered is not None:
            roster, answering = self.roster, recorded.answered > 0
            # If too few answered to be a group, nobody leaves.
            roster.set_present(
                answering if roster.can_meet(answering) else roster.present | answering & ~roster.arrived
            )

    def influence(self, settings: InfluenceSettings) -> None:
        """Let members hear what their peers say after the advice."""
        seats = slice(None) if self.roster.seats is None else self.roster.seats
        reports, openness = self._reports_of(self.next_beliefs)[seats], 1.0 - self.refusers[seats]
        views = reports, self.first_reports[seats], self.format.scores(reports)
        pull = peer_pull(settings, self.ties.seated(), *views, openness, self.streams["influence"])
        self.write(seats, self.format.clip(self.next_beliefs[seats] + pull))

    def commit(self) -> None:
        """Apply all of the round's changes at once, and let everyone report."""
        self.beliefs = read_only(self.next_beliefs)
        self.reports = self._reports_of(self.beliefs)
        self.ties.held = False

    def _reports_of(self, beliefs: Array) -> Array:
        """The same array if everyone is honest, which lets callers skip work. A record is taken as it is."""
        reports = beliefs
        for index, behavior in self._misreporting:
            rows = np.flatnonzero(self.behavior_index == index)
            reports = beliefs.copy() if reports is beliefs else reports
            reports[rows] = behavior.report(Members(self, behavior, rows), beliefs[rows])
        return reports if reports is beliefs else read_only(reports)

    def _sort_behaviors(self) -> None:
        """Note those that do more than respond, so that a round need not ask each."""
        reporters = enumerate(map(self.reporter, () if self.population.later else self.behaviors))
        self._misreporting = [(index, one) for index, one in reporters if type(one).report is not Behavior.report]
        self._drifting = [(index, one) for index, one in enumerate(self.behaviors) if one.drifts]
