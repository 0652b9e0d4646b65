"""Python's search for garbage, which costs more than it finds while we make many objects that stay."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Python's own default is a search after every 700 new objects.
OBJECTS_BETWEEN_SEARCHES = 200_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Search seldom, as while importing libraries, compiling, or making the agents of a large group."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], OBJECTS_BETWEEN_SEARCHES))
    try:
        yield
    finally:
        gc.set_threshold(*usual)
