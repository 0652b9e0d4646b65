"""The opinion distributions that generate a population."""

import numpy as np

from abm.common.arrays import Array
from abm.population.settings import PopulationSettings


def draw_values(
    settings: PopulationSettings, options: int, criteria: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Values in [0, 1] of shape (members, options, criteria), and each member's camp.

    The options are alternatives, or pairs of them in a direct draw of a pairwise format.
    """
    shape = (settings.members, options, criteria)
    camps = np.zeros(settings.members, int)
    if settings.distribution == "uniform":
        return rng.random(shape), camps
    if settings.distribution == "normal":
        centers = 0.5 + settings.slope * np.linspace(-0.5, 0.5, options)[None]
    elif settings.distribution == "polarized":
        centers = _opposed_centers(options, settings.direct, rng)
        camps = rng.permutation(np.arange(settings.members) >= round(0.6 * settings.members)).astype(int)
    else:
        centers = _rival_centers(settings.camps, options, rng)
        camps = rng.permutation(np.arange(settings.members) % settings.camps)
    values = rng.normal(centers[camps, :, None], settings.deviation, shape)
    return values.clip(0, 1, out=values), camps


def draw_around_truth(settings: PopulationSettings, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Utilities, camps, and each alternative's truth. A member adds three errors: everyone's, its camp's and its own.

    The truth stays away from the ends of the scale, where cutting the errors off would bias the group.
    """
    truth = rng.uniform(0.3, 0.7, settings.alternatives)
    shared = rng.normal(truth, settings.shared_bias)
    centers = rng.normal(shared, settings.camp_bias, (settings.camps, settings.alternatives))
    camps = rng.permutation(np.arange(settings.members) % settings.camps)
    values = rng.normal(centers[camps, :, None], settings.deviation, (len(camps), len(truth), settings.criteria))
    return values.clip(0, 1, out=values), camps, truth


def _opposed_centers(options: int, direct: bool, rng: np.random.Generator) -> Array:
    """A majority at 0.7 and a minority at 0.3, as in the hflts paper.

    There the majority is higher in every cell. As utilities, that would make it only more generous, with
    no dispute over what is best, so the camps swap sides on half of the alternatives.
    """
    majority = np.full(options, 0.7)
    if not direct:
        majority[rng.permutation(options)[: options // 2]] = 0.3
    return np.stack([majority, 1 - majority])


def _rival_centers(camps: int, options: int, rng: np.random.Generator) -> Array:
    """Evenly spaced utilities in a random order, where each camp likes the next camp's favorite least.

    The last camp's next is the first, so that no camp has an advantage. On a single item, the camps
    themselves are evenly spaced.
    """
    if options == 1:
        return np.linspace(0.1, 0.9, camps)[:, None] if camps > 1 else np.full((1, 1), 0.5)
    merit = rng.random((camps, options))
    rows = np.arange(camps)
    favorites = rng.permutation(options)[rows % options]
    merit[rows, favorites[(rows + 1) % camps]] = -1
    merit[rows, favorites] = 2
    return np.linspace(0.1, 0.9, options)[merit.argsort(1).argsort(1)]
