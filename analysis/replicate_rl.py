"""Reruns the hflts paper's experiments on learning (section 5.3), and writes their tables into docs/learning.md."""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
from pages import write_table
from step_rules import FIRST_SEED, PAGE, RULES, even_mix, outcomes, overview
from tqdm import tqdm

from abm.learning.groups import DISTRIBUTIONS, SIZES, paper_group
from abm.learning.settings import PAPER
from abm.learning.training import train

# The paper's text gives the three actor rates. The other values are ours, since we lack its Tables 12 and 13.
VARIANTS = {
    "the paper's defaults": {},
    "rates 0.0005, 0.001": {"actor_rate": 0.0005, "critic_rate": 0.001},
    "rates 0.005, 0.01": {"actor_rate": 0.005, "critic_rate": 0.01},
    "noise 0.01": {"noise": 0.01},
    "noise 0.2": {"noise": 0.2},
    "reward 0.7, 0.1, 0.2": {"consensus_weight": 0.7, "retention_weight": 0.1},
    "reward 0.2, 0.6, 0.2": {"consensus_weight": 0.2, "retention_weight": 0.6},
}
SEEDS, STEPS, WARMUP, RUNS = 3, 3000, 500, 50


def trained(settings, scenarios, folder):
    """The change to a scenario that makes it use a newly trained policy."""
    path = folder / f"{len(list(folder.iterdir()))}.npz"
    train(settings, scenarios, progress=False).save(path)
    return {"hflts.policy": path}


def sensitivity(folder):
    """A row per variant and training seed. As in the paper, members obey, and the test groups have 50."""
    obedient = [paper_group(distribution, members) for distribution in DISTRIBUTIONS for members in SIZES]
    rows = []
    for variant, seed in tqdm([(variant, seed) for variant in VARIANTS for seed in range(SEEDS)], "Training"):
        changes = trained(replace(PAPER, steps=STEPS, warmup=WARMUP, seed=seed, **VARIANTS[variant]), obedient, folder)
        runs = {name: outcomes(paper_group(name, 50).updated(changes), RUNS, FIRST_SEED) for name in DISTRIBUTIONS}
        rows.append({"variant": variant, "polarized": runs["polarized"].rounds.mean(), **pd.concat(runs).mean()})
    return pd.DataFrame(rows)


def summary(policies):
    """Every training's own result. A training either works or fails, so a mean with an interval would mislead."""
    columns = {
        "Mean rounds": policies.rounds.map("{:.2f}".format),
        "Polarized groups alone": policies.polarized.map("{:.2f}".format),
        "Agreed": policies.reached.map("{:.0%}".format),
        "Preservation": policies.preservation.map("{:.4f}".format),
    }
    return pd.DataFrame(columns).groupby(policies.variant, sort=False).agg(", ".join).reset_index(names="Settings")


def paper_against_tuned(folder):
    """The paper's settings, trained as long as the shipped policy and on the same groups."""
    rules = {"ddpg": RULES["ddpg"], "ddpg, the paper's settings": trained(PAPER, None, folder)}
    return overview({rule: even_mix(changes, runs=20) for rule, changes in rules.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("sensitivity", "paper"), help="write just one of the two tables")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        if only != "paper":
            write_table(PAGE, "sensitivity", summary(sensitivity(Path(folder))))
        if only != "sensitivity":
            write_table(PAGE, "paper-settings", paper_against_tuned(Path(folder)), digits=2)


if __name__ == "__main__":
    main()
