"""The page's Python side, without a browser."""

import io
import json
import zipfile
from itertools import pairwise
from threading import Event
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from app_client import SCORES, Client
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import abm
from abm import ConsensusModel, InputError, Scenario
from abm.app import files, form
from abm.app.lineage import lasting_ids, name_of
from abm.app.member import profile
from abm.app.playback import Playback
from abm.app.widget import packed
from abm.app.wording import plainly
from abm.behaviors.base import BEHAVIORS
from abm.common.settings import setting
from abm.population import Answers, Population
from abm.protocols import PAPERS
from abm.results import run_row, summary


def played(scenario):
    playback = Playback(ConsensusModel(scenario))
    while playback.model.running:
        playback.step()
    return playback


@pytest.mark.parametrize("name", Scenario.examples())
def test_watching_and_inspecting_leave_a_run_as_it_is(name):
    playback = Playback(ConsensusModel(Scenario.example(name)))
    while playback.model.running:
        playback.step()
        json.dumps(packed([playback.frames[-1], profile(playback, 0, playback.model.round)], []), allow_nan=False)
    alone = ConsensusModel(Scenario.example(name))
    alone.run_model()
    np.testing.assert_equal(run_row(playback.model), run_row(alone))


@pytest.mark.parametrize("name", Scenario.examples())
def test_a_preset_is_shown_under_its_name(name):
    client = Client(Scenario())
    client.ask("preset", name=name)
    assert (client.state["preset"], client.state["notes"]) == (name, [])


def test_tuning_leaves_alone_what_a_column_is_labeled_by():
    chosen = [{"protocol": "average"}, {"protocol": "average", "average.step": 0.1}]
    client = Client(Scenario(population={"members": 6}))
    client.ask("compare", chosen=chosen)
    rows = {row[0]: row[1:] for row in client.ask("batch", runs=2, tune=True)["answer"]["rows"]}
    assert rows["average (step 0.3) (tuned)"] == rows["average (step 0.3)"]


def test_a_round_in_words_by_hand():
    # Centered scores are ±0.3 and ∓0.3, so agreement is 1 - 2 · 0.3. Half way to the mean, it is 1 - 2 · 0.15.
    people = Population(Answers(np.array([[[0.8], [0.2]], [[0.2], [0.8]]])))
    playback = Playback(ConsensusModel(Scenario(protocol="average", average={"step": 0.5}), population=people))
    playback.step()
    assert playback.frames[1]["sentence"] == (
        "The moderator asked all 2 members to move toward the group; "
        "they followed, and agreement rose from 0.400 to 0.700."
    )
    np.testing.assert_allclose(playback.frames[1]["beliefs"], playback.frames[0]["beliefs"] / 2, atol=1e-6)


def test_with_three_alternatives_the_map_keeps_true_distances_in_every_round():
    playback = played(Scenario(population={"alternatives": 3}, behaviors={"non_cooperative": 0.2}))
    np.testing.assert_allclose(pdist(playback.frames[-1]["beliefs"]), pdist(playback.model.scores), atol=1e-6)
    refusers = playback.model.group.refusers
    np.testing.assert_array_equal(playback.frames[0]["beliefs"][refusers], playback.frames[-1]["beliefs"][refusers])


@pytest.mark.parametrize("protocol", PAPERS)
def test_flows_account_for_everyone(protocol):
    frames = played(Scenario(protocol=protocol, max_rounds=5, population={"distribution": "uniform"})).frames
    assert len(frames) > 1
    for before, now in pairwise(frames):
        assert np.sum(now["flows"], 1).tolist() == before["sizes"]
        assert np.sum(now["flows"], 0).tolist() == now["sizes"]
        assert sum(now["weights"]) == pytest.approx(1)


@given(st.lists(st.integers(0, 11), min_size=1, max_size=40), st.randoms())
def test_clusters_keep_their_ids_however_they_are_renumbered(labels, random):
    labels = np.unique(labels, return_inverse=True)[1]
    before = lasting_ids(labels)[labels]
    renumbered = np.array(random.sample(range(len(set(labels))), len(set(labels))))[labels]
    assert lasting_ids(renumbered, before)[renumbered].tolist() == before.tolist()


def test_the_larger_part_of_a_split_keeps_the_name_and_a_vanished_name_rests():
    before, labels = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 2, 2])
    assert "".join(map(name_of, lasting_ids(labels, before)[labels])) == "DAABBB"


def test_clusters_that_merge_and_part_again_do_not_swap_names():
    first, merged, parted = np.array([0, 0, 1, 1, 2]), np.array([0, 0, 0, 0, 1]), np.array([1, 1, 0, 0, 1])
    before = lasting_ids(merged, first, first)[merged]
    assert "".join(map(name_of, lasting_ids(parted, before, first)[parted])) == "AABBA"


def test_a_protocol_without_clusters_or_a_rule_is_not_said_to_have_them():
    frames = played(Scenario(protocol="adaptive", behaviors={"non_cooperative": 0.1})).frames
    assert "met the common target" in frames[-1]["ending"]
    assert not any("cluster" in frame["sentence"] for frame in frames)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ({}, set()),
        ({"stop": "common"}, {"gap_closed", "target"}),
        ({"protocol": "average"}, {"gap_closed", "target"}),
        ({"stop": "common", "target": 0.9}, {"target"}),
    ],
)
def test_watch_offers_the_common_target_only_where_it_stops_the_run(values, shown):
    keys = {control["key"] for control in form.form(Scenario(**values)) if not control.get("compare_only")}
    assert keys & {"gap_closed", "target"} == shown


@pytest.mark.parametrize("name", Scenario.examples())
def test_every_control_takes_its_own_value_back(name):
    scenario = Scenario.example(name)
    for control in form.form(scenario):
        if control["value"] not in ("custom", "choose", "remove"):
            assert dict(form.applied(scenario, {control["key"]: control["value"]})) == dict(scenario)


@pytest.mark.parametrize("key", ["population.file", "trust.file", "hflts.policy", "hflts.texts", "population"])
def test_no_control_takes_a_path(key):
    with pytest.raises(InputError, match="unknown setting"):
        form.applied(Scenario(), {key: "mine.csv"})


@pytest.fixture
def moody():
    class Moody(abm.Behavior):
        """Fails in the second round."""

        name = "moody"
        mood: Literal["good", "bad"] = setting("good", "Its mood.")

        def respond(self, requests):
            return 0.1 / (1 - requests.round)

    yield Scenario(protocol="average", behaviors={"moody": 0.5})
    del BEHAVIORS["moody"]


def test_a_plug_in_gets_controls_and_its_fault_is_shown(moody):
    client = Client(moody)
    [mood] = [control for control in client.state["controls"] if control["key"] == "behaviors.moody.mood"]
    assert (mood["options"], mood["help"]) == (["good", "bad"], "Its mood.")
    assert len(client.ask("step", stage=client.stage["id"], known=0, until=1)["answer"]["frames"][0]) == 1
    for _ in range(2):
        [failure] = client.ask("step", stage=client.stage["id"], known=1, until=9)["answer"]["failures"]
        assert failure.startswith("average failed in round 2, with seed 0: ZeroDivisionError")


def test_a_refused_upload_waits_for_settings_that_read_it():
    client = Client(Scenario())
    client.upload(b"member,a,b\nann,meh,wow\nbo,wow,meh\ncy,wow,wow\n")
    waiting = client.state["files"]["population.file"]["waiting"]
    assert (client.members, waiting["name"]) == (50, "people.csv")
    assert "--" not in waiting["error"]
    client.ask("reread", changes={"population.scale": "meh,wow"})
    assert (client.members, client.state["files"]["population.file"]["waiting"]) == (3, None)


def test_a_note_on_a_shortcut_has_no_internal_name():
    row = run_row(played(Scenario(max_rounds=1)).model) | {"approximations": "relation_landmarks"}
    assert "Note: clustering was approximated for this large group." in map(plainly, summary.notes(pd.DataFrame([row])))


def test_a_sheet_may_be_named_by_a_number():
    scenario = form.applied(Scenario(population={"file": "book.xlsx"}), {"population.sheet": "2025"})
    assert scenario.population.sheet == "2025"


def test_a_plug_in_that_fails_stops_only_its_own_column(moody):
    client = Client(moody)
    stage = client.ask("compare", chosen=[{"protocol": "average"}, {"protocol": "none"}])["answer"]
    for until in (1, 2, 3):
        answer = client.ask("step", stage=stage["id"], known=0, until=until)["answer"]
    assert [len(frames) for frames in answer["frames"]] == [1, 3]
    assert answer["failures"][0].startswith("average failed in round 2, with seed 0")
    assert answer["failures"][1] is None
    runs = client.desk.stages["compare"].results(3, Event()).runs
    assert (runs.error[0], runs.error.isna()[1]) == (answer["failures"][0], True)


def test_an_upload_replaces_the_last_and_forgets_how_that_was_read():
    client = Client(Scenario.example("louvain_paper"))
    client.upload(SCORES, "first.csv")
    first = client.desk.setup.scenario.population.file
    client.upload(SCORES, "second.csv")
    client.upload(SCORES, "second.csv")
    assert client.members == 4
    assert not first.exists()
    archive = client.ask("download", what="scenario", stage=client.stage["id"], round=0)["answer"]["content"]
    assert zipfile.ZipFile(io.BytesIO(archive)).read("population/second.csv") == SCORES
    client.session.close()
    assert not first.parent.parent.exists()


def test_an_uploaded_record_is_replayed_without_the_behaviors():
    client = Client(Scenario(behaviors="realistic"))
    assert "error" not in client.upload(Scenario.example("cmhp_paper").population.file.read_bytes())
    assert (client.members, client.desk.setup.scenario.behaviors) == (20, {})


@given(st.text())
def test_an_upload_stays_in_its_folder_under_any_name(name):
    uploads = files.Uploads()
    path = uploads.receive("trust.file", name, 0, b"x")
    assert str(path.parent.parent) == uploads.folder.name
    assert path.read_bytes() == b"x"
    uploads.close()


def test_an_upload_gets_the_common_rule_and_none_of_the_presets_links():
    client = Client(Scenario.example("rival_camps"))
    assert client.state["notes"] == []
    client.upload(SCORES)
    values = {control["key"]: control["value"] for control in client.state["controls"]}
    assert (values["stop"], values["trust.network"]) == ("common", "none")
    assert len(client.desk.stages["watch"].playbacks[0].model.trust) == 0
    assert client.state["notes"] == []
    assert "cmhp threshold 0.9" in client.state["said"][0]
    client.ask("remove", key="population.file")
    assert client.desk.setup.scenario.stop == "published"


def test_tied_alternatives_share_a_place_in_the_ranking():
    group = Population(Answers(np.array([[0.1, 0.9, 0.9], [0.3, 0.6, 0.6]])[..., None]))
    [frame] = Playback(ConsensusModel(Scenario(protocol="average"), population=group)).frames
    assert (frame["order"][-1], frame["places"].tolist()) == (0, [1, 1, 3])


def test_compare_tells_of_a_lowered_cap(monkeypatch):
    monkeypatch.setattr("abm.common.limits.COMPARED_WORK", 1)
    client = Client(
        Scenario(population={"members": 10, "alternatives": 8}, plpr={"clustering": "kmeans", "clusters": 3})
    )
    rule = client.ask("compare", chosen=[{"protocol": "plpr"}])["answer"]["rule"]
    assert "lowered to 100 rounds" in rule
    # 3 clusters, 28 pairs, 3 times each.
    assert "set max rounds to 252" in rule
