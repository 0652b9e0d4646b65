"""The text in the page's address, and uploaded scenarios. Neither may reach a file on the server."""

import io
import json
import zipfile
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from app_client import SCORES, Client

from abm import Scenario
from abm.app.setup import Setup

OWN = Scenario(events=[{"round": 2, "join": 3}], behaviors="realistic", cmhp={"history": False}, stop="never")
VARIANTS = ({"protocol": "cmhp"}, {"protocol": "cmhp", "cmhp.clusters": 2})


@pytest.mark.parametrize(
    "scenario", [*map(Scenario.example, Scenario.examples()), OWN, OWN.with_defaults({"cmhp.radius": 0.2})]
)
def test_a_link_brings_back_the_set_up(scenario):
    first = Client(scenario)
    setup = replace(first.desk.setup, columns=VARIANTS)
    second = Client(Scenario(seed=99), setup.address(first.desk.job.population))
    assert not second.state["said"]
    assert second.desk.setup == setup


@pytest.fixture
def private(tmp_path):
    (file := tmp_path / "private.csv").write_bytes(SCORES)
    return file


@pytest.mark.parametrize("key", ["population.file", "defaults.population.file", "hflts.policy", "columns"])
def test_a_link_cannot_name_a_file_on_the_server(private, key):
    value = f'[{{"protocol": "hflts", "hflts.policy": "{private}"}}]' if key == "columns" else private
    client = Client(Scenario(), urlencode({key: value}))
    assert client.state["said"][0].startswith("This link is not in use")
    assert (client.desk.setup, client.state["address"]) == (Setup(Scenario()), None)


@pytest.mark.parametrize("address", ["seed=-1", "columns=3", "preset=[1]&x.y=1", "protocol={}", "defaults=1", "self=1"])
def test_a_damaged_link_opens_the_page_and_says_so(address):
    client = Client(Scenario(), address)
    assert (client.members, client.state["said"][0][:23]) == (50, "This link is not in use")


@pytest.mark.parametrize("table", ["population", "defaults.population"])
@pytest.mark.parametrize("packed", [False, True])
def test_an_uploaded_scenario_cannot_name_a_file_on_the_server(private, table, packed):
    client, content = Client(Scenario()), f"[{table}]\nfile = '{private}'\n".encode()
    if packed:
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as writer:
            writer.writestr("scenario.toml", content)
        content = archive.getvalue()
    assert "error" in client.upload(content, "mine.zip" if packed else "mine.toml", "scenario")
    assert client.members == 50


def test_a_file_that_is_no_archive_gets_one_line():
    assert "download it again" in Client(Scenario()).upload(SCORES, "mine.zip", "scenario")["error"]


def test_a_column_cannot_keep_the_path_of_a_file_that_the_link_asks_for(private):
    columns = json.dumps([{"protocol": "hflts", "hflts.policy": str(private)}])
    client = Client(Scenario(), urlencode({"hflts.policy": private, "columns": columns}))
    assert "takes no paths" in client.state["said"][0]
    client.upload(SCORES, private.name)
    assert client.desk.setup.columns == Setup(Scenario()).columns


@pytest.mark.parametrize("columns", ["{", "3", '[{"protocol": "hflts", "hflts.policy": "policy.npz"}]'])
def test_an_archive_with_bad_columns_changes_nothing(columns):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as writer:
        for name, content in {"scenario.toml": "seed = 3", "page.toml": "seed = 3", "columns.json": columns}.items():
            writer.writestr(name, content)
    client = Client(Scenario())
    error = client.upload(archive.getvalue(), "mine.zip", "scenario")["error"]
    assert any(words in error for words in ("download it again", "columns to compare", "takes no paths"))
    assert client.desk.setup == Setup(Scenario())


def test_undo_brings_back_columns_that_were_chosen_under_a_preset():
    client = Client(Scenario())
    client.ask("preset", name="eroding_trust")
    client.ask("compare", chosen=list(VARIANTS))
    client.ask("preset", name="cmhp_paper")
    client.ask("undo")
    assert client.desk.setup.columns == VARIANTS
