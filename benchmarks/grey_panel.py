"""How closely plpr's approximate grey clustering follows the exact one, over five seeds of 20,000 members.

Grey clustering depends on the order of the members, so the exact one on the reversed order is the yardstick.
"""

from dataclasses import replace

import numpy as np
from sklearn.metrics import adjusted_rand_score
from timing import show

import abm
from abm.population import Answers

GROUPS = {"camps": {}, "camps, spread 0.15": {"spread": 0.15}, "normal": {"distribution": "normal"}}


def finished(scenario, seed, population=None):
    model = abm.ConsensusModel(scenario, seed, population=population)
    model.run_model()
    return model


def compare(settings, seed):
    scenario = abm.Scenario(protocol="plpr", population={"members": 20_000, **settings}, max_rounds=30)
    panel, exact = finished(scenario, seed), finished(scenario.updated({"plpr.exact": True}), seed)
    people = exact.population
    backward = replace(people, start=Answers(people.start.utilities[::-1]), hesitancy=people.hesitancy[::-1])
    reversed_order = finished(exact.settings, seed, backward)
    labels = exact.moderator.grouping.labels
    return [
        adjusted_rand_score(labels, panel.moderator.grouping.labels),
        adjusted_rand_score(labels, reversed_order.moderator.grouping.labels[::-1]),
        *(abs(other.consensus - exact.consensus) for other in (panel, reversed_order)),
        *(abs(other.agreement - exact.agreement) for other in (panel, reversed_order)),
    ]


def row(label, settings):
    means = np.mean([compare(settings, seed) for seed in range(5)], 0)
    headings = ("Adjusted Rand index", "Gap in GCI, by round 30", "Gap in agreement")
    pairs = zip(headings, means[::2], means[1::2], strict=True)
    return {"Population": label} | {heading: f"{own:.3f} ({yardstick:.3f})" for heading, own, yardstick in pairs}


if __name__ == "__main__":
    show([row(*group) for group in GROUPS.items()])
