"""What a comparison says when the group's size costs rounds or time."""

import itertools

import pytest
from tqdm.auto import tqdm

import abm
from abm.cli import main
from abm.common import limits

# Alone, plpr may ask each of 3 clusters about each of 28 pairs 3 times.
SETTINGS = {"population.members": 10, "population.alternatives": 8, "plpr.clustering": "kmeans", "plpr.clusters": 3}
GROUP = abm.Scenario(stop="common").updated(SETTINGS)
COMMAND = ["compare", "--no-tune", "--protocols", "plpr", "average", *(f"--set={k}={v}" for k, v in SETTINGS.items())]
LOWERED = ("cap was lowered to 100 rounds", "Alone, plpr would get up to 252", "set max_rounds=252")


def tells(text):
    return all(part in text for part in LOWERED)


@pytest.fixture
def little_work(monkeypatch):
    monkeypatch.setattr(limits, "COMPARED_WORK", 1)


def test_a_lowered_cap_is_told_before_the_runs_and_under_the_table(little_work, capsys):
    assert main([*COMMAND, "--runs", "1"]) == 0
    assert all(map(tells, capsys.readouterr()))
    assert tells(str(abm.compare(GROUP, ["plpr", "average"], 1, tune=False)))


def test_a_batch_tells_of_a_lowered_cap_and_so_does_its_report(little_work, tmp_path):
    study = abm.Study(GROUP, {"protocol": ["plpr", "average"]}, replicates=1)
    # The second start resumes the first.
    for replicates in (1, 2):
        with pytest.warns(abm.SettingsWarning) as caught:
            abm.batch(study, replicates=replicates, out=tmp_path / "out", workers=1)
        assert [tells(str(one.message)) for one in caught] == [True]
    assert main(["report", str(tmp_path / "out")]) == 0
    assert tells((tmp_path / "out/report.html").read_text("utf-8"))


@pytest.mark.parametrize(("protocol", "cap"), [("average", None), ("plpr", 20)])
def test_a_cap_that_is_enough_or_chosen_gets_no_note(little_work, protocol, cap):
    assert "lowered" not in str(abm.compare(GROUP.updated({"max_rounds": cap}), [protocol], 1, tune=False))


@pytest.mark.parametrize(("seconds", "notes"), [(60, 1), (0.1, 0)])
def test_a_long_wait_is_told_once_with_ways_to_shorten_it(monkeypatch, capsys, seconds, notes):
    # Each run is a block of its own, and takes so many seconds.
    monkeypatch.setattr("abm.experiments.runner.MOST_TASK_RUNS", 1)
    monkeypatch.setattr("abm.cli.run.monotonic", itertools.count(0, seconds).__next__, raising=False)
    assert main(["compare", "--no-tune", "--protocols", "average", "none", "--runs", "10"]) == 0
    error = capsys.readouterr().err
    assert error.count("Note:") == error.count("about 18 more minutes") == error.count("lower --runs") == notes


def test_python_shows_the_progress_of_the_runs(monkeypatch):

    steps = []
    monkeypatch.setattr(tqdm, "update", lambda bar, runs: steps.append(runs))
    abm.compare(GROUP, ["average", "none"], 3, tune=False)
    assert sum(steps) == 6
