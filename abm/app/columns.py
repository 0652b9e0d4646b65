"""The columns of Compare. Each is the changes to the scenario that give it a protocol, and settings of its own."""

from collections.abc import Iterator, Sequence
from typing import Any

from abm.app import form
from abm.app.controls import Control
from abm.app.wording import plainly
from abm.common.dotted_keys import overlaps, plain
from abm.common.errors import InputError
from abm.experiments.compare import plan_comparison
from abm.experiments.job import Job
from abm.experiments.plan import Plan
from abm.scenario import Scenario

Column = dict[str, Any]
DEFAULT_COLUMNS: tuple[Column, ...] = tuple({"protocol": name} for name in ("cmhp", "louvain", "hflts"))
MOST_COLUMNS = 4


def checked_columns(scenario: Scenario, columns: Any) -> tuple[Column, ...]:
    """Refuse columns that would change more than their own protocol, or name a file."""
    if not isinstance(columns, list | tuple) or not 1 <= len(columns) <= MOST_COLUMNS:
        raise InputError(f"choose from 1 to {MOST_COLUMNS} columns to compare")
    for column in columns:
        name = column.get("protocol") if isinstance(column, dict) else None
        if not isinstance(name, str) or not all(key.startswith(f"{name}.") for key in column.keys() - {"protocol"}):
            raise InputError("a column holds a protocol and that protocol's settings; choose the columns again")
        # Not even the scenario's own file: in a link that is still a bare name, and only the scenario's is looked up.
        if any(overlaps(key, column) for key in scenario.updated(column).files()):
            raise InputError(form.NO_PATHS)
    return tuple(columns)


def edited(scenario: Scenario, column: Column, key: str, value: Any) -> Column:
    """The column after a change in one of its controls."""
    changed = form.applied(scenario.updated(column), {key: value})
    return {"protocol": changed.protocol} if key == "protocol" else column | {key: plain(changed.choices().get(key))}


def column_controls(scenario: Scenario, column: Column) -> list[Control]:
    controls = form.protocol_controls(scenario.updated(column))
    return [control | {"prominent": control["key"] in column} for control in controls]


def labels(scenario: Scenario, columns: Sequence[Column]) -> list[str]:
    """Each column's protocol, with what sets it apart from the others of that protocol, or from the scenario.

    >>> labels(Scenario(), [{"protocol": "cmhp"}, {"protocol": "cmhp", "cmhp.history": False}, {"protocol": "plpr"}])
    ['cmhp (history on)', 'cmhp (history off)', 'plpr']
    """
    found: list[str] = []
    for column, own in zip(columns, _differences(scenario, columns), strict=True):
        name = column["protocol"]
        settings = ", ".join(f"{key.partition('.')[2]} {_word(own[key])}".replace("_", " ") for key in own)
        label = f"{name} ({settings})" if settings else name
        found.append(f"{label} #{len(found) + 1}" if label in found else label)
    return found


def plan_columns(job: Job, columns: Sequence[Column], runs: int = 1) -> Plan:
    """The comparison of `abm compare`. Watch's choice of a protocol's own rule would make rounds incomparable."""
    job = job if job.scenario.stop == "never" else job.updated({"stop": "common"})
    # What a label states counts as chosen, even if it is a default, so that tuning leaves it as it is.
    stated = zip(columns, _differences(job.scenario, columns), strict=True)
    protocols = (job.scenario.updated(column | own).active_protocol for column, own in stated)
    return plan_comparison(job, dict(zip(labels(job.scenario, columns), protocols, strict=True)), runs)


def rule_of(plan: Plan) -> str:
    """What stops the compared runs, in words."""
    scenario = plan.jobs[0].scenario
    target = f"has closed {scenario.gap_closed:.0%} of its gap to 1"
    target = target if scenario.target is None else f"reaches {scenario.target:g}"
    if scenario.stop == "never":
        rule = f"Each runs for {scenario.max_rounds:,} rounds, and succeeds if reported agreement then {target}."
    else:
        rule = f"Each stops when reported agreement {target}, or at the cap of {scenario.max_rounds:,} rounds."
    return f"{rule} {plainly(plan.cap_note)}".rstrip()


def _differences(scenario: Scenario, columns: Sequence[Column]) -> Iterator[dict[str, Any]]:
    values = [scenario.updated(column).values() for column in columns]
    for own in values:
        name = own["protocol"]
        rivals = [other for other in values if other["protocol"] == name and other is not own]
        rivals = rivals or [scenario.updated({"protocol": name}).values()]
        keys = dict.fromkeys(key for other in columns if other["protocol"] == name for key in other)
        yield {key: own[key] for key in keys if key in own and any(other.get(key) != own[key] for other in rivals)}


def _word(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unset" if value is None else str(plain(value))
