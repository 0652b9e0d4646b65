"""Users' files and tables, as a population and a trust network."""

from typing import Any

from abm.population import Population
from abm.scenario import Scenario
from abm.trust import TrustNetwork


def read_inputs(
    scenario: Scenario, preferences: Any = None, trust: Any = None
) -> tuple[Population | None, TrustNetwork | None]:
    """The given data, or else the files that the scenario names. None stands for what is to be generated."""
    if preferences is None and scenario.population.file is not None:
        from abm.readers.preferences import read_population

        preferences = read_population(scenario.population.file, scenario.population)
    return preferences, trust
