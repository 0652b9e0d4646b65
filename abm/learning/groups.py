"""The groups that a policy is trained on."""

from itertools import product
from typing import Any

from abm.scenario import Scenario

DISTRIBUTIONS = ("uniform", "normal", "polarized")
# The published comparison uses other sizes and tolerances.
SIZES = (25, 40, 70)
TOLERANCES = (0.06, 0.1, 0.13, 0.18, 0.22, 0.3, (0.08, 0.2))


def paper_group(distribution: str, members: int, behaviors: Any = "obedient") -> Scenario:
    """Four alternatives on four criteria, drawn as in the hflts paper's section 5.2."""
    population = {"members": members, "alternatives": 4, "criteria": 4, "distribution": distribution, "direct": True}
    return Scenario(protocol="hflts", population=population, behaviors=behaviors)


def cautious(tolerance: float | tuple[float, float]) -> dict[str, Any]:
    """The behaviors of a group in which everyone refuses larger moves than this."""
    return {"cautious": {"share": 1, "tolerance": tolerance}}


def training_groups() -> list[Scenario]:
    """The paper's three distributions and the default camps, with members who obey, refuse or half listen."""
    partial = [{"non_cooperative": 0.1}, {"cooperative": {"uptake": (0.3, 1.0)}}]
    # Obedient groups agree in few rounds, so they come more often, to make up a fair part of the experience.
    mixes = ["obedient"] * 12 + [cautious(tolerance) for tolerance in TOLERANCES] + partial
    groups = []
    for members, mix in product(SIZES, mixes):
        groups += [paper_group(distribution, members, mix) for distribution in DISTRIBUTIONS]
        groups.append(Scenario(protocol="hflts", population={"members": members}, behaviors=mix))
    # One in five stops by the common rule. Five shares no factor with the lengths of the cycles above.
    return [group if place % 5 else group.updated({"stop": "common"}) for place, group in enumerate(groups)]
