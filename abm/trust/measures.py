"""The shape of a trust network. docs/networks.md defines each measure."""

import numpy as np

from abm.common.arrays import TOLERANCE, Array, cluster_count, compiled, inlined
from abm.trust.network import TrustNetwork

NAMES = ("trust_within", "trust_between", "trust_centralization", "trust_fragmentation")
UNMEASURED = dict.fromkeys(NAMES, np.nan)
# Trust fades but hardly ever reaches 0. A link below this share of its source's strongest one connects nobody.
WEAK_LINK = 0.1


def shape(network: TrustNetwork, camps: Array, weights: Array) -> dict[str, float]:
    """camps: each member's from 0, or -1 if it has none. weights: stated importance, and 0 for those who are away.

    >>> star = TrustNetwork.from_links(3, [1, 2], [0, 0], [1.0, 1.0])
    >>> list(shape(star, np.array([0, 0, 1]), np.ones(3)).values())
    [0.5, 0.25, 1.0, 0.0]
    """
    sources, targets, strengths = network.sources, network.targets, network.strengths
    if not weights.all():
        strengths = strengths * (weights[sources] > 0) * (weights[targets] > 0)
    links = sources, targets, strengths, weights
    return dict(zip(NAMES, (*_by_camp(*links, camps), _centralization(*links), _fragmentation(*links)), strict=True))


@compiled
def _by_camp(sources: Array, targets: Array, strengths: Array, weights: Array, camps: Array) -> tuple[float, float]:
    weights, within, between = weights * (camps >= 0), 0.0, 0.0
    for link in range(len(sources)):
        trust = strengths[link] * weights[sources[link]] * weights[targets[link]]
        if camps[sources[link]] == camps[targets[link]]:
            within += trust
        else:
            between += trust
    together, apart = _pairs(camps + 1, weights)
    return _ratio(within, together), _ratio(between, apart)


@compiled
def _centralization(sources: Array, targets: Array, strengths: Array, weights: Array) -> float:
    received, members, most = np.zeros(len(weights)), 0, 0.0
    for link in range(len(sources)):
        received[targets[link]] += strengths[link] * weights[sources[link]]
    for member in range(len(weights)):
        members, most = members + (weights[member] != 0), max(most, received[member])
    return _ratio(members * most - received.sum(), (members - 1) * received.sum())


@compiled
def _fragmentation(sources: Array, targets: Array, strengths: Array, weights: Array) -> float:
    """The parts are joined link by link here, since a call to a graph library takes longer than a small round."""
    strongest, parent = np.zeros(len(weights)), np.arange(len(weights))
    for link in range(len(sources)):
        strongest[sources[link]] = max(strongest[sources[link]], strengths[link])
    for link in range(len(sources)):
        if strengths[link] > 0 and strengths[link] >= WEAK_LINK * strongest[sources[link]] * (1 - TOLERANCE):
            # The lower root stays, which keeps the paths to the root of a large part short.
            one, other = _root(parent, sources[link]), _root(parent, targets[link])
            parent[max(one, other)] = min(one, other)
    for member in range(len(parent)):
        parent[member] = _root(parent, member)
    together, apart = _pairs(parent, weights)
    return _ratio(apart, together + apart)


@inlined
def _root(parent: Array, member: int) -> int:
    while parent[member] != member:
        parent[member] = parent[parent[member]]
        member = parent[member]
    return member


@compiled
def _pairs(labels: Array, weights: Array) -> tuple[float, float]:
    """The weight of the ordered pairs of different members with the same label, and of those with different ones."""
    sizes, together, apart = np.zeros(cluster_count(labels)), 0.0, 0.0
    for member in range(len(labels)):
        sizes[labels[member]] += weights[member]
    total = sizes.sum()
    for member in range(len(labels)):
        together += weights[member] * (sizes[labels[member]] - weights[member])
        apart += weights[member] * (total - sizes[labels[member]])
    return together, apart


@inlined
def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan
