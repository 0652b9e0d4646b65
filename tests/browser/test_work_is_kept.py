"""Nothing that a user has set up is lost or changed without a word."""

import re
import zipfile

from driver import Tab, relay, serving
from playwright.sync_api import expect

RANKED = "member,park,pool,hall\nann,1,2,5\nbo,1,3,4\ncy,2,1,5\ndi,1,5,4\ned,2,3,5\n"


def box(tab, key):
    return tab.control(key).locator("input[type=text]")


def test_uploaded_people_leave_the_demo_behind_and_keep_their_scale_when_uploaded_again(tab):
    tab.upload("population.file", "town.csv", RANKED)
    expect(tab.said).to_contain_text("do not apply to your members: non cooperative share 0.1")
    expect(tab.sentence).to_contain_text("finds 3 clusters")
    assert "non cooperative" not in tab.texts("map")
    first_row = tab.page.get_by_label("Preview", exact=True).locator("tbody tr").first.locator("td")
    tab.type("population.scale", "5,1")
    expect(first_row).to_have_text(["ann", "1 (1.00)", "2 (0.75)", "5 (0.00)"])
    tab.upload("population.file", "town.csv", RANKED + "flo,1,2,3\n")
    expect(tab.sentence).to_contain_text("6 members")
    expect(tab.said).to_contain_text("read as before, with scale 5,1")
    expect(first_row).to_have_text(["ann", "1 (1.00)", "2 (0.75)", "5 (0.00)"])
    tab.upload("population.file", "other.csv", RANKED)
    expect(tab.said).to_contain_text("read without scale 5,1")


def test_a_reload_keeps_settings_and_uploads_and_a_link_asks_for_the_file(tab, open_tab):
    tab.upload("population.file", "town.csv", RANKED)
    tab.type("population.scale", "5,1")
    tab.choose("protocol", "average")
    expect(tab.page).to_have_url(re.compile("protocol=average"))
    tab.page.wait_for_function("history.state?.abmFiles?.length")
    sentence = tab.sentence.text_content()
    tab.page.reload()
    expect(tab.sentence).to_have_text(sentence)
    expect(box(tab, "population.scale")).to_have_value("5,1")
    other = open_tab(tab.page.url)
    expect(other.said).to_contain_text("waiting for town.csv")
    other.upload("population.file", "town.csv", RANKED)
    expect(other.sentence).to_have_text(sentence)
    expect(box(other, "population.scale")).to_have_value("5,1")


def test_a_link_cannot_name_a_file_on_the_server(open_tab, address, tmp_path):
    (file := tmp_path / "private.csv").write_text(RANKED)
    tab = open_tab(f"{address}/#population.file={file}")
    expect(tab.said).to_contain_text("This link is not in use")
    expect(tab.sentence).to_contain_text("120 members")


def test_presets_can_be_undone_and_a_download_can_be_opened(tab, tmp_path):
    tab.upload("population.file", "town.csv", RANKED)
    tab.type("seed", 77)
    sentence, saved = tab.sentence.text_content(), tab.download("Scenario", tmp_path)
    assert zipfile.is_zipfile(saved)
    for preset in ("eroding_trust", "cmhp_paper"):
        tab.choose("preset", preset)
    expect(tab.sentence).to_contain_text("20 members")
    tab.page.get_by_role("button", name="Undo").click()
    expect(tab.sentence).to_have_text(sentence)
    tab.choose("preset", "eroding_trust")
    expect(tab.sentence).to_contain_text("80 members")
    tab.control("scenario").locator("input").set_input_files(saved)
    expect(tab.sentence).to_have_text(sentence)
    expect(box(tab, "seed")).to_have_value("77")


def test_a_waiting_file_stays_until_it_runs_and_has_controls_of_its_own(tab):
    tab.upload("population.file", "town.csv", RANKED)
    tab.type("population.scale", "5,1")
    tab.unfold("Protocol")
    tab.type("cmhp.clusters", 4)
    tab.upload("population.file", "pair.csv", "member,a,b\nann,0,2\nbo,2,1\n")
    expect(tab.control("population.file").get_by_role("alert")).to_contain_text("more than the 2 members")
    expect(box(tab, "population.scale")).to_have_value("5,1")
    tab.type("waiting.population.scale", "0,2")
    tab.type("seed", 3)
    expect(tab.control("population.file")).to_contain_text("pair.csv is waiting")
    tab.type("cmhp.clusters", 2)
    expect(tab.sentence).to_contain_text("2 members")
    expect(box(tab, "population.scale")).to_have_value("0,2")


def test_a_column_gets_its_role_in_the_words_of_the_error(tab):
    rows = "ann,k7,0\nann,z2,6\nbo,k7,3\nbo,z2,5\ncy,k7,6\ncy,z2,1\ndi,k7,2\ndi,z2,4\n"
    tab.upload("population.file", "reviews.csv", "member,paper,score\n" + rows)
    expect(tab.control("population.file").get_by_role("alert")).to_contain_text("set “column of the alternative”")
    role = tab.control("waiting.population.roles.alternative")
    expect(role).to_contain_text("column of the alternative")
    assert [one.get_attribute("value") for one in role.locator("option").all()] == ["member", "paper", "score"]
    tab.type("waiting.population.roles.alternative", "paper")
    expect(tab.page.get_by_label("Preview", exact=True).locator("th")).to_have_text(["member", "k7", "z2"])
    expect(box(tab, "population.roles.alternative")).to_have_value("paper")


def test_a_batch_outlasts_a_broken_connection_and_the_set_up_a_restart(browser):
    page = browser.new_page()
    with relay() as line:
        with serving() as line.target:
            tab = Tab(page, line.address)
            tab.type("population.members", 12)
            tab.compare("cmhp")
            tab.view.get_by_label("Runs").fill("3")
            tab.view.get_by_label("tune").uncheck()
            line.outage = (b'"progress"', b'"estimates"')
            tab.press("Run batch")
            expect(tab.view.locator(".abm-summary table")).to_be_visible()
            assert line.outage is None
        with serving() as line.target:
            page.get_by_role("button", name="Refresh now").click()
            expect(tab.sentence).to_contain_text("12 members")
    page.close()


def test_a_download_from_compare_brings_back_its_columns(tab, open_tab, tmp_path):
    tab.upload("population.file", "town.csv", RANKED)
    # The second column must not inherit this from the first, whose scenario is the archive's scenario.toml.
    tab.compare_cmhp_without_history(column=1)
    saved, other = tab.download("Scenario", tmp_path), open_tab()
    other.control("scenario").locator("input").set_input_files(saved)
    expect(other.sentence).to_contain_text("5 members")
    other.page.get_by_role("tab", name="Compare").click()
    expect(other.view.locator(".abm-column").first).to_be_visible()
    assert other.view.locator(".abm-column").count() == 2
    assert {"cmhp (history off)", "cmhp (history on)"} <= set(other.texts("agreement"))
    assert other.page.url == tab.page.url


def test_undo_goes_back_to_a_preset_with_another_seed(tab):
    tab.choose("preset", "eroding_trust")
    tab.type("seed", 77)
    tab.choose("preset", "cmhp_paper")
    expect(tab.sentence).to_contain_text("20 members")
    tab.page.get_by_role("button", name="Undo").click()
    expect(tab.page.get_by_role("button", name="Undo")).to_be_hidden()
    assert box(tab, "seed").input_value() == "77"
    expect(tab.sentence).to_contain_text("80 members")
