"""A sweep, and a plot of rounds to consensus and preservation."""

import abm
from abm.experiments import figures

scenario = abm.Scenario(stop="common", max_rounds=50)
sweep = {"protocol": ["cmhp", "louvain", "adaptive"], "behaviors.non_cooperative": [0, 0.1, 0.2, 0.3]}
results = abm.batch(scenario, sweep, replicates=30)
figures.overview(results.runs).savefig("sweep.png")
