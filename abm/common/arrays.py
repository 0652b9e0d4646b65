"""Small array tools that every layer shares. Members are always on axis 0."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from abm.common.code_cache import CodeCache

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Numbers this close are equal: the papers' rules must not turn on rounding noise.
TOLERANCE = 1e-9
# For a plain 0 as an argument, numba would compile a function once more.
FIRST_ROW: Any = np.int64(0)


def compiled(function: Function, **options: Any) -> Function:
    """Compile a loop with numba, once per version of its code.

    Write plain loops: each NumPy function or array expression inside adds about 0.2 s to a user's first run.
    """
    options |= {"nogil": True, "no_cfunc_wrapper": True}
    loop: Any = numba.njit(**options)(function)
    loop._cache = CodeCache(function, options)
    return loop


def inlined(function: Function) -> Function:
    """`compiled`, for an innermost function that is called very often. Its sums may be reordered for speed.

    A loop in it must not both add up fractions and write to an array. Else the order of the sum, and so its last digit,
    would depend on where the arrays happen to lie in memory.
    """
    return compiled(function, forceinline=True, fastmath={"reassoc", "nsz"})


def read_only(values: Array) -> Array:
    """Lock an array that history, agents and plug-ins share without copying."""
    values.setflags(write=False)
    return values


@compiled
def normalized(weights: Array) -> Array:
    """Weights that sum to 1; equal ones if all are 0."""
    total, shares = weights.sum(), np.empty(len(weights))
    for index in range(len(weights)):
        shares[index] = weights[index] / total if total > 0 else 1 / len(weights)
    return shares


@inlined
def cluster_count(labels: Array) -> int:
    count = 0
    for label in labels:
        count = label + 1 if label >= count else count
    return count


@compiled
def pooled(values: Array, labels: Array, weights: Array) -> Array:
    """The weighted sum of each cluster's rows: (members, columns) to (clusters, columns)."""
    sums = np.zeros((cluster_count(labels), values.shape[1]))
    for member in range(len(values)):
        cluster, weight = labels[member], weights[member]
        for column in range(values.shape[1]):
            sums[cluster, column] += weight * values[member, column]
    return sums


@inlined
def squared_distance(a: Array, row: int, b: Array, other: int) -> float:
    """Between two rows. Compiled loops pass row numbers, since slicing out a short row costs more than the sum."""
    total = 0.0
    for column in range(a.shape[1]):
        total += (a[row, column] - b[other, column]) ** 2
    return total


def compacted(labels: Array) -> Array:
    """Renumber clusters as 0, 1, 2 and so on, in their order, dropping the empty ones."""
    sizes = np.bincount(labels)
    return labels if np.count_nonzero(sizes) == len(sizes) else (np.cumsum(sizes > 0) - 1)[labels]


@compiled
def first_lowest(values: Array, tolerance: float) -> int:
    """The index of the first value that is within the tolerance of the lowest."""
    lowest, index = np.inf, 0
    for value in values:
        lowest = value if value < lowest else lowest
    while values[index] > lowest + tolerance:
        index += 1
    return index


def best_first(values: Array) -> Array:
    """Indices from the highest value to the lowest. Ties keep their order."""
    return np.rint(values / -TOLERANCE).argsort(kind="stable")


def positions(rows: Array, count: int) -> Array:
    """For each of so many items, its position in `rows`, or -1."""
    found = np.full(count, -1)
    found[rows] = np.arange(len(rows))
    return found


def true_cells(mask: Array) -> tuple[Array, Array]:
    """The rows and columns of `np.nonzero`, which is four times slower on a large matrix."""
    places = mask.ravel().nonzero()[0]
    rows = places // mask.shape[1]
    return rows, places - rows * mask.shape[1]


def changed_cells(before: Array, now: Array, rows: Array) -> Array:
    """The cells in which the value of any of these members differs."""
    changed = np.zeros((1, now.shape[1]), bool)
    mark_changes(before, now, rows, changed)
    return changed[0].nonzero()[0]


@compiled
def mark_changes(before: Array, now: Array, rows: Array, marks: Array) -> float:
    """Mark the cells of these members that changed, and return the size of the largest change, which may be NaN.

    before, now: preferences. marks: (members, cells), or one row for all members.
    """
    old, new, largest = before.ravel(), now.ravel(), 0.0
    cells, depth = now.shape[1], len(new) // (len(now) * now.shape[1])
    for member in rows:
        for part in range(depth):
            for cell in range(cells):
                place = (member * cells + cell) * depth + part
                if new[place] != old[place]:
                    size = abs(new[place] - old[place])
                    marks[member if len(marks) > 1 else 0, cell] = True
                    largest = size if size > largest or np.isnan(size) else largest
    return largest
