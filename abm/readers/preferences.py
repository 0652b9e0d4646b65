"""Members' answers from a file."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from abm.distributions import PopulationSettings
from abm.formats import Pairwise
from abm.population import Answers, Population
from abm.textfiles import read_text


def read_population(path: Path, settings: PopulationSettings) -> Population:
    text = read_text(path)
    if path.suffix == ".soc":
        lines = text.splitlines()
        names = [line.split(":", 1)[1].strip() for line in lines if line.startswith("# ALTERNATIVE NAME")]
        orders = np.array([line.replace(":", ",").split(",") for line in lines if line[:1].isdigit()], int)
        utilities = np.repeat(1 - orders[:, 1:].argsort(1) / (len(names) - 1), orders[:, 0], 0)
        return Population(Answers(utilities[..., None]), alternative_names=names, description=f"Read {path.name}")
    table = pd.read_csv(io.StringIO(text))
    columns = [name for name in table if name not in ("round", "member", "cluster")]
    names = list(dict.fromkeys(part for name in columns for part in name.split(">")))
    rounds = {}
    for number, rows in table.groupby("round"):
        values = rows[columns].to_numpy(float)
        if names != columns:
            found = Pairwise(len(names)).answers(values)
        else:
            found = Answers(values[..., None] / 10)
        clusters = np.unique(rows["cluster"], return_inverse=True)[1] if "cluster" in rows else None
        rounds[number] = Answers(found.utilities, found.kind, found.native, clusters)
    start = list(rounds).index(settings.start_round) if settings.start_round is not None else 0
    answers = list(rounds.values())
    return Population(
        answers[start],
        tuple(answers[start + 1 :]) if settings.replay else (),
        answers[start - 1] if start else None,
        list(rows["member"]),
        names,
        description=f"Read {path.name}",
    )
