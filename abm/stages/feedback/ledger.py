"""What `adaptive` learns from the reports: who takes advice, how that fades, and how noisy the answers are."""

from dataclasses import dataclass

import numpy as np

from abm.common.arrays import TOLERANCE, Array
from abm.meeting import VISIBLE_UPTAKE, Advice, Meeting, per_member

# The least uptake that we expect, so a refuser is the last resort.
HOPE = 0.02
# One who has refused even a move this small, as a share of a cell's range, is left alone.
SMALLEST_REQUEST = 0.03
# Answers with less noise than this count as exact.
QUIET = 0.02
# At this much noise, a member's last answer counts as much as all that was known before.
DOUBT = 0.2
# The share of the noise that harms agreement. The rest moves all members alike.
HARMFUL = 0.85
# One round's luck may look like a sudden fade, so no faster one is expected.
FASTEST_FADE = 0.5


@dataclass
class Ledger:
    """What the reports have shown. Noise is in units of the group's spread in a cell.

    uptake: the share of its advice that a member takes by now; NaN until it is asked.
    refused: whether it hardly followed its last advice.
    reach: the largest move that it may be asked for. asked: the largest in its last advice.
    first: the uptake to expect until some is seen.
    fade: the last round's uptake, as a share of the same members' uptake before.
    pull, noise: the share of the advised move that a changed answer makes, and its mean error around that.
    drift: how far an answer moves if nobody asks. spread: each cell's, when the last advice was given.
    """

    uptake: Array = per_member(np.nan)
    refused: Array = per_member(False)
    reach: Array = per_member(1.0)
    asked: Array = per_member(0.0)
    first: float = 1.0
    fade: float = 1.0
    pull: float = 1.0
    noise: float = 0.0
    drift: float = 0.0
    spread: Array | None = None

    @classmethod
    def of(cls, meeting: Meeting) -> "Ledger":
        """The meeting's ledger, with the response to the last advice entered once."""
        ledger, advice, before = meeting.state(cls), meeting.advice, meeting.previous_reports
        if ledger.spread is not None and advice and before is not None:
            ledger._enter(meeting, advice, before, ledger.spread)
        ledger.spread = None
        return ledger

    @property
    def is_noisy(self) -> bool:
        return self.noise > QUIET

    def expected_uptake(self) -> Array:
        """In the next round. One not yet asked is like the others."""
        known = ~np.isnan(self.uptake)
        expected = np.where(known, self.uptake, self.uptake[known].mean() if known.any() else self.first)
        if (unwilling := self.uptake < VISIBLE_UPTAKE).any():
            # A smaller request is as promising as it has proved with the others who refused.
            expected[unwilling] = self.uptake[unwilling | (self.reach < 1)].mean()
        return np.maximum(self.fade * expected, HOPE) * (2 * self.reach > SMALLEST_REQUEST)

    def worth(self, distances: Array) -> Array:
        """For answers so many spreads from the group: the share of a move's gain that its noise leaves."""
        added = HARMFUL * np.sqrt(max(0.0, self.noise**2 - self.drift**2))
        gain = distances - np.sqrt(((1 - self.pull) * distances) ** 2 + added**2)
        return np.maximum(gain, 0) / np.maximum(self.pull * distances, TOLERANCE)

    def _enter(self, meeting: Meeting, advice: Advice, before: Array, spread: Array) -> None:
        members, size, (followed, requested) = advice.members, meeting.format.size, meeting.advice_taken()
        seen = np.clip(followed / np.maximum(requested, TOLERANCE), 0, 1)
        start = advice.values_in(before)
        wanted, moved = advice.targets - start, advice.values_in(meeting.reports) - start
        lengths, changed = size(wanted), size(moved) > TOLERANCE
        if changed.any():
            # Noise is what a member's own uptake of the answers that it changed does not explain.
            in_changed = np.maximum(np.bincount(members, lengths * changed, len(seen)), TOLERANCE)
            pulls = np.minimum(1, seen * np.bincount(members, lengths, len(seen)) / in_changed)
            errors = size(moved - (pulls[members] * wanted.T).T) / spread[advice.cells]
            self.pull, self.noise = max(HOPE, np.average(pulls, weights=in_changed)), errors[changed].mean()
        if self.is_noisy and len(advice) < len(seen) * len(spread):
            unasked = size(meeting.reports - before) / spread
            unasked[members, advice.cells] = 0
            self.drift = unasked.sum() / max(1, np.count_nonzero(unasked > TOLERANCE))
        if not self.is_noisy:
            # Among exact answers, a cell that stays put was too much to ask. Among noisy ones, that is chance.
            self.reach[members[~changed]] = self.asked[members[~changed]] / 2
        self._learn_uptake(seen, requested)

    def _learn_uptake(self, seen: Array, requested: Array) -> None:
        heard = requested > TOLERANCE
        again = heard & (self.uptake > HOPE)
        if again.any():
            taken, foreseen = requested[again] @ seen[again], requested[again] @ self.uptake[again]
            self.fade = min(1.0, max(FASTEST_FADE, taken / foreseen))
            self.uptake *= self.fade
        if heard.any():
            prior = np.where(np.isnan(self.uptake), seen[heard].mean(), self.uptake)
            trust = 1 / (1 + (self.noise / DOUBT) ** 2)
            self.uptake[heard] = (prior + trust * (seen - prior))[heard]
            self.refused[heard] = seen[heard] < VISIBLE_UPTAKE
