"""The common measures, on centered scores of shape (members, alternatives).

A gap in the members' file is NaN here, and counts nowhere: filled values would manufacture agreement.
`weights` has one value per member. A weight of 3 counts as three members, and one of 0 as none.
"""

import numpy as np

from abm.common.arrays import FIRST_ROW, TOLERANCE, Array, compiled, inlined

SHUFFLED_MEMBERS = 500


def observed_scores(scores: Array, observed: Array | None, centered: bool = True) -> Array:
    """Scores with NaN in the gaps. Centered ones are centered again on what each member did answer."""
    if observed is None:
        return scores
    masked = np.where(observed, scores, np.nan)
    if centered:
        masked -= np.add.reduce(masked, 1, keepdims=True, where=observed) / np.add.reduce(observed, 1, keepdims=True)
    return masked


@compiled
def weighted_mean(values: Array, weights: Array) -> float:
    total = 0.0
    for member in range(len(values)):
        total += weights[member] * values[member]
    return total / weights.sum()


def group_mean(scores: Array, weights: Array) -> Array:
    """Each alternative's mean score; 0 if nobody rated it."""
    return _group_mean(scores, weights)[0]


@compiled
def _group_mean(scores: Array, weights: Array) -> Array:
    """As the first row of a matrix, for `distance`. The second row holds the weight of those who rated."""
    sums = np.zeros((2, scores.shape[1]))
    for member in range(len(scores)):
        for alternative in range(scores.shape[1]):
            score = scores[member, alternative]
            sums[0, alternative] += 0.0 if np.isnan(score) else weights[member] * score
            sums[1, alternative] += 0.0 if np.isnan(score) else weights[member]
    for alternative in range(scores.shape[1]):
        if sums[1, alternative] > 0:
            sums[0, alternative] /= sums[1, alternative]
    return sums


@inlined
def distance(a: Array, row: int, b: Array, other: int) -> float:
    """The mean absolute difference of two rows of scores; 0 if they share no alternative."""
    total, count = 0.0, 0
    for alternative in range(a.shape[1]):
        gap = abs(a[row, alternative] - b[other, alternative])
        if not np.isnan(gap):
            total += gap
            count += 1
    return total / count if count else 0.0


@compiled
def distances(scores: Array, others: Array) -> Array:
    """Each member's distance to its own row of `others`."""
    result = np.empty(len(scores))
    for member in range(len(scores)):
        result[member] = distance(scores, member, others, member)
    return result


@compiled
def distances_to_group(scores: Array, weights: Array) -> Array:
    mean, result = _group_mean(scores, weights), np.empty(len(scores))
    for member in range(len(scores)):
        result[member] = distance(scores, member, mean, FIRST_ROW)
    return result


@compiled
def agreement(scores: Array, weights: Array) -> float:
    """1 - 2 · mean abs(s - the group's mean s), floored at 0."""
    return max(0.0, 1 - 2 * weighted_mean(distances_to_group(scores, weights), weights))


def quantile(values: Array, weights: Array, share: float) -> Array:
    """Each column's quantile, or NaN if it has no value. Between two values, it is their mean, as for a median."""
    return _quantile(values, values.argsort(0), weights, share)


@compiled
def _quantile(values: Array, order: Array, weights: Array, share: float) -> Array:
    """order: each column's rows from the lowest value to the highest, with the gaps last."""
    result = np.empty(values.shape[1])
    for column in range(len(result)):
        total, below, lower, upper = 0.0, 0.0, np.nan, np.nan
        for member in range(len(values)):
            total += 0.0 if np.isnan(values[member, column]) else weights[member]
        for place in range(len(values)):
            member = order[place, column]
            below += weights[member]
            if np.isnan(lower) and below > total * (share - TOLERANCE):
                lower = values[member, column]
            if below > total * (share + TOLERANCE):
                upper = values[member, column]
                break
        result[column] = (lower + upper) / 2
    return result


def agreement_by_chance(scores: Array, weights: Array, rng: np.random.Generator) -> float:
    """The agreement left when each member's scores are shuffled among the alternatives that it rated.

    One shuffle of a small group is too noisy to publish, so this is the mean of several.
    """
    luck = rng.random((-(-SHUFFLED_MEMBERS // len(scores)), *scores.shape))
    # Sorting puts the gaps last.
    return _shuffled_agreement(np.sort(scores, 1), scores, weights, luck)


@compiled
def _shuffled_agreement(values: Array, scores: Array, weights: Array, luck: Array) -> float:
    shuffled, total = np.zeros(values.shape), 0.0
    for shuffle in range(len(luck)):
        for member in range(len(values)):
            left = 0
            for alternative in range(values.shape[1]):
                left += not np.isnan(scores[member, alternative])
            for alternative in range(values.shape[1]):
                if np.isnan(scores[member, alternative]):
                    shuffled[member, alternative] = np.nan
                else:
                    # Deal one of the values left, and swap it out of the deck.
                    pick, left = int(luck[shuffle, member, alternative] * left), left - 1
                    shuffled[member, alternative] = values[member, pick]
                    values[member, pick], values[member, left] = values[member, left], values[member, pick]
        total += agreement(shuffled, weights)
    return total / len(luck)


def rank_agreement(scores: Array, weights: Array) -> float:
    """The mean Spearman correlation between a member and the group's mean.

    A member counts 0 if either it or the group ties all alternatives, and 1 if both do.
    """
    return weighted_mean(_rank_correlations(scores, group_mean(scores, weights)), weights)


@compiled
def _rank_correlations(scores: Array, mean: Array) -> Array:
    correlations = np.zeros(len(scores))
    for member in range(len(scores)):
        product = own_square = group_square = 0.0
        for i in range(len(mean)):
            # Wins minus losses is the rank, centered and doubled, with ties sharing their mean.
            own = group = 0
            for j in range(len(mean)):
                lead = scores[member, i] - scores[member, j]
                if not np.isnan(lead):
                    own += (lead > TOLERANCE) - (-lead > TOLERANCE)
                    group += (mean[i] - mean[j] > TOLERANCE) - (mean[j] - mean[i] > TOLERANCE)
            product += own * group
            own_square += own * own
            group_square += group * group
        if own_square > 0 and group_square > 0:
            correlations[member] = product / np.sqrt(own_square * group_square)
        elif own_square == group_square:
            correlations[member] = 1
    return correlations


def minority_preservation(start: Array, moved: Array, weights: Array) -> float:
    """1 - the mean distance `moved` by the fifth of the group (rounded up) that started farthest from it.

    Members who are equally far at the edge of that fifth share what is left of it.
    """
    far = distances_to_group(start, weights)
    return 1 - weighted_mean(moved, _minority(weights, far, (-far).argsort()))


@compiled
def _minority(weights: Array, far: Array, farthest_first: Array) -> Array:
    """Each member's weight in that fifth."""
    lightest, beyond, at_edge, shares = np.inf, 0.0, 0.0, np.zeros(len(far))
    for weight in weights:
        lightest = weight if 0 < weight < lightest else lightest
    fifth = left = lightest * np.ceil(weights.sum() / lightest / 5 - TOLERANCE)
    for member in farthest_first:
        edge, left = far[member], left - weights[member]
        if left <= TOLERANCE * fifth:
            break
    for member in range(len(far)):
        beyond += weights[member] * (far[member] > edge + TOLERANCE)
        at_edge += weights[member] * (abs(far[member] - edge) <= TOLERANCE)
    for member in range(len(far)):
        if far[member] >= edge - TOLERANCE:
            shares[member] = weights[member] * (1 if far[member] > edge + TOLERANCE else (fifth - beyond) / at_edge)
    return shares


def at_target(values: list[float], agreements: list[float], target: float) -> float:
    """A series' value where agreement first met the target, interpolated between rounds; NaN if never."""
    for index, level in enumerate(agreements):
        if level >= target - TOLERANCE:
            if index == 0:
                return values[0]
            part = min(1.0, (target - agreements[index - 1]) / (level - agreements[index - 1]))
            return values[index - 1] + part * (values[index] - values[index - 1])
    return float("nan")
