"""Several protocols on the same people."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from abm.agents import Moderator
from abm.common.errors import InputError
from abm.experiments import ranking, scoretext
from abm.experiments.job import AgentClass, Job, Measures, scenario_of
from abm.experiments.lineup import Protocols, labeled
from abm.experiments.plan import Entry, OwnCap, Plan, seeds, shared_cap
from abm.experiments.runner import Runner, RunResults
from abm.experiments.tables import to_latex
from abm.experiments.tuned import Tuned, with_tuned_rows
from abm.experiments.tuning import Tune, tuning_of
from abm.preparation.unused_settings import warn_of_unused
from abm.protocols import PAPERS
from abm.results import AgentRows
from abm.scenario import Scenario

DEFAULT_PROTOCOLS = (*PAPERS, "average", "farthest", "adaptive")


@dataclass(frozen=True, repr=False)
class Comparison(RunResults):
    """The tables of all protocols' runs. Printing it shows the summary.

    tuning: what tuning found. cap_note: says so if the default cap on rounds was lowered for a large group.
    """

    tuning: Tuned = field(default_factory=Tuned)
    cap_note: str = ""

    @property
    def tuned(self) -> pd.DataFrame:
        """A row per tuned protocol and target, with the `settings` found, by dotted key."""
        return self.tuning.table()

    def to_latex(self) -> str:
        """The summary's main columns as a `tabular` that fits a page. It needs the booktabs package."""
        return to_latex(self.summary)

    def __repr__(self) -> str:
        summary = self.summary
        parts = (
            [scoretext.aligned(scoretext.table(summary))],
            ranking.verdict(self.runs, self.tuning.objective) if self.tuning.objective else [],
            scoretext.progress_lines(summary),
            self.tuning.lines(),
            scoretext.notes(summary),
            [self.cap_note] if self.cap_note else [],
        )
        return "\n\n".join("\n".join(lines) for lines in parts if lines)


def compare(
    scenario: Scenario | str | Path | None = None,
    protocols: Protocols = DEFAULT_PROTOCOLS,
    runs: int = 100,
    *,
    seed: int | None = None,
    targets: Sequence[float] | None = None,
    tune: Tune = True,
    bound: bool = False,
    preferences: Any = None,
    trust: Any = None,
    agent_class: AgentClass | None = None,
    moderator_class: type[Moderator] | None = None,
    measures: Measures | None = None,
    agents: AgentRows = "final",
    trace: bool = False,
    workers: int = 1,
    progress: bool = True,
) -> Comparison:
    """Run each protocol on the same seeds, with one cap and, unless the scenario says, the common rule.

    protocols: names, variants such as "cmhp:clusters=4", or `Protocol` values. A mapping gives them labels.
    targets: repeat the comparison with each of these values of `gap_closed`.
    tune: add a row "NAME (tuned)" for each protocol. Instead of True, give a `budget` or an `objective` in a mapping.
    progress: show a bar, in a terminal or a notebook.
    bound: add each run's `least_movement`, a linear program that takes longer than the run.

    The other arguments are as in `abm.run`. A protocol that cannot run gets rows with its `error`; the others go on.

        print(abm.compare(abm.Scenario(behaviors="realistic"), ["cmhp", "adaptive"], runs=20))
    """
    own = {"agent_class": agent_class, "moderator_class": moderator_class, "measures": measures}
    job = Job.read(
        fair(scenario_of(scenario, seed)), preferences, trust, agents=agents, trace=trace, bound=bound, **own
    )
    plan = plan_comparison(job, protocols, runs, targets)
    warn_of_unused(plan.jobs)
    with Runner(workers) as runner:
        plan, tuned = with_tuned_rows(plan, tuning_of(tune), runner, progress)
        with tqdm(total=len(plan), unit="run", delay=2, leave=False, disable=None if progress else True) as bar:
            made = runner.collect(plan, lambda block: bar.update(len(block.numbers)))
    return made.deliver(replace(Comparison.from_arrow(made.tables), tuning=tuned, cap_note=plan.cap_note))


def plan_comparison(job: Job, protocols: Protocols, runs: int, targets: Sequence[float] | None = None) -> Plan:
    """The job under each protocol and target, made `fair` and given one cap."""
    shared, people = fair(job.scenario), job.population
    chosen = seeds(shared.seed, runs)
    if targets is not None and not (
        shared.stop == "common" and np.ndim(targets) and 0 < len(targets) == len({*targets})
    ):
        raise InputError("targets need the common stopping rule and a list of distinct values, such as 0.4 0.8")
    if people is not None and people.joins is not None:
        job = job.among(np.flatnonzero(people.joined_by(0)))
        people = job.population
    if people is not None:
        people = replace(people, start=replace(people.start, clusters=None), later=(), joins=None)
    job, entries = replace(job, scenario=shared, population=people), []
    for target in [None] if targets is None else targets:
        at = {} if target is None else {"gap_closed": target}
        for label, own in labeled(protocols).items():
            entries.append(Entry({"protocol": label} | at, job.updated(own | at | ({"target": None} if at else {}))))
    plan = Plan(entries, chosen)
    if shared.population.direct and people is None:
        _refuse_different_formats(plan)
    return plan if shared.max_rounds is not None else _with_shared_cap(plan)


def fair(scenario: Scenario) -> Scenario:
    """The scenario with the common stopping rule, unless it chooses one, and with no replay.

    Recorded rounds would move the members alike under every protocol, whatever it advised.
    """
    unreplayed = {"population.replay": False} if scenario.population.file else {}
    return scenario.updated(dict.fromkeys(unreplayed)).with_defaults({"stop": "common"} | unreplayed)


def _refuse_different_formats(plan: Plan) -> None:
    if len({job.scenario.active_protocol.make_format(2, 1).name for job in plan.jobs}) > 1:
        raise InputError(
            "population.direct draws different people for each format, so the comparison would be unfair; "
            "set population.direct=false"
        )


def _with_shared_cap(plan: Plan) -> Plan:
    caps = []
    for job in plan.jobs:
        # The protocol's runs will raise the error again, and their rows will show it.
        with suppress(Exception):
            caps.append(OwnCap.of(job))
    cap, note = shared_cap(caps)
    return replace(plan.updated({"max_rounds": cap}), cap_note=note)
