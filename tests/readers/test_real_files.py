"""Public files, against shapes and winners that were worked out independently."""

import pytest

import abm
from abm.readers import read_inputs

FILES = [
    ("preflib/00009-00000001.soc", {}, (146, 9), ("Course 9", 1)),
    ("preflib/old-format-00009-00000001.soc", {}, (146, 9), ("Course 9", 1)),
    ("preflib/00012-00000001.soc", {}, (30, 11), ("TSP", 0.77)),
    ("preflib/00002-00000001.soi", {}, (475, 4), ("Bdale Garbee", 0.754)),
    ("preflib/00002-00000001.toc", {}, (475, 4), ("Bdale Garbee", 0.754)),
    ("preflib/00016-00000001.toi", {}, (2477, 11), ("Derek Johnson", 0.6524)),
    ("preflib/00001-00000003.soi", {}, (64081, 14), ("Noel Dempsey F.F.", 0.647)),
    ("preflib/00026-00000001.cat", {}, (365, 16), None),
    ("preflib/00039-00000001.cat", {}, (31, 54), None),
    ("pubs/00013-00000002.csv", {}, (93, 23), ("X20", 3.914 / 5)),
    ("polis/participants-votes.csv", {}, (204, 50), None),
    ("surveys/probly.csv", {}, (46, 17), None),
    ("surveys/StarWars.csv", {"columns": "10-15", "kind": "ranks"}, (1186 - 350, 6), None),
    ("ahp/criteria.csv", {}, (141, 3), None),
]


@pytest.mark.parametrize(("name", "settings", "shape", "best"), FILES)
def test_shape_winner_and_a_round_of_each_protocol(read, real_data, name, settings, shape, best):
    population = read(real_data / name, **settings)
    assert population.start.utilities.shape[:2] == shape
    if best:
        means = population.start.utilities.mean((0, 2))
        assert (population.alternatives[means.argmax()], means.max()) == (best[0], pytest.approx(best[1], abs=5e-4))
    for protocol in ("cmhp", "plpr", "louvain", "hflts") if len(population) < 1000 else ():
        runs = abm.run(abm.Scenario(protocol=protocol, max_rounds=1), preferences=population, agents="none").runs
        assert sorted(runs["ranking"].iloc[0]) == sorted(population.alternatives)


def test_a_survey_with_two_blocks_asks_for_one(read, real_data):
    with pytest.raises(abm.InputError, match=r"10-15.*16-29"):
        read(real_data / "surveys/StarWars.csv")
    with pytest.raises(abm.InputError, match="--kind"):
        read(real_data / "surveys/StarWars.csv", columns="10-12")
    assert len(read(real_data / "surveys/StarWars.csv", columns="16-29").alternatives) == 14


def test_the_pubs_friendships(real_data):
    pubs = real_data / "pubs"
    network = read_inputs(abm.Scenario(), pubs / "00013-00000002.csv", pubs / "00013-00000001.csv")[1]
    assert (len(network), (network.degrees() == 0).sum()) == (1860, 3)
