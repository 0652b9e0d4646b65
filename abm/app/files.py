"""Files on their way in and out of a tab."""

import hashlib
import io
import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from abm import readers
from abm.common import limits, saved_scenarios
from abm.common.errors import InputError
from abm.common.textfiles import read_text
from abm.experiments.explanation import Explanation
from abm.model import ConsensusModel
from abm.results.export import to_csv
from abm.scenario import Scenario

# The settings that take an upload, and the suffixes of their files.
UPLOADABLE = {"population.file": readers.PREFERENCE_SUFFIXES, "trust.file": readers.TRUST_SUFFIXES}
# Browsers keep no more than some 16 MB with an entry of their history.
KEPT_BYTES = 15_000_000
# In an archive from Compare: the page's own scenario, and the columns' changes to it.
PAGE, COLUMNS = "page.toml", "columns.json"


class Uploads:
    """A tab's private folder. Files arrive in pieces, since a notebook's messages are limited to a few MB."""

    def __init__(self) -> None:
        self.arrived: dict[str, Path] = {}

    @cached_property
    def folder(self) -> tempfile.TemporaryDirectory:
        return tempfile.TemporaryDirectory(prefix="abm-uploads-", ignore_cleanup_errors=True)

    def receive(self, key: str, name: str, offset: int, piece: bytes) -> Path:
        if offset == 0:
            self.arrived[key] = self._place_for(name)
        with self.arrived[key].open("ab") as file:
            limits.check(file.tell() + len(piece), limits.FILE_BYTES, "bytes", "use a smaller file")
            file.write(piece)
        return self.arrived[key]

    def all(self) -> list[Path]:
        return list(Path(self.folder.name).glob("*/*")) if self.arrived else []

    def used_by(self, scenario: Scenario) -> list[Path]:
        return sorted(set(self.all()) & set(scenario.files().values()))

    def copies(self, scenario: Scenario) -> list[dict[str, Any]]:
        """The name and content of each upload that a scenario uses. None at all if a browser could not keep them."""
        paths = self.used_by(scenario)
        small = sum(path.stat().st_size for path in paths) <= KEPT_BYTES
        return [{"name": path.name, "content": path.read_bytes()} for path in paths if small]

    def unpack(self, path: Path) -> tuple[Scenario, dict[Path, Path], Any]:
        """An upload's scenario, where each of its files from a zip archive now lies, and any columns, unchecked."""
        if path.suffix.lower() != ".zip":
            return Scenario(**saved_scenarios.read_tables(path)), {}, None
        try:
            with zipfile.ZipFile(path) as archive:
                entries = {Path(entry.filename): entry for entry in archive.infolist()}
                if Path("scenario.toml") not in entries:
                    raise InputError(f"{path.name} holds no scenario.toml; open a Scenario or Tables that you saved")
                main, columns = entries[Path("scenario.toml")], None
                if {Path(PAGE), Path(COLUMNS)} <= entries.keys():
                    main = entries[Path(PAGE)]
                    columns = json.loads(read_text(self._extracted(archive, entries[Path(COLUMNS)])))
                scenario, *_ = self.unpack(self._extracted(archive, main))
                named = entries.keys() & scenario.files().values()
                return scenario, {name: self._extracted(archive, entries[name]) for name in named}, columns
        except (zipfile.BadZipFile, zlib.error, RuntimeError, json.JSONDecodeError):
            raise InputError(f"{path.name} is damaged, locked or no zip archive; download it again") from None

    def keep_only(self, used: Iterable[Path]) -> None:
        """Delete the files that were replaced."""
        for path in set(self.all()) - {*self.arrived.values(), *used}:
            shutil.rmtree(path.parent, ignore_errors=True)

    def close(self) -> None:
        if self.arrived:
            self.folder.cleanup()
            self.arrived.clear()

    def _place_for(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder.name), safe_name(name))

    def _extracted(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Path:
        limits.check(entry.file_size, limits.FILE_BYTES, f"bytes in {entry.filename}", "use a smaller file")
        (path := self._place_for(PurePosixPath(entry.filename).name)).write_bytes(archive.read(entry))
        return path


def reference(path: Path) -> str:
    """How a link names a file: by a fingerprint of its content and its name, which tell nothing of where it lies."""
    try:
        return f"{_fingerprint(path, path.stat().st_mtime_ns)}/{path.name}"
    except OSError:
        return path.name


@lru_cache(maxsize=64)
def _fingerprint(path: Path, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def safe_name(name: str) -> str:
    """A file's name as one part of a path, on any system, with its suffix."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name)[-60:].strip(" .") or "upload"


def scenario_files(scenarios: Sequence[Scenario]) -> dict[str, bytes]:
    """The first as scenario.toml. Another column of Compare gets a file only for settings that this one lacks."""
    content = _with_its_files("scenario.toml", scenarios[0])
    for number, scenario in enumerate(scenarios[1:], 2):
        if scenarios[0].updated({"protocol": scenario.protocol}).active_protocol != scenario.active_protocol:
            content |= _with_its_files(f"column-{number}.toml", scenario)
    return content


def column_files(scenario: Scenario, columns: Sequence[Mapping[str, Any]]) -> dict[str, bytes]:
    """What opens Compare again. scenario.toml cannot: the other columns would inherit the first one's settings."""
    return _with_its_files(PAGE, scenario) | {COLUMNS: json.dumps(columns).encode()}


def _with_its_files(name: str, scenario: Scenario) -> dict[str, bytes]:
    files = scenario.files()
    places = {key: PurePosixPath(key.removesuffix(".file"), path.name) for key, path in files.items()}
    try:
        copies = {str(places[key]): path.read_bytes() for key, path in files.items()}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}; put it back, or upload it") from None
    moved = scenario.updated({key: str(place) for key, place in places.items()})
    return {name: moved.to_toml().encode(), **copies}


def table_files(tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    return {f"{name}.csv": to_csv(table).encode() for name, table in tables.items() if len(table)}


def example_files(model: ConsensusModel, folder: str) -> dict[str, bytes]:
    """What `abm explain --out` saves, for a model that keeps a trace."""
    with tempfile.TemporaryDirectory() as temporary:
        Explanation.of(model).save(saved := Path(temporary, "example"))
        return {f"{folder}/{path.name}": path.read_bytes() for path in sorted(saved.iterdir())}


def download(stem: str, files: Mapping[str, bytes]) -> dict[str, str | bytes]:
    """One file as it is, or several as a zip archive."""
    if len(files) == 1:
        [(name, content)] = files.items()
        return {"name": name, "content": content}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return {"name": f"{stem}.zip", "content": archive.getvalue()}
