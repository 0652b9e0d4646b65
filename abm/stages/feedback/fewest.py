"""Whom to ask: a greedy search for the fewest moves that bring a group to a level of agreement."""

import heapq

import numpy as np

from abm.common.arrays import TOLERANCE, Array, compiled, inlined

# A large group is planned in this many batches, so that planning takes time in proportion to its size.
BATCHES = 64


def fewest_moves(scores: Array, moves: Array, weights: Array, aim: float, of_best: float, of_mean: float) -> Array:
    """The share of its expected move to ask of each member. `scores` and `moves` are (members, alternatives).

    The most helpful go first. Each move shifts the mean, and with it who is most helpful next.
    of_best, of_mean: leave out those who would help less than this share of the most helpful, or of the average.
    """
    # With a row per alternative, the loops over members run several times faster.
    scores, moves = scores.T.copy(), moves.T.copy()
    per_answer = weights / weights.sum() / np.maximum((~np.isnan(scores)).sum(0), 1)
    level, gains = _outlook(scores, moves, weights, per_answer)
    least = max(of_best * gains.max(), of_mean * np.maximum(gains, 0).sum() / len(gains), TOLERANCE)
    return _search(scores, moves, weights, per_answer, level, gains, float(aim), least)


@compiled
def _search(
    scores: Array, moves: Array, weights: Array, per_answer: Array, level: float, gains: Array, aim: float, least: float
) -> Array:
    """From the first `_outlook` on. It makes the chosen moves in `scores`."""
    steps, batch, floor = np.zeros(len(weights)), -(-len(weights) // BATCHES), least
    while level < aim - TOLERANCE:
        # A batch's gains are usually near the last one's, and a high floor spares most of the search.
        chosen = _largest(gains, batch, max(least, floor))
        if len(chosen) < batch:
            chosen = _largest(gains, batch, least)
        if not len(chosen):
            break
        before, floor = level, np.inf
        for member in chosen:
            floor = min(floor, 0.97 * gains[member])
            for alternative in range(len(scores)):
                scores[alternative, member] += moves[alternative, member]
                moves[alternative, member] = 0
        level, gains = _outlook(scores, moves, weights, per_answer)
        for member in chosen:
            # Agreement is concave in the step, so this part of the last move is enough.
            steps[member] = 1 if level < aim - TOLERANCE else min(1.0, (aim - before) / (level - before))
    return steps


@inlined
def _outlook(scores: Array, moves: Array, weights: Array, per_answer: Array) -> tuple[float, Array]:
    """The agreement, and how much each member's move would cut the distances to the mean.

    A move cuts the member's own distance, and changes the others' as the mean shifts.
    """
    members = len(weights)
    distance, gains = 0.0, np.zeros(members)
    for alternative in range(len(scores)):
        row, row_moves, total, count, lean = scores[alternative], moves[alternative], 0.0, 0.0, 0.0
        for member in range(members):
            given = not np.isnan(row[member])
            total += weights[member] * (row[member] if given else 0.0)
            count += weights[member] if given else 0.0
        mean = total / max(count, TOLERANCE)
        for member in range(members):
            gap = 0.0 if np.isnan(row[member]) else row[member] - mean
            distance += per_answer[member] * abs(gap)
            lean += weights[member] * ((1.0 if gap > TOLERANCE else 0.0) - (1.0 if gap < -TOLERANCE else 0.0))
        lean /= members
        for member in range(members):
            gap, move = row[member] - mean, row_moves[member]
            gain = weights[member] * (abs(gap) - abs(gap + move) + move * lean)
            gains[member] += 0.0 if np.isnan(gain) else gain
    return max(0.0, 1 - 2 * distance), gains


@compiled
def _largest(values: Array, count: int, least: float) -> Array:
    """The places of the `count` largest values, without those below `least`. Of tied ones, the first."""
    top, places, candidates, found = [least] * count, np.empty(len(values), np.int64), 0, 0
    # Without a branch, this one pass over all values is three times faster.
    for place in range(len(values)):
        places[candidates] = place
        candidates += values[place] >= least * (1 - TOLERANCE)
    for place in places[:candidates]:
        if values[place] > top[0]:
            heapq.heapreplace(top, values[place])
    for place in places[:candidates]:
        if values[place] >= top[0] * (1 - TOLERANCE) and found < count:
            places[found], found = place, found + 1
    return places[:found]
