"""The most probable parameters, by SciPy's L-BFGS, and their uncertainty, by Laplace's approximation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from abm.behaviors.response import Response
from abm.calibration import scoring, shared
from abm.calibration.likelihood import Likelihood
from abm.common import limits
from abm.common.arrays import Array

# For each parameter: a neutral value, and how far a panel may plausibly lie from a preset, as a standard deviation.
# For that, positive parameters are in logarithms, and shares are in log odds.
PRIORS = {
    "keep": (0.0, 0.8),
    "keep_distance": (0.0, 1.2),
    "keep_round": (0.0, 0.3),
    "keep_again": (0.0, 0.5),
    "keep_openness": (0.5, 0.5),
    "pull": (0.5, 0.15),
    "pull_far": (0.0, 0.4),
    "fading": (0.0, 0.25),
    "pull_openness": (0.0, 0.2),
    "pull_scatter": (0.2, 0.3),
    "noise": (0.5, 0.6),
    "group_share": (0.1, 1.0),
    "shared_luck": (0.1, 0.8),
    "shared_noise": (0.1, 0.8),
}
NAMES = list(PRIORS)
WIDTHS = np.array([width for _, width in PRIORS.values()])
NEUTRAL = Response(**{name: value for name, (value, _) in PRIORS.items()})
POSITIVE = np.isin(NAMES, ["keep_openness", "noise", "pull_scatter"])
SHARES = np.isin(NAMES, ["group_share", *shared.SUMMARIES])
GROUP_SHARE = NAMES.index("group_share")
# Without shrinking, the widths are so many times larger, and only keep a small file's estimates finite.
LOOSE = 4
# With fewer groups, or fewer rounds and items of a group, their differences say too little about the uncertainty.
MANY = 10
# The likelihood leaves out the luck that members share, which misleads the first three. The last rests on a rough
# curve through simulated groups. In simulated studies, their errors were so many times what was estimated.
MISLED, UNDERRATED = np.isin(NAMES, ["keep_again", "pull_openness", "group_share", "shared_luck"]), 1.5
# Below this, openness hardly affects keeping.
HARDLY = 0.3
MOST_MOVES = 100_000
STEP = 1e-5


def as_vector(model: Response) -> Array:
    """The parameters on scales without bounds."""
    vector = np.array([getattr(model, name) for name in NAMES])
    vector[POSITIVE], vector[SHARES] = np.log(vector[POSITIVE].clip(0.01)), logit(vector[SHARES].clip(0.005, 0.9))
    return vector


def as_model(vector: Array) -> Response:
    values = vector.copy()
    values[POSITIVE], values[SHARES] = np.exp(vector[POSITIVE]), expit(vector[SHARES])
    return Response.model_construct(None, **dict(zip(NAMES, values.tolist(), strict=True)))


def unidentified(moves: pd.DataFrame) -> list[str]:
    """The parameters of which a record of this shape says nothing."""
    names = ["keep_round", "keep_again", "fading"] if moves["round"].nunique() < 2 else []
    names += ["keep_openness", "pull_openness"] if moves.groupby("member").size().max() < 2 else []
    names += list(shared.SUMMARIES) if len(scoring.occasions(moves)) < MANY else []
    return names + ["group_share"] * (moves.group.nunique() < 2)


@dataclass(frozen=True)
class Estimate:
    """center, covariance: on the scales of `as_vector`. widths: those of the prior."""

    center: Array
    covariance: Array
    widths: Array

    @classmethod
    def around(cls, preset: Response) -> "Estimate":
        """What is known of a panel before any of its members has moved."""
        return cls(as_vector(preset), np.diag(WIDTHS**2), WIDTHS)

    @property
    def model(self) -> Response:
        return as_model(self.center)

    @property
    def vague(self) -> list[str]:
        """The parameters that the record leaves less certain than a preset would."""
        return np.array(NAMES)[np.sqrt(np.diag(self.covariance)) > 1.01 * WIDTHS].tolist()

    def draw(self, rng: np.random.Generator) -> Response:
        """Parameters that the record makes plausible."""
        return as_model(rng.multivariate_normal(self.center, self.covariance, method="cholesky"))

    def table(self) -> pd.DataFrame:
        """Each parameter with its 95% interval, and the share of its precision that the preset supplied."""
        errors = np.sqrt(np.diag(self.covariance))
        vectors = {"estimate": self.center, "low": self.center - 1.96 * errors, "high": self.center + 1.96 * errors}
        table = pd.DataFrame({name: dict(as_model(vector)) for name, vector in vectors.items()}).loc[NAMES]
        return table.assign(from_preset=np.minimum(1, (errors / self.widths) ** 2)).rename_axis("parameter")


class Posterior:
    """The likelihood of the moves, times a normal prior.

    shrink: whether all parameters are drawn toward the preset. Otherwise only the `unidentified` ones are.
    """

    def __init__(self, moves: pd.DataFrame, preset: Response, shrink: bool = False) -> None:
        limits.check(len(moves), MOST_MOVES, "moves to fit", "choose some of the groups or items with population.where")
        self.moves, self.likelihood = moves, Likelihood(moves)
        near = np.isin(NAMES, unidentified(moves)) | shrink
        self.misled = MISLED & ~near
        self.prior = np.where(near, as_vector(preset), as_vector(NEUTRAL))
        self.widths = WIDTHS * np.where(near, 1, LOOSE)

    def by_move(self, vector: Array) -> tuple[float, Array]:
        """The log likelihood, and each move's part of its gradient. The model's formulas are cheap to difference."""
        likelihood, model = self.likelihood, as_model(vector)
        (total, slopes, own), terms = likelihood.evaluate(model), likelihood.terms(model)
        groups, gradients = likelihood.groups[likelihood.owners], np.zeros((len(vector), len(self.moves)))
        for index, step in enumerate(STEP * np.eye(len(vector))):
            other = as_model(vector + step)
            if index == GROUP_SHARE:
                change = likelihood.pooled(own, other.group_share)[0] - total
                gradients[index] = (change / np.bincount(groups))[groups]
            elif not SHARES[index]:
                gradients[index] = ((likelihood.terms(other) - terms) * slopes).sum(0)
        counts = self.moves.counts.to_numpy()
        return float(counts @ (total / np.bincount(groups))[groups]), (gradients * counts).T / STEP

    def loss(self, vector: Array) -> tuple[float, Array]:
        """The negative log posterior, and its gradient."""
        (total, gradients), off = self.by_move(vector), (vector - self.prior) / self.widths
        return off @ off / 2 - total, off / self.widths - gradients.sum(0)

    def best(self) -> Array:
        """The most probable parameters.

        A search can settle on openness turned upside down, with no effect on keeping. A second one then follows.
        """
        found = self._search(self.prior)
        if (model := as_model(found)).keep_openness > HARDLY:
            return found
        turned = model.model_copy(update={"keep_openness": 1.0, "pull_openness": -model.pull_openness})
        return min(found, self._search(as_vector(turned)), key=lambda vector: self.loss(vector)[0])

    def _search(self, start: Array) -> Array:
        units = self.widths / self.widths.max() / np.sqrt(self.moves.counts.sum()) * 10

        def scaled(point: Array) -> tuple[float, Array]:
            value, gradient = self.loss(point * units)
            return value, gradient * units

        bounds = np.array([self.prior - 4 * self.widths, self.prior + 4 * self.widths])
        # A larger share would make members more alike than the grid of openness can tell.
        bounds[1, GROUP_SHARE] = logit(0.9)
        first = start.clip(*bounds) / units
        found = minimize(scaled, first, jac=True, method="L-BFGS-B", bounds=(bounds / units).T, options={"ftol": 1e-8})
        return found.x * units

    def estimate(self, errors: bool = True) -> Estimate:
        """errors: False saves the time that the covariance takes, and leaves the prior's in its place."""
        center = self.best()
        covariance = self._covariance(center) if errors else np.diag(self.widths**2)
        for name in [name for name in shared.SUMMARIES if name not in unidentified(self.moves)]:
            at = NAMES.index(name)
            center[at], covariance[at, at] = shared.correlation(
                name, as_model(center), self.moves, self.prior[at], self.widths[at]
            )
        widening = np.where(self.misled & errors, UNDERRATED, 1)
        return Estimate(center, covariance * np.outer(widening, widening), self.widths)

    def _covariance(self, center: Array) -> Array:
        """From the curvature. An error then grows to what the differences between groups, or between the rounds
        and items of a group, show (the sandwich estimator), since members do not answer independently."""
        slope = self.loss(center)[1]
        curvature = np.array([self.loss(center + step)[1] - slope for step in np.diag(self.widths) / 1000])
        curvature = curvature * 1000 * self.widths
        # In units of the prior's widths. The record cannot make a parameter less certain than the prior does.
        values, axes = np.linalg.eigh((curvature + curvature.T) / 2)
        covariance = (axes / values.clip(1)) @ axes.T * np.outer(self.widths, self.widths)
        gradients, widening = pd.DataFrame(self.by_move(center)[1]), np.ones(len(center))
        for keys in (["group"], scoring.OCCASION):
            if len(sums := gradients.groupby(self.moves.groupby(keys).ngroup().to_numpy()).sum()) >= MANY:
                sandwich = covariance @ (len(sums) * np.cov(sums.T)) @ covariance
                widening = np.maximum(widening, np.sqrt(np.diag(sandwich) / np.diag(covariance)))
        return covariance * np.outer(widening, widening)
