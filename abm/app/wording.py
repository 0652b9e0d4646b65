"""The library's messages in the page's own words, which have no options of the command line."""

import re

from abm.population import PopulationSettings
from abm.protocols import PROTOCOLS, Protocol
from abm.trust import TrustSettings

# Labels that say more than the setting's name.
LABELS = {
    "population.kind": "kind of answers",
    "population.columns": "answer columns",
    "population.scale": "scale, worst to best",
    "population.id": "column of names",
    "population.header": "pattern of headings",
    "population.missing": "marks of a gap",
    "population.where": "only rows with",
    "population.roles.first": "column of a pair's first",
    "population.roles.second": "column of a pair's second",
    "population.roles.shown": "columns of what was shown",
}
REPLACED = {
    r" \(--[a-z-]+( [A-Z=]+)?\)|, or stop=never": "",
    "average:step=1": "plain feedback",
    "borrowed from the preset": "borrowed from published panels",
    r"\b(set |if not, )([a-z_.]+)=(?=\S)": r"\1\2 to ",
    "set max_rounds": "set max rounds",
    r"give --budget N, or tune=\S+ N\}": "use 'abm compare' with --budget N",
    r"a valid (tuple|list)": "a list, such as 7, 9",
    r"a valid integer(, got a number with a fractional part)?": "a whole number",
    r"a valid number": "a number, such as 0.2 or 20%",
    r"(approximated for this large group) \(.*?\)": r"\1",
}


def label_of(key: str) -> str | None:
    """The label of a control, if it is not just the setting's name."""
    table, _, role = key.rpartition(".")
    return LABELS.get(key, f"column of the {role}" if table == "population.roles" else None)


def plainly(message: str) -> str:
    """With each key of a scenario named as its control is.

    >>> plainly("cannot tell the scale; set population.lower_is_better=true, or set scale (--scale)")
    'cannot tell the scale; set lower is better to true, or set scale'
    >>> plainly("set population.id, or set population.roles.round=wave")
    'set “column of names”, or set “column of the round” to wave'
    """
    for pattern, words in REPLACED.items():
        message = re.sub(pattern, words, message)
    return re.sub(r"(?<![\w'\"./-])([a-z_]+)\.((?:roles\.)?[a-z_]+)(?![\w'\"])", _as_label, message)


def _as_label(match: re.Match) -> str:
    """What only looks like a key, such as the name of a file, stays as it is."""
    if label := label_of(match[0]):
        return f"“{label}”"
    table, name = match.groups()
    known = {"population": PopulationSettings, "trust": TrustSettings}.get(table, table in PROTOCOLS and Protocol)
    if not known or name not in PROTOCOLS.get(table, known).known_keys():
        return match[0]
    return (name if table == "population" else f"{table} {name}").replace("_", " ")
