"""Running a study."""

import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from tqdm.auto import tqdm

from abm.agents import Moderator
from abm.common.errors import InputError, SettingsWarning
from abm.experiments import folder_writer, storage
from abm.experiments.job import AgentClass, Job, Measures, column_names
from abm.experiments.plan import Entry, OwnCap, Plan, seeds, shared_cap
from abm.experiments.runner import Runner
from abm.experiments.study import SUMMARY_COLUMNS, Study, in_condition
from abm.experiments.tuned import tune_study, with_found
from abm.experiments.tuning import Tune
from abm.preparation.unused_settings import GENERATING, warn_of_unused
from abm.results import AgentRows
from abm.scenario import Scenario


def batch(
    study: Study | Scenario | str | Path | None = None,
    sweep: Mapping[str, Any] | None = None,
    *,
    replicates: int | None = None,
    tune: Tune | None = None,
    preferences: Any = None,
    trust: Any = None,
    agent_class: AgentClass | None = None,
    moderator_class: type[Moderator] | None = None,
    measures: Measures | None = None,
    agents: AgentRows | None = None,
    trace: bool = False,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> storage.BatchResults:
    """Run a study, a study file, or a scenario with a sweep.

    sweep, replicates, tune, agents: as in `Study`.
    out: a folder to stream the results to. If it holds part of this study, only the rest and the failed runs are made.
    workers: the number of processes. By default, one per core. The results are the same for any number.
    scheduler: the address of a Dask scheduler, whose workers are used instead.
    progress: show a bar, in a terminal or a notebook.

    The other arguments are as in `abm.run`.

        abm.batch(abm.Scenario(), {"cmhp.clusters": [3, 5]}, replicates=20).summary
    """
    study = _study(study, sweep=sweep, replicates=replicates, tune=tune, agents=agents)
    own = {"agent_class": agent_class, "moderator_class": moderator_class, "measures": measures}
    with Runner(workers, scheduler, one_thread=True) as runner:
        study, plan = plan_study(study, preferences, trust, trace=trace, **own)
        warn_of_unused(plan.jobs)
        given = {
            name: value
            for name, value in {"preferences": preferences, "trust": trust, **own}.items()
            if value is not None
        }
        kept = []
        manifest = storage.description(study) if out is None else folder_writer.manifest_for(out, study, plan, given)
        if plan.cap_note:
            manifest["cap_note"] = plan.cap_note
            warnings.warn(plan.cap_note, SettingsWarning, stacklevel=2)
        if study.tuning is not None and "tuned" not in manifest:
            manifest["tuned"] = tune_study(study, plan, runner, progress)
        plan = with_found(plan, manifest.get("tuned", ()))
        with nullcontext() if out is None else folder_writer.opened(Path(out), study, manifest) as writer:
            if writer is not None:
                writer.retry(lambda numbers: runner.blocks(plan, numbers))
            done = 0 if writer is None else writer.done
            with tqdm(total=len(plan), initial=done, unit="run", disable=None if progress else True) as bar:
                for block in runner.blocks(plan, range(done, len(plan))):
                    if writer is None:
                        kept.append(block.tables)
                    else:
                        writer.add(block)
                    bar.update(len(block.numbers))
    results = storage.in_memory(study, manifest, kept) if out is None else storage.load(out)
    results.failures().warn()
    return results


def plan_study(study: Study, preferences: Any = None, trust: Any = None, **options: Any) -> tuple[Study, Plan]:
    """Read the files and try every condition, so that bad settings show before the first run.

    Several protocols, or tuned ones, with no `max_rounds` get one cap. It is written into the study that comes back,
    and so into each saved condition. `options` are fields of `Job`.
    """
    conditions = study.conditions
    _refuse_taken_names(study, options.get("measures") or {})
    jobs, caps = [], []
    read: dict[tuple, tuple] = {}
    for condition in conditions:
        scenario = condition.scenario
        inputs = (repr(scenario.population), (trust is not None or scenario.trust.file) and repr(scenario.trust))
        try:
            job = Job.prepare(scenario, *read.get(inputs, (preferences, trust)), agents=study.agents, **options)
            caps += _tried_cap(job)
        except InputError as error:
            raise in_condition(condition.settings, error) from None
        read[inputs] = job.population, job.trust
        jobs.append(job)
    _refuse_overridden(jobs, preferences, trust)
    # A column has one type, so a sweep of [0, 0.5] gives 0.0 too.
    labels = pa.Table.from_pylist([{"condition": n, **c.settings} for n, c in enumerate(conditions)]).to_pylist()
    uncapped, note = [job.scenario.max_rounds is None for job in jobs], ""
    if any(uncapped) if study.tuning else all(uncapped) and len({job.scenario.protocol for job in jobs}) > 1:
        rounds, note = shared_cap(caps)
        cap = {"max_rounds": rounds}
        jobs = [job.updated(cap) if lacks else job for job, lacks in zip(jobs, uncapped, strict=True)]
        study = replace(study, scenario=study.scenario.updated(cap))
    chosen = seeds(study.scenario.seed, study.replicates)
    return study, Plan(list(map(Entry, labels, jobs)), chosen, with_replicate=True, cap_note=note)


def _study(given: Study | Scenario | str | Path | None, **changes: Any) -> Study:
    if isinstance(given, str | Path):
        given = Study.load(given)
    elif given is None or isinstance(given, Scenario):
        given = Study(given or Scenario())
    elif not isinstance(given, Study):
        raise InputError(f"a batch needs a Study, a Scenario or a file's path, not {given!r}; a sweep comes second")
    changes = {key: value for key, value in changes.items() if value is not None}
    return replace(given, **changes) if changes else given


def _tried_cap(job: Job) -> list[OwnCap]:
    try:
        return [OwnCap.of(job)]
    except InputError:
        raise
    except Exception:
        # This is no fault of the settings. The run will raise it again, and its row will show it.
        return []


def _refuse_taken_names(study: Study, measures: Measures) -> None:
    if not study.variants:
        return
    names = [*column_names() - {"gap_closed"}, *measures, *SUMMARY_COLUMNS]
    columns = {name + ending for name in names for ending in ("", "_low", "_high", "_baseline")}
    if taken := columns & set(study.variants):
        raise InputError(
            f"variants.{min(taken)}: the results or their statistics have a column of this name; rename it"
        )


def _refuse_overridden(jobs: list[Job], preferences: Any, trust: Any) -> None:
    """Given data takes the place of files and generators. To vary those would look as if they did not matter."""
    for table, argument, given in (("population", "preferences", preferences), ("trust", "trust", trust)):
        if given is None:
            continue
        for name in ("file", *GENERATING[table]):
            if len({getattr(getattr(job.scenario, table), name) for job in jobs}) > 1:
                raise InputError(f"{table}.{name} is varied, but {argument}= is used instead; leave one of them out")
