"""Do fits and forecasts cover the truth? python analysis/recovery.py fits|forecasts|delphi [FOLDER]

The first two use simulated panels. The third needs the FOLDER of analysis/panels.py.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from pages import DATA, write_table
from panels import scenario
from simulated_panels import reading, simulate

import abm
from abm.calibration.estimate import NAMES, Estimate
from abm.calibration.fitting import preset_named

STUDIES, GROUPS, PANELS, RUNS = 40, 20, 150, 100
# The round that a forecast starts from, and how many follow it.
START, AHEAD = 2, 3


def plausible(preset: str, seed: int) -> dict[str, float]:
    """Parameters that lie as far from a preset as a forecast allows for."""
    return dict(Estimate.around(preset_named(preset)).draw(np.random.default_rng([seed, 1])))


def fits() -> None:
    rows = []
    # The studies 0 to 39 served to set the widening of four intervals.
    for study in range(100, 100 + STUDIES):
        truth, whole = plausible("realistic", study), bool(study % 2)
        groups = [simulate(1000 * study + group, whole=whole, **truth)[1] for group in range(GROUPS)]
        found = abm.fit(reading(whole), preferences=pd.concat(groups), test=False).parameters
        rows.append(found.assign(study=study, whole=whole, truth=pd.Series(truth)).reset_index())
    table = pd.concat(rows)
    table["covered"] = table.truth.between(table.low, table.high)
    by_name = table.groupby("parameter").apply(
        lambda own: pd.Series({"covered": own.covered.mean(), "correlation": own.truth.corr(own.estimate)})
    )
    by_name.loc[NAMES].round(3).to_csv(DATA / "people-recovery.csv")
    print(by_name, table.groupby("whole").covered.mean(), table.covered.mean(), sep="\n")


def judged(found, real: np.ndarray) -> pd.DataFrame:
    """A row per further round. real: the agreement from the start of the forecast on."""
    rounds = found.rounds.assign(real=real, reached=np.maximum.accumulate(real) >= found.target)
    rounds = rounds.assign(still=real[0], open=real[0] < found.target).iloc[1:]
    return rounds.assign(
        ahead=rounds["round"] - START, covered=rounds.real.between(rounds.q05 - 1e-9, rounds.q95 + 1e-9)
    )


def summary(rows: list[pd.DataFrame]) -> dict[str, str]:
    table = pd.concat(rows)
    last, covered = table[(table.ahead == AHEAD) & table.open], table.groupby("ahead").covered.mean()
    errors = [(table[guess] - table.real).abs().mean() for guess in ("median", "still")]
    below, above = ((table.real < table.q05 - 1e-9).mean(), (table.real > table.q95 + 1e-9).mean())
    return {
        "Count": str(len(rows)),
        "Inside the 90% interval, in rounds 3, 4, 5": ", ".join(map("{:.0%}".format, covered)),
        "Below it, above it": f"{below:.0%}, {above:.0%}",
        "Error, over that of no change": f"{errors[0] / errors[1]:.2f}",
        "Reach the target: forecast, real": f"{last.chance_reached.mean():.0%}, {last.reached.mean():.0%}",
    }


def forecasts() -> None:
    table = {}
    for label, truth in (
        ("Simulated, near `realistic`", "realistic"),
        ("Simulated, near `deliberating`", "deliberating"),
    ):
        rows = []
        for seed in range(PANELS if truth == "realistic" else PANELS // 3):
            whole = bool(seed % 2)
            results, answers = simulate(seed, rounds=START - 1 + AHEAD, whole=whole, **plausible(truth, seed))
            own, seen = reading(whole, stop="never", seed=10_000 * (seed + 1)), answers[answers["round"] <= START]
            found = abm.forecast(own, rounds=AHEAD, runs=RUNS, preferences=seen)
            rows.append(judged(found, results.rounds.agreement.to_numpy()[START - 1 :]))
        table[label] = summary(rows)
        print(table[label], flush=True)
    write_table("docs/forecast.md", "simulated", pd.DataFrame(table).T.rename_axis("Panels").reset_index())


def delphi(folder: str) -> None:
    """Only those who answered in all five rounds, since a forecast does not foresee who leaves."""
    whole_file = scenario(Path(folder), "Five-round Delphi").updated({"population.task": "rate", "stop": "never"})
    answers, rows = pd.read_csv(whole_file.population.file).replace(0, np.nan).dropna(), []
    settings = {"population.file": None, "population.roles": None}
    for number, (_, trial) in enumerate(answers.groupby("trial")):
        own, trial = whole_file.updated(settings | {"seed": 1000 * number}), trial.filter(like="response_")
        real = abm.run(own.updated({"protocol": "none"}), preferences=trial).rounds.agreement.to_numpy()
        found = abm.forecast(own.updated({"population.start_round": START}), None, AHEAD, RUNS, preferences=trial)
        rows.append(judged(found, real[START - 1 :]))
    table = pd.DataFrame([{"Panels": "Five-round Delphi"} | summary(rows)])
    print(table.T)
    write_table("docs/forecast.md", "delphi", table)


if __name__ == "__main__":
    DATA.mkdir(exist_ok=True)
    {"fits": fits, "forecasts": forecasts, "delphi": delphi}[sys.argv[1]](*sys.argv[2:])
