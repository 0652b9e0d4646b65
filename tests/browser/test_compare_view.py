"""Variants side by side, and the page's handling."""

import zipfile

import pytest
from playwright.sync_api import expect

import abm
from abm.app.presets import opening_scenario


def test_a_protocol_is_compared_with_and_without_history_and_watch_leaves_it_alone(tab, tmp_path):
    tab.type("population.members", 16)
    tab.compare_cmhp_without_history(column=2)
    tab.play_to_end()
    assert {"cmhp (history on)", "cmhp (history off)"} <= set(tab.texts("agreement"))
    assert "refused" in tab.texts("legend")
    stories = tab.view.locator(".abm-column-story")
    for column, history in enumerate((True, False)):
        changes = {"cmhp.history": history, "population.members": 16, "stop": "common", "max_rounds": 100}
        run = abm.run(opening_scenario().updated(changes)).runs.iloc[0]
        verdict = "Success" if run.reached else "Failure"
        expect(stories.nth(column)).to_contain_text(f"{verdict}. Stopped after {run.rounds} rounds")
    tab.unfold("Stopping")
    expect(tab.control("max_rounds")).to_contain_text("It is now 100.")
    assert "history = false" in zipfile.ZipFile(tab.download("Scenario", tmp_path)).read("column-2.toml").decode()
    tab.view.get_by_label("Runs").fill("2")
    tab.press("Run batch")
    expect(tab.view.locator(".abm-summary")).to_contain_text("at the cap of 100 rounds", timeout=300_000)
    assert any(text.startswith("cmhp (history off) (t") for text in tab.texts("batch"))
    tab.page.get_by_role("tab", name="Watch").click()
    tab.step_to(1)
    tab.press("Reset")
    expect(tab.round).to_have_text("Round 0")
    tab.page.get_by_role("tab", name="Compare").click()
    expect(stories.first).to_contain_text("Stopped after")
    expect(tab.view.locator(".abm-summary table")).to_be_visible()


def test_an_error_in_a_plug_in_stops_only_its_column(tab):
    tab.compare("cmhp")
    tab.view.get_by_label("faulty").check()
    expect(tab.figure("map-faulty")).to_be_visible()
    tab.play_to_end()
    stories = tab.view.locator(".abm-column-story")
    expect(stories.first).to_contain_text("Success. Stopped after")
    expect(stories.last).to_contain_text("Error. faulty failed in round 1, with seed 5: RuntimeError: out of ideas")


@pytest.mark.parametrize("size", [{"width": 960, "height": 540}, {"width": 1280, "height": 800}])
def test_maps_and_sentences_stay_whole_in_a_small_window(tab, size):
    tab.page.set_viewport_size(size)
    tab.compare("cmhp", "louvain", "hflts")
    tab.play_to_end()
    assert tab.figure("map-cmhp").bounding_box()["height"] > 150
    for story in tab.view.locator(".abm-column-story").all():
        assert story.evaluate("(story) => story.parentNode.scrollHeight <= story.parentNode.clientHeight")
        assert story.evaluate("(story) => story.scrollHeight <= story.clientHeight")


def test_escape_closes_what_is_open_and_buttons_keep_the_focus(tab):
    tab.picture("map")
    tab.click_member()
    tab.figure("flow").hover()
    tab.figure("flow").get_by_label("Enlarge or shrink").click()
    tab.page.locator(".abm-downloads summary").click()
    for opened in (tab.page.locator(".abm-menu"), tab.page.locator(".abm-enlarged"), tab.inspector):
        expect(opened).to_be_visible()
        tab.page.keyboard.press("Escape")
        expect(opened).to_be_hidden()
    tab.unfold("Trust")
    expect(tab.page.get_by_role("button", name="fewer")).to_be_focused()
    tab.play_to_end()
    expect(tab.view.get_by_role("button", name="Replay")).to_be_focused()
