"""The relationship network of the louvain paper, its subgroups and their weights."""

import numpy as np

from abm.arrays import TOLERANCE, Array, compiled, normalized, pooled
from abm.formats import Format
from abm.meeting import Meeting

# Correlations are computed for this many members at a time, so only the links take members² of memory.
BLOCK = 512


def relationship_network(format: Format, preferences: Array) -> Array:
    """Eqs. 8 to 10: a mask (members, members) of those whose scores correlate positively.

    A member who scores everything alike has no correlation, and so no links.
    """
    scores = format.scores(preferences)
    length = np.sqrt(np.einsum("ij,ij->i", scores, scores))
    direction = scores / np.where(length > TOLERANCE, length, np.inf)[:, None]
    linked = np.empty((len(scores), len(scores)), bool)
    for start in range(0, len(scores), BLOCK):
        np.greater(direction[start : start + BLOCK] @ direction.T, TOLERANCE, out=linked[start : start + BLOCK])
    np.fill_diagonal(linked, False)
    return linked


def links_of(meeting: Meeting) -> Array:
    """This round's network, built once however many stages ask for it."""
    return meeting.cached("relationship_network", relationship_network, meeting.format, meeting.opinions)


def louvain_subgroups(linked: Array, backend: str, rng: np.random.Generator) -> Array:
    """Louvain communities. Both libraries are imported on first use, since they are slow to load."""
    members = len(linked)
    if not linked.any():
        return np.arange(members)
    # The order of the nodes decides the partition, so the seed decides the order.
    node = rng.permutation(members)
    ones, others = _edges(linked, np.argsort(node))
    if backend == "python_louvain":
        import community
        import networkx as nx

        graph = nx.empty_graph(members)
        graph.add_edges_from(zip(ones.tolist(), others.tolist(), strict=True))
        found = community.best_partition(graph, random_state=int(rng.integers(2**31)))
        return np.array([found[number] for number in node.tolist()])
    import networkit

    # With more threads, the result would depend on their timing.
    threads = networkit.getMaxNumberOfThreads()
    networkit.setNumberOfThreads(1)
    try:
        network = networkit.Graph(members)
        network.addEdges((ones, others))
        partition = networkit.community.PLM(network, par="none").run().getPartition()
    finally:
        networkit.setNumberOfThreads(threads)
    return np.array(partition.getVector())[node]


@compiled
def _edges(linked: Array, member_at: Array) -> tuple[Array, Array]:
    """Each link once, between node numbers."""
    # One spare place lets every pair be written, which is faster than deciding first.
    ones = np.empty(np.count_nonzero(linked) // 2 + 1, np.uint64)
    others, count = np.empty_like(ones), 0
    for one in range(len(linked)):
        row = linked[member_at[one]]
        for other in range(one):
            ones[count], others[count] = one, other
            count += row[member_at[other]]
    return ones[:count], others[:count]


def cohesion_weights(linked: Array, labels: Array) -> tuple[Array, Array]:
    """Eqs. 11 and 12, each member's centrality; and Eq. 18, each subgroup's cohesion.

    A subgroup of one has no inner density.
    """
    ones, sizes = np.ones(len(labels)), np.bincount(labels)
    to_members = pooled(linked, labels, ones)
    between = pooled(np.ascontiguousarray(to_members.T), labels, ones)
    possible = np.outer(sizes, sizes) - np.diag(sizes)
    return normalized(to_members.sum(0)), (between / np.maximum(possible, 1)).sum(1)
