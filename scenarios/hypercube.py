"""Sample three settings at once, and ask which matter for the rounds to consensus."""

import abm
from abm.experiments import sensitivity, tables

ranges = {"cmhp.clusters": [2, 8], "cmhp.radius": [0.02, 0.3], "behaviors.non_cooperative": [0, 0.4]}
study = abm.Study(abm.Scenario(protocol="cmhp", max_rounds=20), ranges=ranges, samples=100, replicates=5)
print(tables.to_markdown(sensitivity.importance(abm.batch(study).runs)))
