"""The one error, and the warning, that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A setting or a file is wrong. The message is one line that names the cause and the fix.

    >>> import abm
    >>> abm.Scenario(seed=-1)
    Traceback (most recent call last):
    abm.common.errors.InputError: seed: should be greater than or equal to 0, but is -1
    """


class SettingsWarning(UserWarning):
    """A setting has no effect, has a lower default than usual, or means something else than when it was saved.

    To make each of them an error:

        warnings.simplefilter("error", abm.SettingsWarning)
    """


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelled name, with the nearest known one."""
    choices = sorted(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    fix = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return InputError(f"unknown {what} {name!r}; {fix}")
