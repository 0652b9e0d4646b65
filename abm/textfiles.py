"""Users' text files, from bytes to text."""

import tomllib
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from abm.errors import InputError


def read_text(path: Path) -> str:
    try:
        text = from_bytes(path.read_bytes()).best()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    if text is None:
        raise InputError(f"{path} is not text; save it as UTF-8")
    return str(text)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
