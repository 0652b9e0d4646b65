"""Names for clusters that last from round to round, although a protocol numbers them anew each time."""

from itertools import chain, count
from string import ascii_uppercase

import numpy as np

from abm.arrays import Array

# As many as theme.js has colors. Later clusters share one gray.
COLORS = 8


def lasting_ids(labels: Array, before: Array | None = None) -> Array:
    """An id for each cluster of `labels`, given each member's id in the round before.

    The largest overlaps pass their id on first. Other clusters take free ids, the largest first.
    """
    sizes = np.bincount(labels)
    ids, taken, recent = np.full(len(sizes), -1, np.int32), set(), set()
    if before is not None:
        width = int(before.max()) + 1
        pairs, overlaps = np.unique(labels.astype(np.int64) * width + before, return_counts=True)
        for pair in pairs[np.argsort(-overlaps, kind="stable")].tolist():
            label, old = divmod(pair, width)
            recent.add(old)
            if ids[label] < 0 and old not in taken:
                ids[label] = old
                taken.add(old)
    # A color that has just fallen free comes last, lest a new cluster pass for the old one.
    wanted = chain(sorted(range(COLORS), key=recent.__contains__), count(COLORS))
    free = (id for id in wanted if id not in taken)
    for label in np.argsort(-sizes, kind="stable").tolist():
        if ids[label] < 0:
            ids[label] = next(free)
    return ids


def color_of(ids: Array) -> Array:
    return np.minimum(ids, COLORS)


def name_of(id: int) -> str:
    """A to Z, then A2 to Z2, and so on."""
    lap, letter = divmod(int(id), len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(lap + 1) if lap else "")
