"""Grades a class: reads the download, records the attempts, scores them and draws the views."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.grading import jobs as scoring
from grader.grading.backlog import Backlog
from grader.grading.comparing import compare_class
from grader.grading.pools import dask_pool, local_pool, usable_cores
from grader.grading.reading import read_download
from grader.grading.recording import Recording
from grader.grading.variants import flag_shared_variants
from grader.notebooks.assignment import Assignment
from grader.records import attempts, cells, groups
from grader.records.attempts import Key
from grader.records.database import set_setting, setting
from grader.records.folder import CourseFolder, pick
from grader.records.standing import Standing
from grader.sandbox.settings import Setup
from grader.scoring.results import Result
from grader.views.publishing import publish, publish_tables

# Called with how many notebooks are graded, and how many there are to grade.
Progress = Callable[[int, int], None]
INTERRUPTED = "The run on {} did not finish. Run it again, in case it was not read whole."


@dataclass(frozen=True)
class GradedClass:
    # For the students and notebooks of this run. The folder may hold others too.
    standings: list[Standing]
    notes: list[str]
    graded: int
    unchanged: int

    @property
    def results(self) -> list[Result]:
        return [each.result for each in self.standings]


def grade_class(
    path: Path | None,
    folder: CourseFolder,
    chapters: Sequence[Assignment],
    setup: Setup,
    roster: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    assignment: str | None = None,
) -> GradedClass:
    """Without a path, the attempts that the record holds are brought up to date."""
    jobs = jobs or usable_cores()
    with folder.locked("grade"):
        notebooks = {each.name: each for each in folder.assignments(chapters)}
        if assignment:
            assignment = pick(
                list(dict.fromkeys(each.assignment_name for each in notebooks.values())), assignment
            )
        if path:
            interrupted = _set_unfinished(folder, str(path))
            try:
                arrivals, notes = read_download(path, folder, notebooks, roster, assignment, jobs)
            except ValueError:  # a download that is refused leaves nothing half done
                _set_unfinished(folder, interrupted)
                raise
            _begin(folder, str(path), {each.notebook for each in arrivals}, notebooks)
            keys, more = Recording(folder, path).record(arrivals)
            notes += more
            if interrupted and interrupted != str(path):
                notes.append(INTERRUPTED.format(interrupted))
        else:
            keys, notes = _on_record(folder, assignment), []
            _begin(folder, "", {key.notebook for key in keys}, notebooks)
        notes += _lost_sources(folder, notebooks)
        notes += [
            f"Nothing is graded as {name}. {notebook.obstacle}"
            for name, notebook in notebooks.items()
            if notebook.obstacle and not notebook.is_ordinary
        ]

        in_hand = _notebooks_in_hand(folder, keys, notebooks)
        hidden = (*setup.hidden, str(folder.root), *([str(path.resolve())] if path else []))
        backlog = Backlog(folder, in_hand, replace(setup, hidden=hidden), is_remote=bool(scheduler))
        with folder.transaction() as db:
            for name, basis in backlog.bases.items():
                cells.set_basis(db, name, basis)
        if total := len(backlog.waiting):
            publish_tables(folder)  # or a kill would leave them showing marks that no longer count
            progress(0, total)
            labels = backlog.fail_the_lost()
            with dask_pool(scheduler) if scheduler else local_pool(min(jobs, total)) as pool:
                scored = pool.each(scoring.do, labels, backlog.job)
                for done, (label, scoresheet) in enumerate(scored, total - len(labels) + 1):
                    backlog.save(label, scoresheet)
                    progress(done, total)

        _apply_to_the_class(folder, in_hand)
        everyone = publish(folder)
        _set_unfinished(folder, None)
        if matches := compare_class(folder, in_hand, everyone):
            notes.append(f"Matches in similar.json: {matches}. `course review` shows them side by side.")
    standings = [each for each in everyone if each.key in keys]
    unchanged = {backlog.label(each.counted) for each in standings if each.counted} - backlog.waiting.keys()
    return GradedClass(standings, notes, total, len(unchanged))


def _set_unfinished(folder: CourseFolder, source: str | None) -> str | None:
    """While it is set, no mark is exported. Returns what it was."""
    if not folder.path.exists():
        return None
    with folder.transaction() as db:
        before = setting(db, "unfinished")
        set_setting(db, "unfinished", source)
    return before


def _begin(folder: CourseFolder, source: str, names: set[str], notebooks: Mapping[str, Assignment]) -> None:
    folder.create()
    _set_unfinished(folder, source)
    for name in sorted(names & notebooks.keys()):
        folder.install(notebooks[name])


def _on_record(folder: CourseFolder, assignment: str | None) -> set[Key]:
    if not folder.path.exists():
        raise ValueError(
            f"Nothing has been graded in {folder.root}. Name a download or a folder of submissions."
        )
    with folder.reading() as db:
        return attempts.enrolled(db, assignment)


def _lost_sources(folder: CourseFolder, notebooks: Mapping[str, Assignment]) -> list[str]:
    with folder.reading() as db:
        lost = sorted(cells.source_digests(db).keys() - notebooks.keys())
    return [
        f"{folder.notebook_path('source', name)} is missing, so nothing is graded as {name}. Put it back."
        for name in lost
    ]


def _notebooks_in_hand(
    folder: CourseFolder, keys: Collection[Key], notebooks: Mapping[str, Assignment]
) -> list[Assignment]:
    """Those of this run, and any that an earlier run left unscored."""
    with folder.reading() as db:
        names = {key.notebook for key in keys} | attempts.left_unscored(db)
    return [notebooks[name] for name in sorted(names & notebooks.keys())]


def _apply_to_the_class(folder: CourseFolder, notebooks: Sequence[Assignment]) -> None:
    """What depends on more than one attempt."""
    for notebook in notebooks:
        flag_shared_variants(folder, notebook)
    with folder.transaction() as db:
        groups.apply_group_marks(db, folder)
