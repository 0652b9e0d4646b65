import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

import abm
from abm.meeting import Grouping
from abm.protocols import PAPERS
from abm.stages.clustering import kmeans
from abm.stages.clustering.grey import grey_clusters, in_fewest_columns
from abm.stages.clustering.history_kmeans import PreferenceHistory
from abm.stages.weighting.size import with_stated

from helpers import model_of, people, stepped

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 5))
def test_lloyd_matches_scikit_learn_from_the_same_starts(seed, clusters):
    points = np.random.default_rng(seed).random((80, 6))
    reference = KMeans(clusters, init=points[:clusters], n_init=1).fit_predict(points)
    assert np.array_equal(kmeans.lloyd(points, points[:clusters]), reference)


@given(seeds)
def test_silhouette_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    points, labels = rng.random((20, 3)), np.concatenate([[0, 1, 2, 3], rng.integers(3, size=16)])
    assert kmeans.silhouette(kmeans.euclidean_distances(points), labels) == pytest.approx(
        silhouette_score(points, labels)
    )


@pytest.mark.parametrize("sample", [1000, 60])
@pytest.mark.parametrize("camps", [2, 3, 5])
def test_the_silhouette_finds_the_camps(camps, sample):
    rng, truth = np.random.default_rng(0), np.arange(150) % camps
    points = np.eye(camps)[truth] + rng.normal(0, 0.05, (150, camps))
    assert adjusted_rand_score(truth, kmeans.best_kmeans(points, sample, rng, spread_starts=True)) == 1


@given(seeds)
def test_the_compact_history_keeps_every_distance(seed):
    rng = np.random.default_rng(seed)
    rounds = [rng.random((6, 4))]
    history, rows = PreferenceHistory(), np.arange(len(rounds[0]))
    history.add(rounds[0], rows)
    for _ in range(5):
        rounds.append(np.where(rng.random((6, 4)) < 0.1, rng.random((6, 4)), rounds[-1]))
        points = history.add(rounds[-1], rows)
    assert_allclose(pdist(points), pdist(np.hstack(rounds)))


def plain_grey(features, similarity, share):
    clusters = []
    for member, own in enumerate(features):
        near = 1 - np.sqrt(((features - own) ** 2).mean(1)) >= similarity
        shares = [near[cluster].mean() for cluster in clusters]
        if shares and max(shares) >= share:
            clusters[np.argmax(shares)].append(member)
        else:
            clusters.append([member])
    return clusters


@given(seeds, st.sampled_from([0.6, 0.75, 0.86]), st.sampled_from([0, 0.5, 0.7, 1]))
def test_grey_clustering_matches_a_plain_version(seed, similarity, share):
    features = np.random.default_rng(seed).random((60, 3))
    labels = grey_clusters(features, similarity, share, 60)
    found = [np.flatnonzero(labels == cluster).tolist() for cluster in range(labels.max() + 1)]
    assert found == plain_grey(features, similarity, share)


@given(seeds, st.integers(2, 7), st.sampled_from([0, 1e-4]))
def test_fewer_columns_keep_every_distance(seed, alternatives, slip):
    ratings = np.random.default_rng(seed).random((40, alternatives))
    first, second = np.triu_indices(alternatives, 1)
    pairs = ratings[:, first] - ratings[:, second]
    # One slightly inconsistent judgment of one member needs an axis of its own.
    pairs[0, 0] += slip
    fewer = in_fewest_columns(pairs)
    assert fewer.shape[1] == alternatives - 1 + (slip > 0 and alternatives > 2)
    assert_allclose(pdist(fewer) ** 2 / fewer.shape[1], pdist(pairs) ** 2 / pairs.shape[1], rtol=0, atol=1e-12)


def test_a_large_group_of_like_members_is_one_grey_cluster():
    model = abm.ConsensusModel(protocol="plpr", population=people(np.tile([0.1, 0.5, 0.9], (600, 1))))
    assert model.clusters == 1


def test_stated_weights_scale_members_and_clusters():
    labels, stated = np.array([0, 0, 1, 2]), np.array([1.0, 3, 4, 0])
    found = with_stated(Grouping.of(labels), stated)
    assert_allclose(found.member_weights, [1 / 8, 3 / 8, 4 / 8, 0])
    model = model_of(people([[1, 0], [0, 1], [0, 1]], weights=np.array([3.0, 1, 1])), protocol="none")
    assert model.ranking == ["x1", "x2"]


@pytest.mark.parametrize(
    ("protocol", "clustering"), list(itertools.product(PAPERS, ["kmeans", "grey", "louvain", "trust_kmeans"]))
)
def test_any_clustering_and_weighting_fit_any_protocol(protocol, clustering):
    for weighting in ("size", "cohesion", "trust"):
        scenario = abm.Scenario(protocol=protocol, **{protocol: {"clustering": clustering, "weighting": weighting}})
        abm.check_protocol(scenario.active_protocol)


@pytest.mark.parametrize("protocol", PAPERS)
@pytest.mark.parametrize("clustering", ["grey", "louvain"])
def test_a_swapped_clustering_finds_two_camps(protocol, clustering):
    camps = {"distribution": "polarized", "spread": 0.02, "hesitancy": 0}
    model = model_of(protocol=protocol, population=camps, **{protocol: {"clustering": clustering}})
    assert adjusted_rand_score(model.population.camps, model.moderator.grouping.labels) == 1


@pytest.mark.parametrize(
    ("settings", "again"),
    [
        ({"protocol": "cmhp"}, True),
        ({"protocol": "cmhp", "cmhp": {"recluster": False}}, False),
        ({"protocol": "plpr"}, False),
        ({"protocol": "plpr", "plpr": {"recluster": True}}, True),
        ({"protocol": "louvain"}, True),
        ({"protocol": "hflts"}, False),
        ({"protocol": "hflts", "trust": {"similarity_rate": 0.2}}, True),
        ({"protocol": "hflts", "hflts": {"clustering": "kmeans"}}, True),
    ],
)
def test_when_clusters_are_found_again(settings, again):
    rounds = stepped(
        model_of(population={"distribution": "uniform"}, stop="common", target=1, **settings), 4
    ).history.rounds
    assert any(not np.array_equal(rounds[0].grouping.labels, round.grouping.labels) for round in rounds) == again


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"cmhp": {"clustering": "louvain"}, "population": {"members": 50_000}}, "relationship network"),
        ({"cmhp": {"clustering": "trust_kmeans", "trust_weight": 1}, "trust": {"network": "none"}}, "no trust links"),
        ({"cmhp": {"clusters": 51}}, "more than the 50 members"),
    ],
)
def test_a_combination_that_cannot_work_is_refused(settings, reason):
    with pytest.raises(abm.InputError, match=reason):
        model_of(**settings)


def test_an_approximation_is_recorded():
    large = abm.Scenario(protocol="plpr", max_rounds=0, population={"members": 5001})
    assert abm.run(large).runs.approximations[0] == "grey_panel"
    assert abm.run(large.updated({"plpr.exact": True})).runs.approximations[0] == ""
