"""The Mesa agents of the members, kept in step with the roster."""

from collections.abc import Callable
from typing import Any

import mesa
import numpy as np

from abm.behaviors import Behavior
from abm.common.errors import InputError
from abm.common.garbage import rare_collections
from abm.members.group import Group


class Membership:
    """agents: one per row, also for those who are away. The model's `agents` has only those present.

    make: makes an agent from the model and a row. plain_step: the `step` that need not be called one by one.
    deferred: the agents hold no state, so plain ones can wait until somebody asks for them.
    """

    def __init__(self, model: mesa.Model, group: Group, make: Callable[[Any, int], Any], plain_step: Any) -> None:
        self.model, self.group, self.make, self.plain_step = model, group, make, plain_step
        self.agents: list[Any] = []
        self.deferred = False
        self._self_stepping: list[int] = []
        self._registered = np.zeros(0, bool)

    def update(self) -> None:
        """Make the agents of new rows, and tell Mesa who has left or come back."""
        present = self.group.roster.present
        if self.deferred or present is self._registered:
            return
        with rare_collections():
            self._enter([self.make(self.model, row) for row in range(len(self.agents), len(present))])
        differs = ~present
        differs[: len(self._registered)] ^= ~self._registered
        self._registered = present
        for row in differs.nonzero()[0]:
            agent = self.agents[row]
            if present[row]:
                # Mesa gives a new id to whoever registers.
                own_id = agent.unique_id
                self.model.register_agent(agent)
                agent.unique_id = own_id
            else:
                self.model.deregister_agent(agent)

    def made(self) -> list[Any]:
        """The agents, which are made now if they were deferred."""
        if self.deferred:
            self.deferred = False
            self.update()
        return self.agents

    def admit(self, agent: Any, preference: Any, behavior: Behavior | str | None, name: str | None) -> int:
        """Give a new agent a row."""
        group, roster = self.group, self.group.roster
        self.made()
        group.refuse_in_replay("nobody can join")
        beliefs = None if preference is None else group.checked(preference)[None]
        chosen = None if behavior is None else group.behavior_named(behavior)
        starters = roster.order.members.items[: len(group.population)]
        like = group.streams["newcomers"].choice(starters, 1) if beliefs is None else np.array([-1])
        [row] = group.add(like, beliefs, name)
        if chosen is not None:
            group.set_behavior(row, chosen)
        self._enter([agent])
        self._registered = roster.present
        return row

    def dismiss(self, agent: Any) -> None:
        roster = self.group.roster
        if self.model.running:
            self.group.refuse_in_replay("nobody can be removed")
        present = roster.present.copy()
        present[agent.row] = False
        if self.model.running and not roster.can_meet(present):
            raise InputError("a group needs at least two members, and one who has weight, so this one cannot leave")
        roster.set_present(present)
        self.update()

    def respond(self) -> None:
        """Agents with a `step` of their own act one by one, and all others together."""
        group = self.group
        if not self._self_stepping:
            group.respond_together()
            return
        excluded = np.zeros(len(self.agents), bool)
        excluded[self._self_stepping] = True
        group.respond_together(excluded)
        line = group.roster.order.members.items
        for row in line[excluded[line]].tolist():
            if group.roster.present[row]:
                group.acting = row
                self.agents[row].step()
        group.acting = None

    def _enter(self, agents: list[Any]) -> None:
        rows = enumerate(agents, len(self.agents))
        self._self_stepping += [row for row, agent in rows if type(agent).step is not self.plain_step]
        self.agents += agents
