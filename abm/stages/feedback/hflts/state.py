"""What the learned moderator sees: the hflts paper's state (section 3.4), at one size for any group."""

import numpy as np

from abm.common.arrays import Array, compiled
from abm.stages.feedback.hflts.proposal import Proposal
from abm.stages.feedback.hflts.refusals import last_movement

# Differences of level are counted in tenths, which brings every input near 1.
LEVEL_UNIT = 0.1
LARGEST_INPUT = 10.0
STATE = (
    "shortfall",
    "shortfall_after_full_step",
    "worst_cluster_shortfall",
    "mean_deviation",
    "deviation_spread",
    "mean_change",
    "largest_change",
    "enough",
    "last_step",
    "last_gain",
    "last_movement",
    "share_taken",
    "acceptable_step_for_mean",
    "acceptable_step_for_largest",
)


def observe(proposal: Proposal) -> Array:
    """The values named in `STATE`, from reports alone. Each is clipped to ±10.

    shortfall, shortfall_after_full_step: now, and if all who are asked took a step of 1 (× 10).
    worst_cluster_shortfall: γ minus the lowest cluster's level (× 10).
    mean_deviation, deviation_spread: the mean and standard deviation of members' distances to the group (× 10).
    mean_change, largest_change: of the requested cells' distances to the group.
    enough: the step that `greedy` would take.
    last_step, last_gain, last_movement: the last δ, the shortfall that it closed (× 10), and 1 - mean retention (× 10).
    share_taken: how much of the last advice was taken.
    acceptable_step_for_mean, acceptable_step_for_largest: the step at which the mean, or the largest, change equals
        the estimated acceptable move.
    """
    meeting, assessment, shortfall = proposal.meeting, proposal.assessment, proposal.shortfall
    last = meeting.advice.details if meeting.advice else {}
    mean_level, spread, mean_change, largest_change = _summaries(assessment.by_member, proposal.sizes)
    acceptable = proposal.acceptable_move
    state = [
        shortfall / LEVEL_UNIT,
        proposal.least_shortfall / LEVEL_UNIT,
        (proposal.threshold - assessment.by_cluster[proposal.cluster]) / LEVEL_UNIT,
        (1 - mean_level) / LEVEL_UNIT,
        spread / LEVEL_UNIT,
        mean_change,
        largest_change,
        proposal.enough,
        last.get("step", 0.0),
        (last.get("shortfall", shortfall) - shortfall) / LEVEL_UNIT,
        last_movement(meeting) / LEVEL_UNIT,
        proposal.share_taken,
        acceptable / max(mean_change, acceptable),
        acceptable / max(largest_change, acceptable),
    ]
    return np.minimum(np.maximum(np.array(state, np.float32), -LARGEST_INPUT), LARGEST_INPUT)


@compiled
def _summaries(levels: Array, sizes: Array) -> tuple[float, float, float, float]:
    mean, variance, largest = levels.sum() / len(levels), 0.0, 0.0
    for level in levels:
        variance += (level - mean) ** 2 / len(levels)
    for size in sizes:
        largest = max(largest, size)
    return mean, np.sqrt(variance), sizes.sum() / max(1, len(sizes)), largest
