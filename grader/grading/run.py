"""Grades a class: reads the download, records the attempts, scores them and draws the views."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from grader.grading import jobs as scoring
from grader.grading.backlog import Backlog
from grader.grading.class_list import ClassList
from grader.grading.comparing import compare_class
from grader.grading.pools import Pool, dask_pool, local_pool, usable_cores
from grader.grading.reading import read_download
from grader.grading.recording import Recording
from grader.grading.sharing import in_processes
from grader.grading.source_check import SourceCheck
from grader.grading.variants import flag_shared_variants
from grader.notebooks.assignment import Assignment
from grader.notebooks.config import STEPS
from grader.records import attempts, cells, gradebook, groups
from grader.records.attempts import Key
from grader.records.database import count_revision, set_setting, setting
from grader.records.folder import CourseFolder, pick
from grader.records.standing import Standing, standings
from grader.sandbox.settings import Setup
from grader.scoring.results import Result
from grader.views.publishing import publish, write_tables

# Called with how many notebooks are graded, and how many there are to grade.
Progress = Callable[[int, int], None]
INTERRUPTED = "The run on {} did not finish. Run it again, in case it was not read whole."
OTHER_GRADEBOOK = "The marks stay in {}, though db_url names {}. Move it there to use nbgrader."


@dataclass(frozen=True)
class GradedClass:
    # For the students and notebooks of this run. The folder may hold others too.
    standings: list[Standing]
    notes: list[str]
    graded: int
    unchanged: int
    # If not one of these students has a mark, the commonest cause. Otherwise it is empty.
    why_nobody: str

    @property
    def results(self) -> list[Result]:
        return [standing.result for standing in self.standings]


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
    teams: str | None = None,
) -> GradedClass:
    """Without a path, the attempts that the record holds are brought up to date.

    `teams` is the title of the roster's column that makes this group work.
    """
    jobs, class_list = jobs or usable_cores(), ClassList.read(roster, teams)
    with folder.locked("grade"):
        notebooks = {notebook.name: notebook for notebook in folder.assignments(chapters)}
        if assignment:
            assignment = pick(
                list(dict.fromkeys(notebook.assignment_name for notebook in notebooks.values())), assignment
            )
        if path:
            keys, notes = _read_and_record(path, folder, notebooks, assignment, class_list, jobs)
        else:
            _refuse_if_new(folder)
            keys, notes = Recording(folder, class_list).amend(assignment)
            _begin(folder, "", {key.notebook for key in keys}, notebooks)
        notes += _notes_on_folder(folder, notebooks)

        to_grade = _notebooks_to_grade(folder, keys, notebooks)
        backlog = Backlog(
            folder, to_grade, _setup_for(setup, folder, path, to_grade), is_remote=bool(scheduler)
        )
        with folder.transaction() as db:
            for name, digest in backlog.scoring_digests.items():
                cells.set_basis(db, name, digest)
        total, sources = len(backlog.waiting), SourceCheck(folder, to_grade, backlog)
        if total or sources.waiting:
            _withdraw_outdated_marks(folder)
            processes = min(jobs, max(total, len(sources.waiting)))
            with dask_pool(scheduler) if scheduler else local_pool(processes) as pool:
                _score(pool, backlog, sources, progress)

        _apply_to_the_class(folder, to_grade)
        everyone = publish(folder, partial(in_processes, jobs))
        _set_unfinished(folder, None)
        if matches := compare_class(folder, to_grade, everyone):
            notes.append(
                f"Matches in similar.json: {matches}. `{folder.command('review')}` shows them side by side."
            )
    own = [standing for standing in everyone if standing.key in keys]
    labels = {backlog.label(standing.counted) for standing in own if standing.counted}
    return GradedClass(own, notes, total, len(labels - backlog.waiting.keys()), _why_nobody(own, folder))


def _read_and_record(
    path: Path,
    folder: CourseFolder,
    notebooks: Mapping[str, Assignment],
    assignment: str | None,
    class_list: ClassList,
    jobs: int,
) -> tuple[set[Key], list[str]]:
    interrupted = _set_unfinished(folder, str(path))
    try:
        arrivals, notes = read_download(path, folder, notebooks, assignment, jobs)
        class_list.refuse_teams_for_several(arrivals)
    except ValueError:  # a download that is refused leaves nothing half done
        _set_unfinished(folder, interrupted)
        raise
    _begin(folder, str(path), {arrival.notebook for arrival in arrivals}, notebooks)
    keys, more = Recording(folder, class_list).record(path, arrivals)
    if interrupted and interrupted != str(path):
        more.append(INTERRUPTED.format(interrupted))
    return keys, notes + more


def _setup_for(
    setup: Setup, folder: CourseFolder, download: Path | None, notebooks: Sequence[Assignment]
) -> Setup:
    hidden = [folder.root, folder.path, *map(folder.step, STEPS), *([download.resolve()] if download else [])]
    data = {link: str(path) for notebook in notebooks for link, path in notebook.data_folders.items()}
    return replace(setup, hidden=(*setup.hidden, *map(str, hidden)), data_folders=tuple(sorted(data.items())))


def _withdraw_outdated_marks(folder: CourseFolder) -> None:
    """Writes the tables before scoring too, or a kill would leave them with marks that no longer count."""
    with folder.transaction() as db:
        gradebook.take_in(db)
        found = standings(db)
    write_tables(folder, found)


def _score(pool: Pool, backlog: Backlog, sources: SourceCheck, progress: Progress) -> None:
    total = len(backlog.waiting)
    progress(0, total)
    labels = backlog.fail_the_lost()
    done = total - len(labels)

    def job(label: str) -> scoring.Job:
        return sources.job(label) if label in sources.waiting else backlog.job(label)

    for label, scoresheet in pool.completed(scoring.do, [*sources.waiting, *labels], job):
        if label in sources.waiting:
            sources.save(label, scoresheet)
        else:
            backlog.save(label, scoresheet)
            progress(done := done + 1, total)


def _why_nobody(standings: Sequence[Standing], folder: CourseFolder) -> str:
    if any(standing.result.score is not None for standing in standings):
        return ""
    handed_in = [standing.result for standing in standings if standing.attempts]
    causes = Counter(result.notes[-1] for result in handed_in if result.notes)
    why = causes.most_common(1)[0][0] if causes else "No notebook was handed in."
    if not folder.has_sources:
        why += f" {folder.step('source')} holds no assignment. Is --out the course folder?"
    return why


def _set_unfinished(folder: CourseFolder, source: str | None) -> str | None:
    """Notes the download that is being graded, or None. Until it is None again, no mark is exported.

    Returns what was noted before.
    """
    if not folder.path.exists():
        return None
    with folder.transaction() as db:
        before = setting(db, "unfinished")
        set_setting(db, "unfinished", source)
        count_revision(db)
    return before


def _begin(folder: CourseFolder, source: str, names: set[str], notebooks: Mapping[str, Assignment]) -> None:
    folder.create()
    _set_unfinished(folder, source)
    for name in sorted(names & notebooks.keys()):
        folder.install(notebooks[name])


def _refuse_if_new(folder: CourseFolder) -> None:
    if not folder.path.exists():
        raise ValueError(
            f"Nothing has been graded in {folder.root}. Name a download or a folder of submissions."
        )


def _notes_on_folder(folder: CourseFolder, notebooks: Mapping[str, Assignment]) -> Iterator[str]:
    with folder.reading() as db:
        lost = sorted(cells.source_digests(db).keys() - notebooks.keys())
    for name in lost:
        source = folder.notebook_path("source", name)
        yield f"{source} is missing, so nothing is graded as {name}. Put it back."
    for name, notebook in notebooks.items():
        if notebook.obstacle and not notebook.is_ordinary:
            yield f"Nothing is graded as {name}. {notebook.obstacle}"
    if folder.path != folder.config.gradebook:
        yield OTHER_GRADEBOOK.format(folder.path, folder.config.gradebook)


def _notebooks_to_grade(
    folder: CourseFolder, keys: Collection[Key], notebooks: Mapping[str, Assignment]
) -> list[Assignment]:
    """The notebooks of this run, and any that an earlier run left unscored."""
    with folder.reading() as db:
        names = {key.notebook for key in keys} | attempts.left_unscored(db)
    return [notebooks[name] for name in sorted(names & notebooks.keys())]


def _apply_to_the_class(folder: CourseFolder, notebooks: Sequence[Assignment]) -> None:
    """Updates what depends on more than one attempt: shared variants, and marks for groups of answers."""
    for notebook in notebooks:
        flag_shared_variants(folder, notebook)
    with folder.transaction() as db:
        groups.apply_group_marks(db, folder)
