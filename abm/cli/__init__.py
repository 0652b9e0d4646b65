"""The `abm` command. Each subcommand is a module with `add_arguments` and `main`.

They import the simulator inside `main`, so that help and usage errors come at once.
"""

import argparse
import atexit
import gc
import io
import os
import shlex
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

from abm.common.errors import InputError, SettingsWarning
from abm.common.garbage import rare_collections

COMMANDS = ("serve", "preview", "run", "explain", "compare", "batch", "report", "fit", "forecast", "train", "settings")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"abm: {message}; see '{self.prog} --help'\n")


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A character that the output's encoding lacks is shown as an escape, as Python does for errors.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = Parser(prog="abm", description="Simulate how large groups reach consensus.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"abm.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(main=module.main)
    options = parser.parse_args(arguments)
    options.typed = one_line(shlex.join(["abm", *(sys.argv[1:] if arguments is None else arguments)]))
    if not getattr(options, "plugin", None):
        # Python's last search for garbage takes a quarter of a small command's time. Only a plug-in may rely on it.
        atexit.register(gc.freeze)
    try:
        with rare_collections(), warnings_as_notes():
            return options.main(options) or 0
    except InputError as error:
        print(f"abm: {one_line(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has left. Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Show a warning about settings as one plain line, without Python's file and line."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if issubclass(category, SettingsWarning):
            print(f"Note: {one_line(str(message))}", file=sys.stderr, flush=True)
        else:
            usual(message, category, *place, **more)

    with warnings.catch_warnings(action="default", category=SettingsWarning):
        warnings.showwarning = show
        yield


def one_line(text: str) -> str:
    """Text from a user's file, with line breaks and terminal codes shown as escapes."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
