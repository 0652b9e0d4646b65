"""Grey clustering, from the plpr paper."""

from typing import ClassVar

import numpy as np

from abm.common.arrays import TOLERANCE, Array, compiled, squared_distance
from abm.common.settings import setting, share
from abm.meeting import Meeting
from abm.stages.clustering.base import EXACT_HELP, LinedClustering, approximates

# Above this many members, a cluster is represented by its first few, so that time grows with the group.
EXACT_MEMBERS, PANEL = 5_000, 500
# An axis with less than this share of the largest variance holds only rounding errors.
ROUNDING = 1e-14


class Grey(LinedClustering):
    """Each member in turn joins the cluster in which most are its neighbors, or opens one (plpr's)."""

    name = "grey"
    every_round = False
    by_chance = False
    paper = "plpr, doi:10.1007/s40747-021-00369-y"
    explains: ClassVar = {
        "cluster": "The members of each cluster, by grey clustering on their similarity (Eqs. 10 and 11)."
    }

    neighbor_similarity: float = share(0.86, "ζ: members at least this similar are neighbors.", tune=(0.6, 0.95))
    neighbor_share: float = share(0.7, "ξ: a member joins a cluster if this share are its neighbors.", tune=(0.5, 0.9))
    exact: bool = setting(False, EXACT_HELP)

    def find(self, meeting: Meeting, features: Array) -> Array:
        panel = PANEL if not self.exact and approximates(meeting, "grey_panel", EXACT_MEMBERS) else meeting.members
        if len(features) > PANEL > features.shape[1]:
            features = in_fewest_columns(features)
        return grey_clusters(features, self.neighbor_similarity, self.neighbor_share, panel)


def in_fewest_columns(features: Array) -> Array:
    """Points with the same root mean square distances, on only the axes along which they differ.

    The 91 pairs of 14 alternatives have just 13 such axes, if they come from ratings or ranks.
    """
    centered = features - features.mean(0)
    variances, axes = np.linalg.eigh(centered.T @ centered)
    used = axes[:, variances >= ROUNDING * variances[-1]]
    return centered @ used * np.sqrt(used.shape[1] / features.shape[1])


@compiled
def grey_clusters(features: Array, similarity: float, share: float, panel: int) -> Array:
    """Members join, in order, the cluster in which the largest share are their neighbors, or open one.

    Neighbors have 1 - the root mean square distance of their features at least `similarity` (ζ, Eq. 11).
    The share must be at least `share` (ξ). Only the first `panel` members of a cluster are compared.
    """
    members = len(features)
    reach = (1 - similarity + TOLERANCE) ** 2 * features.shape[1]
    labels, sizes = np.zeros(members, np.int64), np.zeros(members, np.int64)
    # Each cluster is a chain of members, from `first` through `following`.
    first, last, following = (np.zeros(members, np.int64), np.zeros(members, np.int64), np.zeros(members, np.int64))
    clusters = 0
    for member in range(members):
        best, best_share = clusters, share - 2 * TOLERANCE
        for cluster in range(clusters):
            compared, strangers, other = min(sizes[cluster], panel), 0, first[cluster]
            # Leave a cluster as soon as it cannot win.
            allowed = compared * (1 - best_share - TOLERANCE)
            for _ in range(compared):
                strangers += squared_distance(features, member, features, other) > reach
                if strangers > allowed:
                    break
                other = following[other]
            else:
                best, best_share = cluster, 1 - strangers / compared
        if best == clusters:
            first[best] = member
            clusters += 1
        else:
            following[last[best]] = member
        labels[member], last[best] = best, member
        sizes[best] += 1
    return labels
