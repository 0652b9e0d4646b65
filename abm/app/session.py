"""One tab's answers to the page's commands."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from abm.app import batch, columns, files, forecast, form
from abm.app.calls import Call, Calls, Message, described
from abm.app.desk import Desk
from abm.app.member import profile
from abm.app.own_data import Upload, without
from abm.app.setup import Setup
from abm.app.stage import Stage
from abm.common.errors import InputError
from abm.scenario import Scenario

# A new command cancels the last one of its lane. Commands without a lane are answered at once, in order.
LANES = {
    **dict.fromkeys(("open", "change", "preset", "undo", "read", "reread", "remove"), "load"),
    **{name: name for name in ("compare", "step", "member", "batch", "forecast", "figures")},
    **dict.fromkeys(("download", "forecast_tables"), "download"),
}


class Session:
    """The message {"command": NAME, "ticket": T, ...} calls the method `on_NAME` with the rest as keywords."""

    def __init__(self, scenario: Scenario, send: Callable[[Message], None]) -> None:
        self.calls = Calls(send)
        self.desk = Desk(scenario, self.calls)

    def handle(self, message: Message, buffers: Sequence[Any] = ()) -> None:
        arguments = dict(message)
        name = arguments.pop("command")
        if name == "recall":
            # The page asks after the calls that it still waits for, in case the connection lost their answers.
            return self.calls.repeat(arguments["tickets"], self.desk.tell_all)
        call = self.calls.new(arguments.pop("ticket"), LANES.get(name))
        work = partial(getattr(self, f"on_{name}"), call, *map(bytes, buffers), **arguments)
        (call.start if name in LANES else call.run)(work)

    def close(self) -> None:
        self.calls.close()
        self.desk.close()

    def on_cancel(self, call: Call, lanes: list[str]) -> None:
        self.calls.cancel(*lanes)

    def on_open(self, call: Call, address: str = "") -> None:
        """Show the set-up in the page's address. If there is none, or it cannot be shown, show the one at hand."""
        desk = self.desk
        if address:
            try:
                return desk.restore(call, Setup.from_address(address), desk.find_by_content)
            except InputError as error:
                desk.said, desk.keeps_address = [f"This link is not in use: {described(error)}."], True
        if "watch" in desk.stages:
            return desk.tell_all()
        desk.load(call, desk.setup, said=desk.said, by_user=False)

    def on_change(self, call: Call, changes: dict[str, Any]) -> None:
        """Restart with some settings changed, or with none. That may be what a waiting file needed."""
        desk = self.desk
        setup = replace(desk.setup, scenario=form.applied(desk.setup.scenario, changes))
        if not (changes and desk.waiting and desk.try_upload(call, desk.waiting, setup)):
            desk.load(call, setup)

    def on_preset(self, call: Call, name: str) -> None:
        self.desk.load(call, replace(self.desk.setup, scenario=Scenario.example(name), origin=name), undoable=True)

    def on_undo(self, call: Call) -> None:
        if self.desk.before:
            self.desk.load(call, self.desk.before, undoable=False)

    def on_upload(self, call: Call, piece: bytes, key: str, name: str, offset: int) -> None:
        with self.calls.lock:
            self.desk.uploads.receive(key, name, offset, piece)

    def on_uploaded(self, call: Call) -> list[Message]:
        """The uploads in use, which the browser keeps for a reload."""
        return self.desk.uploads.copies(self.desk.setup.scenario)

    def on_read(self, call: Call, key: str) -> None:
        """Use the file that has just arrived."""
        desk, path = self.desk, self.desk.uploads.arrived[key]
        if key == "scenario":
            scenario, packed, saved = desk.uploads.unpack(path)
            chosen = desk.setup.columns if saved is None else columns.checked_columns(scenario, saved)
            desk.restore(call, Setup(scenario, chosen), packed.get)
        elif desk.awaited and path.name in {named.name for named in desk.awaited.scenario.files().values()}:
            desk.restore(call, desk.awaited, desk.find_by_name)
        elif not desk.try_upload(call, Upload.arriving(key, path, desk.setup.scenario), desk.setup):
            desk.tell()

    def on_reread(self, call: Call, changes: dict[str, Any]) -> None:
        """Try the waiting file with other settings for reading it."""
        desk = self.desk
        if desk.waiting and not desk.try_upload(call, desk.waiting.reread(desk.setup.scenario, changes), desk.setup):
            desk.tell()

    def on_remove(self, call: Call, key: str) -> None:
        setup = self.desk.setup
        self.desk.load(call, replace(setup, scenario=without(setup.scenario, key)), undoable=True)

    def on_discard(self, call: Call) -> None:
        """Give up on the waiting file."""
        with self.calls.lock:
            self.desk.waiting = None
            self.desk.tell()

    def on_compare(self, call: Call, chosen: list | None = None, edit: dict | None = None) -> Message:
        """Start the columns anew. `chosen` replaces them, and `edit` changes one control of one `column`."""
        desk, scenario = self.desk, self.desk.setup.scenario
        wanted = list(desk.setup.columns if chosen is None else chosen)
        if edit:
            wanted[edit["column"]] = columns.edited(scenario, wanted[edit["column"]], edit["key"], edit["value"])
        plan = columns.plan_columns(desk.job, checked := columns.checked_columns(scenario, wanted))
        stage = Stage(plan.jobs, [labels["protocol"] for labels, _ in plan.entries])
        desk.compare(call, checked, stage)
        return stage.whole() | {"rule": columns.rule_of(plan), "cap": plan.jobs[0].scenario.max_rounds}

    def on_step(self, call: Call, stage: str, known: int, until: int) -> Message:
        with (found := self.desk.stage(stage)).lock:
            return found.advance(known, until, call.ended)

    def on_member(self, call: Call, stage: str, place: int, round: int) -> Message:
        with (found := self.desk.stage(stage)).lock:
            return profile(found.playbacks[0], place, round)

    def on_batch(self, call: Call, runs: int, tune: bool) -> Message:
        plan = columns.plan_columns(self.desk.job, self.desk.setup.columns, runs)
        comparison = batch.run_batch(plan, tune, call)
        with self.calls.lock:
            call.stop_if_cancelled()
            self.desk.batch = comparison
        return batch.summary_of(comparison, plan)

    def on_forecast(self, call: Call, rounds: int, preset: str | None) -> Message:
        found = forecast.run_forecast(self.desk.setup.scenario, rounds, preset, call.stop_if_cancelled)
        with self.calls.lock:
            call.stop_if_cancelled()
            self.desk.forecast = found
        return forecast.summary_of(found)

    def on_forecast_tables(self, call: Call) -> Message:
        if (found := self.desk.forecast) is None:
            raise InputError("the settings have changed; wait for the new forecast")
        content = files.scenario_files([forecast.scenario_for(self.desk.setup.scenario)])
        return files.download("forecast", content | files.table_files(found.tables))

    def on_download(self, call: Call, what: str, stage: str, round: int) -> Message:
        found, comparison = self.desk.stage(stage), self.desk.batch
        content = files.scenario_files([job.scenario for job in found.jobs])
        if found is self.desk.stages.get("compare"):
            content |= files.column_files(self.desk.setup.scenario, self.desk.setup.columns)
        if what == "tables":
            with found.lock:
                content |= files.table_files(found.results(round, call.ended).tables)
        elif what == "example":
            for place in found.playbacks:
                model = found.model_at(place, round, call.ended, trace=True)
                content |= files.example_files(model, "example" if len(found.jobs) == 1 else f"column-{place + 1}")
        elif what == "batch" and comparison is not None:
            content |= files.table_files(
                comparison.tables | {"summary": comparison.summary, "tuned": comparison.tuning.long_table()}
            )
        return files.download(what, content)

    def on_figures(self, call: Call, *contents: bytes, names: list[str]) -> Message:
        """Pack the figures that the page has drawn."""
        return files.download("figures", dict(zip(map(files.safe_name, names), contents, strict=True)))
