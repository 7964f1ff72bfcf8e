"""The class report: one page on which an instructor sees the class at a glance."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.records.rubrics import Rubrics
from grader.records.standing import Standing
from grader.records.unmarked import marked_so_far
from grader.scoring.results import Result
from grader.views.analysis import Missed, difficulties, distribution, is_wrong, missed_items, struggles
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


def class_page(
    standings: Sequence[Standing], rubrics: Rubrics, links: Links, titles: Titles, home: str = ""
) -> str:
    names = {standing.key.student: standing.name for standing in standings if standing.name}
    # Where there are doubts, the other notes would only hide them.
    results = [
        replace(
            marked_so_far(standing), notes=[doubt.note for doubt in standing.doubts] or standing.result.notes
        )
        for standing in standings
    ]
    return report_page(results, names, links, missed_items(standings, rubrics), titles, home)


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


def _summary(notebook: str, results: list[Result], missed: Missed) -> dict[str, object]:
    graded = [result for result in results if result.score is not None]
    parts = difficulties(graded, missed)
    wrong = [part for result in graded for part in result.exercises.values() if is_wrong(part)]
    diagnoses = Counter(part.diagnosis for part in wrong)
    return {
        "name": notebook,
        "results": results,
        "graded": graded,
        "awaiting": sum(len(result.awaiting) for result in graded),
        "attention": [result for result in results if result.status != "graded"],
        "struggles": struggles(graded),
        "to_teach": [
            part
            for part in parts
            if part.causes or (part.mean_share is not None and part.mean_share < TEACH_SHARE)
        ],
        "diagnoses": [(words, diagnoses[kind]) for kind, words in DIAGNOSES.items() if diagnoses[kind]],
        "difficulties": parts,
        "distribution": distribution(graded),
    }
