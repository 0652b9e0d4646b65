"""One tab's state: its set-up, its runs and its files, and how they are replaced without losing work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from abm.app import columns, files, form, presets
from abm.app.calls import Call, Calls, described
from abm.app.own_data import MEMBERS, Upload, first_rows, headings
from abm.app.setup import MissingFiles, Setup
from abm.app.stage import Stage
from abm.app.wording import plainly
from abm.calibration.forecasting import Forecast
from abm.common import limits
from abm.common.errors import InputError
from abm.experiments.compare import Comparison
from abm.experiments.job import Job
from abm.scenario import Scenario


class Desk:
    """A change takes effect only once its run has started, so one that fails leaves everything as it was.

    before: what Undo goes back to. waiting: an upload that cannot run yet.
    awaited: the set-up of a link or a scenario whose files have not been uploaded yet.
    said: sentences on the last change. keeps_address: whether the address holds a link that is not in use.
    """

    def __init__(self, scenario: Scenario, calls: Calls) -> None:
        self.setup = self.opening = Setup(scenario, origin=presets.preset_of(scenario))
        self.calls, self.uploads = calls, files.Uploads()
        self.stages: dict[str, Stage] = {}
        self.batch: Comparison | None = None
        self.forecast: Forecast | None = None
        self.before: Setup | None = None
        self.awaited: Setup | None = None
        self.waiting: Upload | None = None
        self.said: Sequence[str] = ()
        self.keeps_address = False

    @property
    def job(self) -> Job:
        return self.stages["watch"].jobs[0]

    def stage(self, id: str) -> Stage:
        for stage in list(self.stages.values()):
            if stage.id == id:
                return stage
        raise InputError("this run has been replaced; press Reset")

    def close(self) -> None:
        self.stages = {}
        self.uploads.close()

    def load(self, call: Call, setup: Setup, **how: Any) -> None:
        """Show a set-up, reading its files only if they are not those in use. `how` is for `_show`."""
        old, scenario = self.job if self.stages else None, setup.scenario
        same = old and (old.scenario.population, old.scenario.trust) == (scenario.population, scenario.trust)
        self._show(call, setup, Job.prepare(scenario, *((old.population, old.trust) if old and same else ())), **how)

    def restore(self, call: Call, setup: Setup, find: Callable[[Path], Path | None]) -> None:
        """Show the set-up of a link or of an uploaded scenario."""
        try:
            self.load(call, setup.with_files(find), undoable=bool(self.stages))
        except MissingFiles:
            self.awaited = setup
            raise

    def find_by_content(self, named: Path) -> Path | None:
        scenarios = [self.opening.scenario, *map(Scenario.example, Scenario.examples())]
        known = [*self.uploads.all(), *(path for scenario in scenarios for path in scenario.files().values())]
        return next((path for path in known if path.name == named.name and Path(files.reference(path)) == named), None)

    def find_by_name(self, named: Path) -> Path | None:
        uploaded = (path for path in self.uploads.arrived.values() if path.name == named.name)
        return next(uploaded, None) or self.find_by_content(named)

    def try_upload(self, call: Call, upload: Upload, setup: Setup) -> bool:
        """Use an upload, or else let it wait. Returns whether it is in use."""
        try:
            setup, job, said = upload.used(setup)
            self._show(call, setup, job, said=said, undoable=True, arrived=upload.key)
        except InputError as error:
            with self.calls.lock:
                if not call.ended.is_set():
                    self.waiting = replace(upload, error=described(error))
            return False
        return True

    def compare(self, call: Call, chosen: tuple[columns.Column, ...], stage: Stage) -> None:
        with self.calls.lock:
            if not call.ended.is_set():
                self.stages["compare"] = stage
                if chosen != self.setup.columns:
                    self.calls.cancel("batch")
                    self.setup, self.batch = replace(self.setup, columns=chosen), None
                    self.tell()

    def tell_all(self) -> None:
        if self.stages:
            self.tell(stage=self.stages["watch"].whole())

    def tell(self, **more: Any) -> None:
        """Send the settings to every view of the widget."""
        job, setup, scenario = self.job, self.setup, self.setup.scenario
        address, labels = setup.address(job.population), columns.labels(scenario, setup.columns)
        state = {
            "controls": form.form(scenario),
            "columns": [
                {"changes": column, "label": label, "controls": columns.column_controls(scenario, column)}
                for column, label in zip(setup.columns, labels, strict=True)
            ],
            "presets": presets.presets(),
            "preset": presets.preset_of(scenario, job.population),
            "notes": list(map(plainly, form.notes(job))),
            "said": self.said,
            "can_undo": self.before is not None,
            "version": address,
            "address": None if self.keeps_address else "" if self._is_as_opened() else address,
            "largest_file": limits.FILE_BYTES,
            "files": {key: self._slot(key) for key in files.UPLOADABLE},
            "uploads": [path.parent.name for path in self.uploads.used_by(scenario)],
            "preview": job.population and first_rows(job.population),
        }
        self.calls.send({"state": state | more})

    def _is_as_opened(self) -> bool:
        return self.setup == replace(self.opening, scenario=self.opening.scenario.for_members(self.job.population))

    def _slot(self, key: str) -> dict[str, Any]:
        data, waiting = self.job.population if key == MEMBERS else self.job.trust, self.waiting
        used = None if data is None else plainly(data.description) or self.setup.scenario.files()[key].name
        slot = {"accept": list(files.UPLOADABLE[key]), "used": used, "waiting": None}
        slot["headings"] = headings(self.setup.scenario) if key == MEMBERS else []
        if waiting is None or waiting.key != key:
            return slot
        reading = {"controls": waiting.controls(self.setup.scenario), "headings": waiting.headings(self.setup.scenario)}
        return slot | {"waiting": {"name": waiting.path.name, "error": waiting.error} | reading}

    def _show(
        self,
        call: Call,
        setup: Setup,
        job: Job,
        *,
        said: Sequence[str] = (),
        undoable: bool | None = None,
        by_user: bool = True,
        arrived: str | None = None,
    ) -> None:
        """undoable: True lets Undo come back here, False forgets what it went back to, and None changes nothing."""
        stage, setup = Stage([job]), replace(setup, scenario=job.scenario)
        with self.calls.lock:
            if call.ended.is_set():
                return
            self.calls.cancel("member")
            if setup != self.setup or not self.stages:
                self.calls.cancel("compare", "step", "batch", "forecast")
                self._remember(undoable, arrived)
                self.stages, self.batch, self.forecast = {}, None, None
                self.said = said
            if by_user:
                self.awaited, self.keeps_address = None, False
            self.setup, self.stages["watch"], self.waiting = setup, stage, None if arrived else self.waiting
            kept = (path for one in (setup, self.before) if one for path in one.scenario.files().values())
            if self.awaited is None:
                self.uploads.keep_only([*kept, *([self.waiting.path] if self.waiting else [])])
            self.tell(stage=stage.whole(), arrived=arrived)
            call.end(answer=None)

    def _remember(self, undoable: bool | None, arrived: str | None) -> None:
        """Passing through several presets must not push out the user's own work. A seed or a column is work too."""
        scenario, same_columns = self.setup.scenario, self.before and self.before.columns == self.setup.columns
        preset = same_columns and not arrived and presets.preset_of(scenario, self.job.population)
        passing = preset and scenario.seed == Scenario.example(preset).seed
        if undoable is not None and not (undoable and passing):
            self.before = self.setup if undoable else None
