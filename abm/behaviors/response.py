"""The statistical model of one answer. Simulating, fitting and forecasting all use it; docs/people.md explains it."""

import math
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from abm.common.arrays import Array
from abm.common.measures import group_mean, quantile
from abm.common.settings import Settings, setting

FITS: dict[str, dict[str, float]] = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))
# An answer so many spreads away counts half as an outlier.
OUTLIER = 3


class Situation(NamedTuple):
    """What a member faces when it may change an answer. Arrays broadcast against each other.

    distance: from its answer to the position that it is shown, in units of the group's spread on this item.
    round: rounds of feedback before this one. kept: whether it kept this answer the last time.
    """

    distance: Array
    round: Array | int
    kept: Array


class Luck(NamedTuple):
    """Uniform random numbers that decide whether an answer is kept, how far it moves, and its noise."""

    keep: Array
    share: Array
    noise: Array


def _parameter(name: str, description: str, **bounds: Any) -> Any:
    return setting(FITS["realistic"][name], description, when=None, **bounds)


class Response(Settings):
    """The parameters, by default those of the preset `realistic`.

    A member's openness is a standard normal number. Open members keep fewer answers, and move farther.

    >>> Response(noise=0.5).noise
    0.5
    """

    keep: float = _parameter("keep", "Log odds of keeping an answer that lies on the position shown, in round 1.")
    keep_distance: float = _parameter("keep_distance", "Change in the log odds of keeping, for a very far answer.")
    keep_round: float = _parameter("keep_round", "Change in those log odds each time that the round's number doubles.")
    keep_again: float = _parameter("keep_again", "Change in those log odds if the answer was kept the last time.")
    keep_openness: float = _parameter("keep_openness", "Fall in those log odds with each unit of openness.", ge=0)
    pull: float = _parameter("pull", "The median share of the distance that a changed answer moves, in round 1.")
    pull_far: float = _parameter("pull_far", "Added to the pull on an outlier, in round 1 only.")
    fading: float = _parameter("fading", "The pull is divided by the round's number to this power.", ge=-5, le=5)
    pull_openness: float = _parameter("pull_openness", "Rise in the pull with each unit of openness.")
    pull_scatter: float = _parameter("pull_scatter", "Scale of the share's variation around the pull.", ge=0)
    noise: float = _parameter("noise", "Scale of the noise in a changed answer, in units of the group's spread.", ge=0)
    group_share: float = _parameter("group_share", "Share of the variance in openness between groups.", ge=0, le=1)
    shared_luck: float = _parameter("shared_luck", "Correlation of members' luck in keeping and moving.", ge=0, le=1)
    shared_noise: float = _parameter("shared_noise", "Correlation of members' noise on an item.", ge=0, le=1)


def blend(share: float, shared: Array | float, own: Array) -> Array:
    """A standard normal number from two, of which the group's supplies this share of the variance."""
    return math.sqrt(share) * shared + math.sqrt(1 - share) * own


def luck(model: Response, shared: Array, own: Array, direction: Array) -> Luck:
    """From standard normal numbers: two that the group shares on an item in a round, and three of the answer's own.

    direction: 1 if the position lies above the answer, and -1 if below. Shared noise moves all up or all down.
    """
    # SciPy takes a while to load, and most runs have no fitted members.
    from scipy.special import ndtr

    keep, share = (ndtr(blend(model.shared_luck, shared[0], part)) for part in own[:2])
    return Luck(keep, share, ndtr(blend(model.shared_noise, shared[1] * direction, own[2])))


def keep_odds(model: Response, at: Situation, openness: Array | float) -> Array:
    """The log odds that the answer is kept."""
    habit = model.keep_round * np.log2(1 + at.round) + model.keep_again * at.kept
    return model.keep + model.keep_distance * at.distance / (1 + at.distance) + habit - model.keep_openness * openness


def pull(model: Response, at: Situation, openness: Array | float) -> Array:
    """The median share of the distance that the answer moves, if it is changed, before it is cut to 0 and 1."""
    corrected = model.pull_far * (at.round == 0) * at.distance**2 / (at.distance**2 + OUTLIER**2)
    return corrected + (model.pull + model.pull_openness * openness) / (1.0 + at.round) ** model.fading


def draw_moves(model: Response, at: Situation, openness: Array, luck: Luck, most: Array | float = np.inf) -> Array:
    """Moves toward the position, in spreads. Apart from noise, none is larger than `most`."""
    keeps = luck.keep < (1 + np.tanh(keep_odds(model, at, openness) / 2)) / 2
    share = (pull(model, at, openness) + model.pull_scatter * np.log(luck.share / (1 - luck.share))).clip(0, 1)
    # The quantile of Student's t with 2 degrees of freedom. Real answers have heavy tails.
    noise = (2 * luck.noise - 1) / np.sqrt(2 * luck.noise * (1 - luck.noise))
    return np.where(keeps, 0, np.minimum(share * at.distance, most) + model.noise * noise)


def spread(answers: Array, weights: Array) -> Array:
    """Each column's mean distance from its median. NaN marks a gap."""
    return group_mean(np.abs(answers - quantile(answers, weights, 0.5)), weights)
