"""One run as a worked example: every intermediate table, each with a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from abm.agents import Moderator
from abm.common.errors import InputError
from abm.common.writing import filling, replacing, writing
from abm.experiments.explanation import latex
from abm.experiments.explanation.matrices import MEMBERS_SHOWN, Table
from abm.experiments.explanation.story import ROUNDS_SHOWN, Section, Story, rounds_shown
from abm.experiments.job import AgentClass, Job, scenario_of
from abm.experiments.plan import at_least_one
from abm.model import ConsensusModel
from abm.preparation.unused_settings import warn_of_unused
from abm.results.export import to_csv
from abm.scenario import Scenario

# A file that starts like this is an earlier explanation, and may be replaced.
SIGNATURE = "<!doctype html>\n<!-- consensus-abm explanation -->"


@dataclass(frozen=True, repr=False)
class Explanation:
    """A run as a worked example. In Jupyter, it displays itself.

    abridged: a sentence on each thing that is left out.

    >>> explanation = explain(Scenario.example("cmhp_paper"))
    >>> explanation.tables["round-0-consensus-level"].frame.value.round(4).item()
    0.7852
    """

    title: str
    abridged: list[str]
    sections: list[Section]

    @classmethod
    def of(cls, model: ConsensusModel, members: int = MEMBERS_SHOWN, rounds: int = ROUNDS_SHOWN) -> "Explanation":
        """From a model that was made with `trace=True`, as far as it has run. The limits are as in `explain`."""
        if not model.moderator.meeting.tracing:
            raise InputError("an explanation is made from the trace; make the model with trace=True")
        story = Story(model, at_least_one(members, "members to show"), at_least_one(rounds, "rounds to show"))
        sections = list(story.sections())
        return cls(f"A worked example of {model.protocol.name}", story.abridged(), sections)

    @property
    def tables(self) -> dict[str, Table]:
        """Every table by its name, which is also that of its files."""
        return {table.name: table for section in self.sections for table in section.tables}

    def to_html(self) -> str:
        """A whole page that needs no other file, and runs no script."""
        return f"{SIGNATURE}\n{self._rendered(whole_page=True)}"

    def write_html(self, path: str | Path) -> None:
        """Write the page. Only an earlier explanation is replaced."""
        path = Path(path)
        with writing(path.parent):
            if path.exists() and not (path.is_file() and path.read_bytes().startswith(SIGNATURE.encode())):
                raise InputError(f"{path} exists and is not an earlier explanation; choose another name")
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(self.to_html().encode())

    def save(self, folder: str | Path) -> None:
        """Fill a new folder with the page, the same as a LaTeX document, and each table as LaTeX and CSV."""
        with filling(Path(folder)) as draft:
            for name, text in self._files():
                (draft / name).write_bytes(text.encode())

    def __repr__(self) -> str:
        return f"{self.title}, in {len(self.tables)} tables. Use write_html(path) or save(folder) to read it."

    def _repr_html_(self) -> str:
        return self._rendered(whole_page=False)

    def _rendered(self, whole_page: bool) -> str:
        loader = PackageLoader("abm.experiments.explanation", "")
        template = Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("page.html")
        return template.render(explanation=self, whole_page=whole_page)

    def _files(self) -> Iterator[tuple[str, str]]:
        yield "explanation.html", self.to_html()
        yield "explanation.tex", latex.document(self.title, self.abridged, self.sections)
        for name, table in self.tables.items():
            yield f"{name}.tex", latex.tabulars(table)
            yield f"{name}.csv", to_csv(table.frame)


def explain(
    scenario: Scenario | str | Path | None = None,
    *,
    seed: int | None = None,
    preferences: Any = None,
    trust: Any = None,
    agent_class: AgentClass | None = None,
    moderator_class: type[Moderator] | None = None,
    members: int = MEMBERS_SHOWN,
    rounds: int = ROUNDS_SHOWN,
) -> Explanation:
    """Make one run, and return it as a worked example.

    members: the most members, clusters, alternatives or criteria that a table shows.
    rounds: the most rounds of feedback to show in full. A longer run shows its first and last ones.

    The other arguments are as in `abm.run`.

        abm.explain(abm.Scenario(protocol="dong2016", population={"members": 5})).save("example")
    """
    own = {"agent_class": agent_class, "moderator_class": moderator_class}
    job = Job.prepare(scenario_of(scenario, seed), preferences, trust, trace=True, **own)
    warn_of_unused([job])
    model = job.model(job.scenario.seed, for_tables=False)
    opening, ending = rounds_shown(at_least_one(rounds, "rounds to show"))
    while model.running:
        model.step()
        if model.round - ending > opening:
            # The workings of every round of a long run could fill the memory.
            left_out = model.history.rounds[model.round - ending]
            left_out.notes, left_out.trust = [], None
    return Explanation.of(model, members, rounds)
