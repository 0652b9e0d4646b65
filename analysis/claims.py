"""A paper's claim, and the verdict that follows from the intervals."""

from dataclasses import dataclass

import numpy as np

from abm.experiments.intervals import Estimate
from abm.experiments.tables import format_value

# So many cases would support a false claim by chance alone.
CHANCE = 0.05


@dataclass(frozen=True)
class Evidence:
    """Estimates, one per case, that the claim puts strictly between `above` and `below`.

    `exact` values have no sampling error, so a single case that is not for the claim refutes this evidence.
    """

    what: str
    estimates: list[Estimate]
    above: float = -np.inf
    below: float = np.inf
    digits: int = 2
    exact: bool = False

    @classmethod
    def of(cls, what, table, column="difference", **bounds):
        """From a table of the statistics, with a row per case."""
        return cls(what, list(map(Estimate, table[column], table[f"{column}_low"], table[f"{column}_high"])), **bounds)

    @classmethod
    def exactly(cls, what, values, **bounds):
        return cls(what, [Estimate(value, value, value) for value in values], exact=True, **bounds)

    @property
    def supporting(self):
        return sum(self.above < low and high < self.below for _, low, high in self.estimates)

    @property
    def opposing(self):
        if self.exact:
            return len(self.estimates) - self.supporting
        return sum(high < self.above or self.below < low for _, low, high in self.estimates)

    @property
    def supports(self):
        return not self.opposing if self.exact else self.supporting > CHANCE * len(self.estimates)

    @property
    def opposes(self):
        return self.opposing > (0 if self.exact else CHANCE * len(self.estimates))

    def __str__(self):
        ends = min(self.estimates), max(self.estimates)
        least, most = (format_value(end.value if end.low == end.high else end, self.digits) for end in ends)
        if len(self.estimates) == 1:
            return f"{self.what}: {least}."
        values = least if least == most else f"from {least} to {most}"
        return f"{self.what}: {values}; {self.supporting} of {len(self.estimates)} cases for, {self.opposing} against."


def claim(text, *evidence, most=False):
    """A row of the page. `most` is for a claim about most cases rather than all."""
    shares = [part.supporting / len(part.estimates) for part in evidence]
    if all(share > 0.5 if most else share == 1 for share in shares):
        verdict = "holds"
    elif any(part.supports for part in evidence):
        verdict = "holds in part"
    else:
        verdict = "does not hold" if any(part.opposes for part in evidence) else "not confirmed"
    return _row(text, " ".join(map(str, evidence)), verdict)


def untestable(text, reason):
    return _row(text, reason, "cannot be tested")


def _row(text, measured, verdict):
    return {"The paper's claim": text, "What we measure": measured, "Verdict": f"**{verdict}**"}
