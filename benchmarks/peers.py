"""Peer influence beside NDlib's, per opinion update, on random networks of degree 10.

Ours is a whole round of the model, measures and history included, and each member holds five opinions
where NDlib's holds one. The ratio counts members, so it gives us no credit for that.
"""

import networkx as nx
from ndlib.models import ModelConfig, opinions
from timing import duration, show, timed

import abm

ROUNDS = 10


def theirs(name, members):
    graph, config = nx.gnm_random_graph(members, 5 * members, seed=1), ModelConfig.Configuration()
    # NDlib's Deffuant cannot handle a member without links.
    graph.add_edges_from([(node, (node + 1) % members) for node in nx.isolates(graph)])
    if name == "deffuant":
        model = opinions.AlgorithmicBiasModel(graph)
        config.add_model_parameter("epsilon", 0.25)
        config.add_model_parameter("gamma", 0)
    else:
        model = opinions.FJModel(graph)
    model.set_initial_status(config)
    model.iteration()
    return timed(lambda: [model.iteration(node_status=False) for _ in range(ROUNDS)])[0] / ROUNDS / members


def ours(name, members):
    influence = {"model": name, "rate": 0.5 if name == "deffuant" else 0.9}
    model = abm.ConsensusModel(
        abm.Scenario(protocol="none", influence=influence, population={"members": members}, target=1)
    )
    model.step()
    seconds, _ = timed(lambda: [model.step() for _ in range(ROUNDS)])
    return seconds / (model.round - 1) / members


def row(name, members):
    reference, own = (min(side(name, members) for _ in range(3)) for side in (theirs, ours))
    return {
        "Model": name,
        "Members": f"{members:,}",
        "NDlib, per member": duration(reference),
        "Ours, per member": duration(own),
        "Times faster": f"**{reference / own:.0f}**",
    }


if __name__ == "__main__":
    show([row(name, members) for name in ("friedkin_johnsen", "deffuant") for members in (200, 10_000)])
