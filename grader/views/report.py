"""The class report: one page on which an instructor sees the class at a glance."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.records.rubrics import Rubrics
from grader.records.standing import Standing, names_of
from grader.records.unmarked import marked_so_far
from grader.scoring.results import Result
from grader.views.analysis import (
    Difficulty,
    Distribution,
    Missed,
    Struggle,
    difficulties,
    distribution,
    is_wrong,
    missed_items,
    struggles,
)
from grader.views.rendering import whole_page
from grader.views.titles import Titles, retitled

# A part is worth teaching again while the class has less of its points than this.
TEACH_SHARE = 0.9
DIAGNOSES = {
    "mistake": "a known mistake",
    "slip": "a slip on one line",
    "relation": "how the result differs",
    "error": "an error in their code",
    None: "no cause",
}

# By student and notebook: the address of their page.
Links = Mapping[tuple[str, str], str]


@dataclass(frozen=True)
class Summary:
    """What the report shows of one notebook."""

    name: str
    results: list[Result]
    graded: list[Result]
    struggles: list[Struggle]
    difficulties: list[Difficulty]
    distribution: Distribution | None
    # For each kind of diagnosis, its words and how many wrong answers got it.
    diagnoses: list[tuple[str, int]]

    @cached_property
    def awaiting(self) -> int:
        return sum(len(result.awaiting) for result in self.graded)

    @property
    def attention(self) -> list[Result]:
        return [result for result in self.results if result.status != "graded"]

    @property
    def to_teach(self) -> list[Difficulty]:
        return [
            part
            for part in self.difficulties
            if part.causes or (part.mean_share is not None and part.mean_share < TEACH_SHARE)
        ]


def class_page(
    standings: Sequence[Standing], rubrics: Rubrics, links: Links, titles: Titles, home: str = ""
) -> str:
    # Where there are doubts, the other notes would only hide them.
    results = [
        replace(
            marked_so_far(standing), notes=[doubt.note for doubt in standing.doubts] or standing.result.notes
        )
        for standing in standings
    ]
    return report_page(results, names_of(standings), links, missed_items(standings, rubrics), titles, home)


def report_page(
    results: list[Result],
    names: Mapping[str, str],
    links: Links,
    missed: Missed | None = None,
    titles: Titles | None = None,
    home: str = "",
) -> str:
    by_notebook = defaultdict(list)
    for result in sorted(results, key=lambda result: sort_name(names.get(result.student) or result.student)):
        by_notebook[result.notebook].append(result)
    assignments = [_summary(name, entries, missed or {}) for name, entries in sorted(by_notebook.items())]
    return whole_page(
        "report.html",
        assignments=assignments,
        names=names,
        links=links,
        home=home,
        titled=lambda text, notebook: retitled(text, (titles or {}).get(notebook, {})),
    )


def sort_name(name: str) -> str:
    """Åsa goes with the As, and not after Z."""
    return unicodedata.normalize("NFD", name.casefold())


def _summary(notebook: str, results: list[Result], missed: Missed) -> Summary:
    graded = [result for result in results if result.score is not None]
    diagnoses = Counter(
        part.diagnosis for result in graded for part in result.exercises.values() if is_wrong(part)
    )
    told = [(words, diagnoses[kind]) for kind, words in DIAGNOSES.items() if diagnoses[kind]]
    return Summary(
        notebook, results, graded, struggles(graded), difficulties(graded, missed), distribution(graded), told
    )
