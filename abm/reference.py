"""Every setting with its default and help text, read from the definitions."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from abm.behaviors import BEHAVIORS, Behavior
from abm.protocols import PROTOCOLS
from abm.scenario import Scenario
from abm.settings import Settings


class Entry(NamedTuple):
    key: str
    default: str
    help: str


def entries() -> Iterator[Entry]:
    """By dotted key, as `--set` takes them."""
    yield from _entries(Scenario, "")
    yield from _entries(Behavior, "behaviors.NAME.")
    for name, behavior in BEHAVIORS.items():
        yield from _entries(behavior, f"behaviors.{name}.", without=Behavior)
    for name, protocol in PROTOCOLS.items():
        yield from _entries(protocol, f"{name}.")


def _entries(kind: type[Settings], prefix: str, without: type[Settings] = Settings) -> Iterator[Entry]:
    for name, field in kind.model_fields.items():
        if isinstance(field.default, Settings):
            yield from _entries(type(field.default), f"{prefix}{name}.")
        elif name not in without.model_fields and field.default_factory is None:
            default = "unset" if field.default is None else json.dumps(field.default, default=str)
            yield Entry(prefix + name, default, _help(field))


def _help(field: FieldInfo) -> str:
    parts = [field.description or ""]
    if get_origin(field.annotation) is Literal:
        parts.append(f"One of {', '.join(map(str, get_args(field.annotation)))}.")
    extra: Any = field.json_schema_extra or {}
    parts += [f"Used if {key} is {' or '.join(map(str, values))}." for key, values in extra.get("when", {}).items()]
    return " ".join(parts).strip()
