"""Which runs to make: some jobs, each on the same seeds.

The jobs take turns: run n is job n % jobs on seed number n // jobs. So any first part of a plan is balanced.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

from abm.common import limits
from abm.common.errors import InputError
from abm.experiments.job import Job
from abm.preparation.people import check_seed
from abm.results import Record
from abm.results.stacking import Tables, stack

LEAST_SHARED_CAP = 100


class Entry(NamedTuple):
    """A job, and the columns that label its rows in every table. A label takes the place of a measure of its name."""

    labels: Mapping[str, Any]
    job: Job


@dataclass(frozen=True)
class Plan:
    """Every entry on every seed. `Runner` makes the runs.

    with_replicate: whether the tables also count the seeds from 0, in a column `replicate`.
    cap_note: what a reader must know if the default cap on rounds was lowered.

        job = Job.prepare(Scenario(), agents="none")
        entries = [Entry({"radius": r}, job.updated({"cmhp.radius": r})) for r in (0.1, 0.2)]
        with Runner() as runner:
            tables = runner.collect(Plan(entries, range(1000, 1020))).tables
    """

    entries: Sequence[Entry]
    seeds: range
    with_replicate: bool = False
    cap_note: str = ""

    def __len__(self) -> int:
        return len(self.entries) * len(self.seeds)

    @property
    def jobs(self) -> list[Job]:
        return [entry.job for entry in self.entries]

    def updated(self, changes: Mapping[str, Any]) -> "Plan":
        """With the same settings changed in every job."""
        return replace(self, entries=[Entry(labels, job.updated(changes)) for labels, job in self.entries])

    def task(self, numbers: Sequence[int]) -> "Task":
        runs = []
        for number in numbers:
            replicate, place = divmod(number, len(self.entries))
            labels, job = self.entries[place]
            if self.with_replicate:
                labels = {**labels, "replicate": replicate}
            runs.append((labels, job, self.seeds[replicate]))
        return Task(numbers, runs)


@dataclass(frozen=True)
class Block:
    """The tables of some runs. `error` is the first exception that one of them raised."""

    numbers: Sequence[int]
    tables: Tables
    seconds: float
    error: Exception | None = None


@dataclass(frozen=True)
class Task:
    """Some runs of a plan, as labels, job and seed. This is what travels to a worker."""

    numbers: Sequence[int]
    runs: list[tuple[Mapping[str, Any], Job, int]]

    def run(self, each_round: Callable[[], None] | None = None) -> Block:
        """A run that raises gets a row with its error, and the others go on."""
        start, records, first_error = time.perf_counter(), [], None
        for labels, job, seed in self.runs:
            try:
                record = job.run(seed, each_round)
            except Exception as error:
                first_error = first_error or error
                record = _failed(job, seed, error)
            row = {**labels, **record.run, **labels, "error": record.run.get("error")}
            records.append(Record(row, record.rounds, record.agents, record.traces))
        keys = list(dict.fromkeys([*self.runs[0][0], "protocol", "seed"]))
        return Block(self.numbers, stack(records, keys), time.perf_counter() - start, first_error)


def seeds(first: int, runs: int) -> range:
    return range(check_seed(first), first + at_least_one(runs, "runs"))


def at_least_one(count: int, what: str) -> int:
    if not isinstance(count, Integral) or count < 1:
        raise InputError(f"the number of {what} should be a whole number from 1, but is {count!r}")
    return int(count)


class OwnCap(NamedTuple):
    """The cap that a protocol gives itself on the first seed, and the most rounds that many runs can afford."""

    protocol: str
    wanted: int
    affordable: int

    @classmethod
    def of(cls, job: Job) -> "OwnCap":
        """Bad settings raise here."""
        model = job.model(job.scenario.seed)
        found = cls(job.scenario.protocol, model.max_rounds, limits.COMPARED_WORK // model.group.beliefs.size)
        model.release()
        return found


def shared_cap(caps: Sequence[OwnCap]) -> tuple[int, str]:
    """The highest of the caps, so that no protocol fails for being slow, and a note if that one is not affordable."""
    cap = max([LEAST_SHARED_CAP, *(min(own.wanted, own.affordable) for own in caps)])
    if not (cut := [own for own in caps if own.wanted > cap]):
        return cap, ""
    names, most = " and ".join(sorted({own.protocol for own in cut})), max(own.wanted for own in cut)
    return cap, (
        f"The cap was lowered to {cap:,} rounds, to save time with this large group. "
        f"Alone, {names} would get up to {most:,}, so a run that fails at the cap might agree later. "
        f"To lift the cap, set max_rounds={most}."
    )


def _failed(job: Job, seed: int, error: Exception) -> Record:
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    row = {"protocol": job.scenario.protocol, "seed": seed, "reached": False, "stop_reason": "error", "error": text}
    return Record(row, {}, {})
