"""Run several protocols on the same people."""

import argparse
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from abm.cli import one_line
from abm.cli.options import add_scenario_options, scenario_from
from abm.cli.run import add_output_options, announce, conclude, run_plan, wanted_tables
from abm.common.errors import InputError

if TYPE_CHECKING:
    from abm.experiments.compare import Comparison
    from abm.experiments.plan import Plan
    from abm.experiments.tuning import Tuning
    from abm.scenario import Scenario


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser, protocol=False)
    parser.add_argument(
        "--protocols",
        "--protocol",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="the protocols, or variants such as cmhp:clusters=4, with spaces or commas between, or all "
        "(default: the four papers', average, farthest and adaptive)",
    )
    parser.add_argument("--runs", type=int, default=100, metavar="N", help="the number of seeds (default: 100)")
    parser.add_argument(
        "--targets",
        nargs="+",
        type=float,
        metavar="SHARE",
        help="repeat at these values of gap_closed, such as 0.4 0.8",
    )
    parser.add_argument("--no-tune", action="store_true", help="leave out the rows 'NAME (tuned)'")
    parser.add_argument(
        "--budget", type=int, metavar="N", help="tuning's runs per protocol (default: 300, or fewer for a large group)"
    )
    parser.add_argument(
        "--objective",
        nargs="+",
        metavar="CRITERION",
        help="what tuning seeks, the most important first (default: success progress rounds movement requests)",
    )
    parser.add_argument("--bound", action="store_true", help="report movement against the least possible (slower)")
    add_output_options(parser)


def main(options: argparse.Namespace) -> int:
    from abm.experiments.compare import DEFAULT_PROTOCOLS, Comparison, fair, plan_comparison
    from abm.experiments.job import Job
    from abm.experiments.lineup import listed
    from abm.experiments.runner import Runner
    from abm.experiments.tuned import with_tuned_rows

    scenario, tuning = fair(scenario_from(options)), _tuning(options)
    names = listed(options.protocols or DEFAULT_PROTOCOLS)
    job = Job.read(scenario, bound=options.bound, **wanted_tables(options))
    plan = plan_comparison(job, names, options.runs, options.targets)
    _check_settings(plan, scenario, options)
    scenario = scenario.with_defaults({"max_rounds": plan.jobs[0].scenario.max_rounds})
    with Runner(options.workers) as runner:
        announce(plan.jobs[0], options)
        if plan.cap_note:
            print(f"Note: {plan.cap_note}", file=sys.stderr)
        plan, tuned = with_tuned_rows(plan, tuning, runner)
        if options.json:
            print(*(one_line(line) + "\n" for line in tuned.lines()), sep="", end="", file=sys.stderr)
        made = run_plan(plan, runner, options)
    if not made.tables:
        return conclude(options, made)
    comparison = replace(Comparison.from_arrow(made.tables), tuning=tuned, cap_note=plan.cap_note)
    try:
        if options.out:
            _save(comparison, plan, scenario, options)
    finally:
        if not options.json:
            print(_heading(scenario, made.seeds, int(comparison.runs["members"].max()), options))
            print(*map(one_line, str(comparison).split("\n")), sep="\n")
    return conclude(options, made)


def _tuning(options: argparse.Namespace) -> "Tuning | None":
    from abm.experiments.tuning import tuning_of

    given = {"budget": options.budget, "objective": options.objective and " ".join(options.objective)}
    given = {name: value for name, value in given.items() if value is not None}
    if options.no_tune and given:
        raise InputError(f"--{min(given)} is for tuning, which --no-tune turns off; leave one of them out")
    return tuning_of(given or not options.no_tune)


def _check_settings(plan: "Plan", scenario: "Scenario", options: argparse.Namespace) -> None:
    from abm.preparation.unused_settings import refuse_idle, warn_of_unused

    refuse_idle(options.set, scenario, [job.scenario.protocol for job in plan.jobs])
    warn_of_unused(plan.jobs)


def _save(comparison: "Comparison", plan: "Plan", scenario: "Scenario", options: argparse.Namespace) -> None:
    from abm.results import export

    tables = {"summary": comparison.summary, "tuned": comparison.tuning.long_table()}
    protocols = {job.scenario.protocol for job in plan.jobs}
    texts = {"summary.tex": comparison.to_latex()}
    export.save(comparison, scenario, options.out, options.typed, protocols, texts, **tables)


def _heading(scenario: "Scenario", seeds: int, members: int, options: argparse.Namespace) -> str:
    if scenario.stop == "published":
        rule = "each protocol's own rule, so rounds are not comparable"
    elif scenario.target is not None and not options.targets:
        rule = f"stop at an agreement of {scenario.target:g}"
    else:
        closed = ", ".join(f"{share:.0%}" for share in options.targets or [scenario.gap_closed])
        rule = f"stop when {closed} of the gap to full agreement is closed"
    size = f"{seeds:,} seeds from {scenario.seed}, {members:,} members"
    return f"{size}, at most {scenario.max_rounds} rounds; {rule}"
