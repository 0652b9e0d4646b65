"""Run a scenario, once or many times."""

import argparse
import sys
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from abm.cli import one_line
from abm.cli.options import add_scenario_options, scenario_from
from abm.common.errors import InputError
from abm.common.writing import check_new_folder

if TYPE_CHECKING:
    from abm.experiments.job import Job
    from abm.experiments.plan import Block, Plan
    from abm.experiments.runner import Collected, Failures, Runner

# A wait is estimated once starting and compiling no longer distort the pace, and is told only if it is long.
SETTLED_SECONDS, LONG_WAIT_SECONDS = 30, 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser)
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="the number of runs, on consecutive seeds")
    add_output_options(parser)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="the number of processes")
    parser.add_argument("--out", type=Path, metavar="DIR", help="save the tables and the scenario in a new folder")
    parser.add_argument("--json", action="store_true", help="print one JSON line per run instead of a summary")
    parser.add_argument(
        "--agents",
        choices=("final", "rounds", "none"),
        default="final",
        help="which rows --out saves in agents.csv: each member's final state (the default), every round, or none",
    )
    add_trace_option(parser)


def add_trace_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trace", action="store_true", help="also save the tables preferences, advice, links and trace with --out"
    )


def main(options: argparse.Namespace) -> int:
    from abm.experiments.further_seeds import over_seeds
    from abm.experiments.job import Job
    from abm.experiments.plan import Entry, Plan, seeds
    from abm.experiments.runner import Runner
    from abm.preparation.unused_settings import refuse_idle, warn_of_unused
    from abm.results import Results, export, summary
    from abm.results.stacking import frame

    job = Job.prepare(scenario_from(options), **wanted_tables(options))
    scenario = job.scenario
    refuse_idle(options.set, scenario, [scenario.protocol])
    warn_of_unused([job])
    plan = Plan([Entry({}, job)], seeds(scenario.seed, options.runs))
    with Runner(options.workers) as runner:
        announce(job, options)
        made = run_plan(plan, runner, options)
    tables = made.tables
    try:
        if options.out:
            export.save(Results.from_arrow(tables), scenario, options.out, options.typed)
    finally:
        if not options.json:
            finished = frame(tables["runs"].filter(tables["runs"]["error"].is_null()))
            seeded = (
                {}
                if made.failures.count or made.stopped_by
                else over_seeds(job, scenario.seed, winner=options.runs == 1)
            )
            print(*map(one_line, summary.describe(finished, scenario, seeded)), sep="\n")
            if "items" in tables:
                print(*map(one_line, summary.item_lines(frame(tables["items"]))), sep="\n")
    return conclude(options, made)


def wanted_tables(options: argparse.Namespace) -> dict[str, Any]:
    """The options of a job that makes only the tables that will be saved."""
    if options.trace and not options.out:
        raise InputError("--trace adds tables to the saved results; add --out DIR")
    return {"agents": options.agents if options.out else "none", "trace": options.trace}


def announce(job: "Job", options: argparse.Namespace) -> None:
    """Before any long work, check that the results can be saved, and say what was read."""
    if options.out:
        check_new_folder(options.out)
    for data in (job.population, job.trust):
        if data is not None and data.description:
            print(one_line(data.description), file=sys.stderr if options.json else sys.stdout, flush=True)


def run_plan(plan: "Plan", runner: "Runner", options: argparse.Namespace) -> "Collected":
    """Show progress or JSON lines as the runs finish, and keep the tables if anything needs them."""
    from tqdm import tqdm

    from abm.results import export

    start, told = monotonic(), False

    def show(block: "Block") -> None:
        nonlocal told
        bar.update(len(block.numbers))
        done, spent = block.numbers[-1] + 1, monotonic() - start
        left = spent * (len(plan) - done) / done
        if not told and done >= len(plan.entries) and spent > SETTLED_SECONDS and left > LONG_WAIT_SECONDS:
            told = True
            bar.write(
                f"Note: the {len(plan.seeds):,} seeds need about {left / 60:,.0f} more minutes. Ctrl-C stops and keeps "
                "the finished seeds. For a shorter wait, lower --runs or raise --workers.",
                file=sys.stderr,
            )
        if options.json:
            print(*map(export.json_line, block.tables["runs"].to_pylist()), sep="\n")

    with tqdm(total=len(plan), unit="run", delay=2, leave=False, disable=options.json or None) as bar:
        made = runner.collect(plan, show, keep=bool(options.out or not options.json))
    if made.stopped_by is not None:
        cut = f"stopped after {made.seeds:,} of {len(plan.seeds):,} seeds"
        options.typed += f" # {cut}"
        print(f"abm: {cut}, whose results are kept", file=sys.stderr)
    return made


def conclude(options: argparse.Namespace, made: "Collected") -> int:
    if options.out and not options.json:
        print(one_line(f"Saved in {options.out}"))
    if made.stopped_by is not None:
        raise made.stopped_by
    return exit_status(made.failures)


def exit_status(failures: "Failures") -> int:
    if failures.count:
        print(one_line(f"abm: {failures}"), file=sys.stderr)
    return 1 if failures.count else 0
