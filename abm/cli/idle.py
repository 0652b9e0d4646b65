"""Refuses a `--set` that would have no effect, which is nearly always a mistake.

A scenario file may hold such keys, so that one line can switch its protocol or its clustering.
"""

from collections.abc import Collection
from typing import Any

from abm.errors import InputError
from abm.protocols import PAPERS
from abm.scenario import Scenario, parse_assignment

READING = {"population": ("kind", "columns", "scale", "sheet", "start_round", "replay"), "trust": ("sheet", "mutual")}
GENERATING = {
    "population": (
        "members",
        "alternatives",
        "criteria",
        "distribution",
        "camps",
        "spread",
        "slope",
        "hesitancy",
        "direct",
    ),
    "trust": ("network", "degree", "shortcuts"),
}


def refuse_idle(assignments: list[str], scenario: Scenario, protocols: Collection[str]) -> None:
    for key, _ in map(parse_assignment, assignments):
        if reason := _why_idle(key.split("."), scenario, protocols):
            raise InputError(f"--set {key} would have no effect: {reason}")


def _why_idle(path: list[str], scenario: Scenario, protocols: Collection[str]) -> str | None:
    table, name = path[0], path[-1]
    if len(path) == 1:
        own_rule = "stop" not in scenario.model_fields_set and scenario.protocol in PAPERS
        return "add --set stop=common" if name in ("target", "gap_closed") and own_rule else None
    settings: Any
    if table == "behaviors":
        settings, table, name = scenario.behaviors[path[1]], ".".join(path[:2]), [*path, "share"][2]
        if name != "share" and not settings.share and settings.name != "cooperative" and not scenario.population.file:
            return f"nobody has this behavior; add --set {table}=0.2, or another share"
    elif table in scenario.protocols:
        settings = scenario.protocols[table]
        if table not in protocols:
            return f"{table} does not run; add --protocol {table}"
    else:
        settings = getattr(scenario, table)
        if name in READING.get(table, ()) and settings.file is None:
            return f"it describes a file, but {table}.file names none"
        if name in GENERATING.get(table, ()) and settings.file is not None:
            return f"{table}.file is read instead; leave one of them out"
    field = type(settings).model_fields.get(name)
    for other, values in ((field and field.json_schema_extra) or {}).get("when", {}).items():
        if getattr(settings, other) not in values:
            return f"it needs {table}.{other}={' or '.join(map(str, values))}"
    return None
