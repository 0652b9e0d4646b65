"""Clusters and their weights: what the weighting stage hands on."""

from dataclasses import dataclass

import numpy as np

from abm.common.arrays import Array, cluster_count, compiled, normalized

NOT_GIVEN = np.zeros(0)


@dataclass(slots=True)
class Grouping:
    """Clusters and their weights.

    labels: each member's cluster, from 0.
    within: each member's share of its cluster. The shares sum to 1 in each cluster.
    weights: each cluster's weight. The weights sum to 1.

    >>> Grouping.of(np.array([0, 0, 1]), members=np.array([1, 3, 4])).member_weights.tolist()
    [0.125, 0.375, 0.5]
    """

    labels: Array
    within: Array
    weights: Array

    @classmethod
    def of(cls, labels: Array, members: Array | None = None, clusters: Array | None = None) -> "Grouping":
        """From raw weights, which need not sum to anything.

        members: each member's weight; by default equal. clusters: each cluster's; by default the sum of its members'.
        Where all members of a cluster weigh 0, they weigh equally. Where all clusters do, each weighs as its size.
        """
        if members is not None and np.shape(members) != labels.shape:
            raise ValueError(f"there are {len(labels)} members, but the weights have the shape {np.shape(members)}")
        members = NOT_GIVEN if members is None else np.asarray(members, float)
        return cls(labels, *_shares(labels, members, NOT_GIVEN if clusters is None else np.asarray(clusters, float)))

    @property
    def member_weights(self) -> Array:
        """Each member's share of the collective opinion."""
        return self.weights[self.labels] * self.within

    def weight_of(self, member: int) -> float:
        """One member's share of the collective opinion."""
        return float(self.weights[self.labels[member]] * self.within[member])

    def combine(self, centers: Array) -> Array:
        """The weighted mean of the clusters' preferences."""
        if len(centers) != len(self.weights):
            raise ValueError("there should be one row for each cluster")
        total = np.zeros(centers.shape[1:])
        _add_rows(np.asarray(self.weights), np.ascontiguousarray(centers), total)
        return total


@compiled
def _add_rows(weights: Array, rows: Array, total: Array) -> None:
    values, sums = rows.ravel(), total.ravel()
    for row in range(len(weights)):
        weight, own = weights[row], values[row * len(sums) : (row + 1) * len(sums)]
        for place in range(len(sums)):
            sums[place] += weight * own[place]


@compiled
def _shares(labels: Array, members: Array, clusters: Array) -> tuple[Array, Array]:
    """Each member's share of its cluster, and each cluster's share of the group."""
    totals, sizes, within = np.zeros(cluster_count(labels)), np.zeros(cluster_count(labels)), np.zeros(len(labels))
    for member in range(len(labels)):
        within[member] = members[member] if len(members) else 1.0
        totals[labels[member]] += within[member]
        sizes[labels[member]] += 1
    for member in range(len(labels)):
        total = totals[labels[member]]
        within[member] = within[member] / total if total else 1 / sizes[labels[member]]
    clusters = clusters if len(clusters) else totals
    return within, normalized(clusters if clusters.sum() else sizes)
