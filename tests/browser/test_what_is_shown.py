"""Sentences, figures, downloads and the inspector all tell of the same round."""

import io
import re
import zipfile
from itertools import pairwise
from math import dist

import pandas as pd
import pytest
from playwright.sync_api import expect

import abm
from abm.app.presets import opening_scenario


def letters(texts):
    return {text for text in texts if re.fullmatch("[A-Z]", text)}


def test_members_leave_and_join_in_a_run_of_fixed_length(tab):
    tab.unfold("Events")
    tab.choose("events.add", "leave")
    tab.choose("events.add", "join")
    tab.choose("events.add", "shock")
    tab.type("events.3.round", 5)
    tab.type("events.3.share", "40%")
    tab.type("events.3.alternative", "x2")
    tab.type("events.1.leave", "25%")
    tab.unfold("Stopping")
    tab.choose("stop", "never")
    tab.type("max_rounds", 5)
    tab.picture("map")
    tab.click_member()
    tab.play_to_end()
    expect(tab.ending).to_contain_text("common target")
    assert [mark.get_attribute("title") for mark in tab.view.locator(".abm-marks i").all()] == [
        "Round 2: 30 left",
        "Round 4: 10 joined",
        "Round 5: a shock raised x2 for 40% of them",
    ]
    for round in (4, 2, 0):
        tab.seek(round)
        expect(tab.inspector).to_contain_text(f"in round {round}")
        assert not any("sample" in text for text in tab.texts("map"))


def test_a_stage_can_be_chosen_and_brings_its_settings(tab):
    tab.unfold("Protocol")
    expect(tab.control("cmhp.history")).to_be_visible()
    tab.choose("cmhp.clustering", "louvain")
    expect(tab.control("cmhp.history")).to_have_count(0)
    expect(tab.figure("network").locator("canvas")).to_have_attribute("aria-label", re.compile("^Relations"))


def test_the_sentence_the_map_flow_and_weights_have_the_same_letters_in_every_round(tab):
    tab.play_to_end()
    seen = set()
    for round in range(1, abm.run(opening_scenario()).runs.rounds[0] + 1):
        tab.seek(round)
        named = set(re.findall(r"\b[A-Z]\b", tab.sentence.text_content()))
        assert named <= letters(tab.texts("map")) == letters(tab.texts("weights")) == letters(tab.texts("flow"))
        seen |= letters(tab.texts("map"))
    gone = seen - letters(tab.texts("map"))
    assert gone
    assert {f"({letter})" for letter in gone} <= set(tab.texts("flow"))


def test_downloads_end_at_the_round_shown(tab, tmp_path):
    tab.type("behaviors.non_cooperative.share", 0.6)
    tab.unfold("Stopping")
    tab.choose("stop", "never")
    tab.play_to_end()
    tab.seek(40)
    with zipfile.ZipFile(tab.download("Tables", tmp_path)) as tables:
        assert pd.read_csv(io.BytesIO(tables.read("rounds.csv")))["round"].tolist() == list(range(41))
    assert "0" not in tab.texts("flow")
    ticks = [int(text) for text in tab.saved("flow").itertext() if text.isdigit()]
    assert (min(ticks), max(ticks)) == (0, 40)


def test_saved_figures_say_what_they_show_at_one_size(tab):
    tab.choose("preset", "strategic_coalition")
    tab.step_to(1)
    tab.view.get_by_label("as reported").check()
    large = tab.saved("map")
    tab.page.set_viewport_size({"width": 900, "height": 500})
    assert list(tab.saved("map").itertext()) == list(large.itertext())
    assert any("round 1, as reported" in text for text in large.itertext())
    assert not any(element.get("paint-order") or "…" in (element.text or "") for element in large)
    for name in ("weights", "ranking", "network"):
        assert any("round 1" in text for text in tab.saved(name).itertext())
    assert "cluster A" in tab.saved("network").itertext()


def test_each_letter_on_the_map_is_beside_its_own_members_and_clear_of_the_others(tab):
    tab.play_to_end()
    marks = list(tab.saved("map"))
    spots = {mark: [*map(float, re.findall(r"[\d.]+", mark.get("transform", ""))[:2])] for mark in marks}
    # A letter follows its ring, which has the cluster's color.
    rings = [ring for ring, text in pairwise(marks) if letters([text.text or ""])]
    assert len(rings) == 4
    for ring in rings:
        own = [spots[mark] for mark in marks if mark.get("fill") == ring.get("stroke")]
        assert min(dist(spots[ring], spot) for spot in own) < 24
        assert min(dist(spots[ring], spots[other]) for other in rings if other is not ring) > 16


def test_fitted_members_have_their_parameters_as_controls(tab):
    tab.choose("behaviors", "realistic")
    assert "fitted" in tab.texts("map")
    tab.unfold("Behaviors")
    expect(tab.control("behaviors.cooperative.uptake")).to_have_count(0)
    tab.type("behaviors.fitted.pull", 0.9)
    tab.step_to(1)
    changed = opening_scenario().updated({"behaviors": "realistic"}).updated({"behaviors.fitted.pull": 0.9})
    agreement = abm.run(changed.updated({"max_rounds": 1})).runs.agreement[0]
    expect(tab.sentence).to_contain_text(f"to {agreement:.3f}.")


def test_the_inspector_has_the_numbers_of_the_tables_in_every_round(tab):
    tab.choose("preset", "plpr_paper_settings")
    tab.play_to_end()
    tab.picture("map")
    name = tab.click_member()
    agents = abm.run(abm.Scenario.example("plpr_paper_settings"), agents="rounds").agents
    own, rows = agents[agents.member == name], tab.inspector.locator(".abm-history tbody tr")
    expect(rows).to_have_count(len(own))
    assert len(own) > 31
    *_, requests, movement = rows.first.locator("td").all_text_contents()
    assert (int(requests), float(movement)) == pytest.approx((own.requests.iloc[-1], own.movement.iloc[-1]), abs=6e-4)
    tab.seek(own["round"][own.requests > 0].min())
    expect(tab.inspector).to_contain_text("a term θ")


def test_the_worked_example_is_that_of_abm_explain(tab, tmp_path):
    tab.choose("preset", "cmhp_paper")
    tab.play_to_end()
    abm.explain(abm.Scenario.example("cmhp_paper")).save(tmp_path / "expected")
    with zipfile.ZipFile(tab.download("Worked example", tmp_path)) as example:
        for table in (tmp_path / "expected").glob("*.csv"):
            assert example.read(f"example/{table.name}") == table.read_bytes()
        assert b"0.7852" in example.read("example/explanation.html")


def test_trust_that_changes_is_laid_out_by_its_links(tab):
    expect(tab.view.get_by_label("by links")).not_to_be_checked()
    tab.choose("preset", "echo_chambers")
    expect(tab.view.get_by_label("by links")).to_be_checked()
    by_links = tab.picture("network")
    tab.view.get_by_label("by links").uncheck()
    assert tab.picture("network") != by_links


def test_a_small_weight_is_not_shown_as_nothing(tab):
    tab.type("population.members", "20,000")
    expect(tab.sentence).to_contain_text("20,000 members")
    tab.click_member()
    expect(tab.inspector).to_contain_text(re.compile(r"weight 0\.00[1-9]\d%"))


def test_a_rating_panel_shows_its_items_and_the_truth(tab):
    changes = {"protocol": "average", "population.distribution": "truth", "population.task": "rate"}
    tab.unfold("Population")
    for key, value in changes.items():
        tab.choose(key, value)
    tab.type("population.alternatives", 1)
    expect(tab.sentence).to_contain_text("rate 1 item")
    tab.play_to_end()
    items = abm.run(opening_scenario().updated(changes | {"population.alternatives": 1})).items
    assert f"{items['median'].iloc[-1]:.3g} x1" in tab.texts("ranking")
    assert "truth" in tab.texts("map")
    expect(tab.ending).to_contain_text("the group's error went from")


def test_the_ranking_marks_the_ties_of_earlier_rounds(tab):
    # The means of park and pool are equal in the first two of three recorded rounds.
    rounds = [f"ann,{n},9,5,1\nbo,{n},5,9,1\ncy,{n},7,7,2\n" for n in (1, 2)]
    last = "ann,3,9,5,1\nbo,3,9,6,1\ncy,3,8,5,2\n"
    tab.choose("protocol", "average")
    tab.upload("population.file", "tied.csv", "member,round,park,pool,hall\n" + "".join(rounds) + last)
    expect(tab.sentence).to_contain_text("3 members")
    tab.play_to_end()
    expect(tab.round).to_contain_text("Round 2")
    assert [text for text in tab.texts("ranking") if "=" in text] == ["=", "="]
    assert list(tab.saved("ranking").itertext()).count("=") == 2
