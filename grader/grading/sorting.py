"""Says which notebook each submission of a download is an attempt at, and who has nothing to grade."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.answers.recognition import Inspected
from grader.lms.intake import Intake
from grader.lms.submission import Submission
from grader.notebooks.assignment import Assignment
from grader.notebooks.naming import split_name
from grader.records.facts import Mention
from grader.records.store import DIGEST_LENGTH
from grader.scoring import choosing
from grader.scoring.choosing import Choice
from grader.scoring.results import UNKNOWN_NOTEBOOK, Status
from grader.wording import listed

# By notebook and file digest, the origins under which earlier runs have seen that file.
Origins = Mapping[tuple[str, str], set[str]]


@dataclass(frozen=True)
class Arrival:
    """What one submission means for one notebook."""

    submission: Submission
    notebook: str
    # The path of the file that is that notebook, and its digest. If none is, `failure` says so.
    file_name: str = ""
    digest: str = ""
    failure: Status | None = None
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    # Otherwise it only says why a student who has no attempt is missing.
    is_attempt: bool = True
    # Another copy of the notebook came with it and is preferred, but the instructor may choose this one.
    is_spare: bool = False


@dataclass(frozen=True)
class _Opened:
    submission: Submission
    # Under the paths that the student gave them.
    inspected: list[Inspected]
    choices: dict[str, Choice]

    @property
    def assignments(self) -> set[str]:
        choices = (_preferring(self.submission.subfolder, *pair) for pair in self.choices.items())
        return {split_name(name)[0] for name, _ in choices}

    @property
    def undecided(self) -> set[str]:
        """The assignments between which content could not decide."""
        found = (choice.inspected.recognition for choice in self.choices.values())
        return {
            split_name(name)[0]
            for recognition in found
            if recognition and recognition.doubt
            for name in recognition.also_fits
        }


class Sorting:
    def __init__(
        self, intake: Intake, inspected: Mapping[Path, Inspected], notebooks: Mapping[str, Assignment]
    ) -> None:
        self._notebooks, self._is_download = notebooks, bool(intake.lms)
        self._opened = [_opened(submission, inspected) for submission in intake.submissions]
        self._by_assignment: dict[str, list[str]] = defaultdict(list)
        for name, notebook in notebooks.items():
            self._by_assignment[notebook.assignment_name].append(name)
        authors = {
            (name, opened.submission.student) for opened in self._opened for name in opened.assignments
        }
        counts = Counter(name for name, _ in authors)
        # What much of the class handed in: at least half as many as handed in the commonest assignment.
        # So one student's extra notebook does not make the others missing.
        self._common = {name: count for name, count in counts.items() if 2 * count >= max(counts.values())}
        self.notes: list[str] = []

    def assignment_by_content(self, title: str, earlier: Callable[[], Origins]) -> str | None:
        """The one assignment that an LMS's download belongs to. None for a folder, which may hold several.

        It is the one in the download's `title`, or else the one of which it holds the most new work.
        """
        if not self._is_download:
            return None
        named = [
            name
            for name in self._by_assignment
            if re.search(rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])", title)
        ]
        undecided = Counter(name for opened in self._opened for name in opened.undecided)
        copies = {name for name, count in undecided.items() if 2 * count >= max(self._common.values())}
        if len(named) == 1 and (named[0] in {*self._common, *copies} or not self._common):
            return named[0]
        best = self._with_most_new_work(earlier()) if len(self._common) > 1 else list(self._common)
        best = sorted({*best, *copies})
        if len(best) > 1 or (len(named) == 1 and best):
            doubt = f"holds as much of {' as of '.join(best)}"
            doubt = doubt if len(best) > 1 else f"is named after {named[0]}, but holds {best[0]}"
            raise ValueError(
                f"{title} {doubt}. Say which assignment it was handed in for, with --assignment."
            )
        return best[0] if best else None

    def _with_most_new_work(self, earlier: Origins) -> list[str]:
        """A file that was handed in before, for another download, is not new: students attach old weeks.

        In a tie no mark should change. So an assignment wins if this download was read for it before, or
        else if it has no marks yet.
        """
        authors: dict[str, set[Mention]] = defaultdict(set)
        read_before, has_marks = set(), {split_name(notebook)[0] for notebook, _ in earlier}
        for opened in self._opened:
            for name, choice in opened.choices.items():
                origins = earlier.get((name, choice.inspected.digest[:DIGEST_LENGTH]), set())
                if opened.submission.origin in origins:
                    read_before.add(split_name(name)[0])
                if opened.submission.origin in origins or not origins:
                    authors[split_name(name)[0]].add(opened.submission.author)
        return _highest(
            {
                name: (len(authors[name]), count, name in read_before, name not in has_marks)
                for name, count in self._common.items()
            }
        )

    def arrivals(self, assignment: str | None) -> list[Arrival]:
        """If `assignment` is given, a notebook of another is noted, and changes no mark."""
        files = (Path(name) for opened in self._opened for name in opened.submission.files)
        expected = [assignment] if assignment else [*self._common] or self._named_in(files)
        found: list[Arrival] = []
        by_subfolder = self._assignments_of_subfolders(assignment)
        for opened in self._opened:
            subfolder = by_subfolder.get(opened.submission.subfolder)
            if not (subfolder and assignment and subfolder != assignment):
                found += self._of_one(opened, subfolder or assignment or self._week_meant(opened), expected)
        held = {*self._common, *(name for opened in self._opened for name in opened.undecided)}
        if assignment and held and assignment not in held:
            # It is picked out of another assignment's download, where nobody meant to hand it in again.
            found = [
                replace(arrival, is_attempt=False) if arrival.failure == "missing" else arrival
                for arrival in found
            ]
        return found + list(self._absences(found, expected))

    def _assignments_of_subfolders(self, assignment: str | None) -> dict[str, str]:
        """Which assignment each of the students' subfolders was made for.

        nbgrader names a subfolder after its assignment. Teams uses its own title, such as "Lab 1", so there
        it is the assignment that most students put into it.
        """
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for opened in (opened for opened in self._opened if opened.submission.subfolder):
            counts[opened.submission.subfolder].update(opened.assignments)
        by_subfolder = {subfolder: subfolder for subfolder in counts if subfolder in self._by_assignment}
        if assignment and len(counts) == 1:
            return by_subfolder
        for subfolder in sorted(
            counts.keys() - by_subfolder.keys(), key=lambda subfolder: (len(counts[subfolder]), subfolder)
        ):
            ranks = {
                name: (count, name not in by_subfolder.values()) for name, count in counts[subfolder].items()
            }
            if len(best := _highest(ranks)) == 1:
                by_subfolder[subfolder] = best[0]
        return by_subfolder

    def _week_meant(self, opened: _Opened) -> str | None:
        """The class's week, if this student handed in the whole chapter that the week was cut from."""
        week, *others = [*self._common] or [""]
        return week if not others and opened.assignments == {self._chapter_of(week)} != {week} else None

    def _chapter_of(self, assignment: str) -> str:
        week = self._notebooks.get(assignment)
        return week.source.metadata.get("course", {}).get("chapter", "") if week else ""

    def _of_one(self, opened: _Opened, assignment: str | None, expected: Sequence[str]) -> Iterator[Arrival]:
        submission, choices = opened.submission, opened.choices
        failed = [file for file in opened.inspected if file.problem]
        files = [file.path for file in failed] if choices else [Path(name) for name in submission.files]
        causes = choosing.why_unreadable(files, failed) + ([submission.problem] if submission.problem else [])
        notes = list(submission.notes)
        if assignment:
            choices, strays = self._own_and_strays(choices, assignment)
            notes += [
                f"{choice.inspected.path.name} is {name}, not {assignment}, and was not graded."
                for name, choice in strays.items()
            ]
            if strays:
                who = submission.author.name or submission.student
                self.notes.append(
                    f"{who} handed in {listed(list(strays))} for {assignment}; it changes no mark."
                )
        for name, choice in choices.items():
            yield _gradable(submission, name, choice, notes, failed)
            yield from _spares(opened, name, choice)
        meant = [assignment] if assignment else (self._named_in(files) or expected if causes else [])
        wanted = [name for title in meant for name in self._by_assignment[title]]
        if causes and not wanted:
            wanted = [UNKNOWN_NOTEBOOK]
        if causes or submission.files:
            instead = f"; there is only {', '.join(sorted(opened.choices))}"
            failure: Status = "unreadable" if causes else "missing"
            notes += causes or [f"Nothing was handed in for this notebook{instead}."]
            for name in (name for name in wanted if name not in choices):
                yield Arrival(submission, name, failure=failure, notes=notes, doubts=submission.doubts)

    def _own_and_strays(
        self, choices: dict[str, Choice], assignment: str
    ) -> tuple[dict[str, Choice], dict[str, Choice]]:
        """A student may have worked in the whole chapter from which the week was cut."""
        choices = dict(_preferring(assignment, *pair) for pair in choices.items())
        own = {name: choice for name, choice in choices.items() if split_name(name)[0] == assignment}
        strays = {name: choice for name, choice in choices.items() if name not in own}
        chapter = self._chapter_of(assignment)
        if not own and chapter in strays:
            whole = strays.pop(chapter)
            note = f"{whole.inspected.path.name} is the whole of {chapter}; it is graded as {assignment}."
            own[assignment] = Choice(whole.inspected, [note], needs_review=True)
        return own, strays

    def _absences(self, found: Sequence[Arrival], expected: Sequence[str]) -> Iterator[Arrival]:
        present: dict[Mention, set[str]] = defaultdict(set)
        for arrival in found:
            present[arrival.submission.author].add(arrival.notebook)
        for submission in {opened.submission.author: opened.submission for opened in self._opened}.values():
            own = present[submission.author]
            assignments = {*expected, *(split_name(name)[0] for name in own)}
            wanted = {name for title in assignments for name in self._by_assignment.get(title, [])}
            notes = [f"Nothing was handed in for this notebook; there is only {', '.join(sorted(own))}."]
            for name in sorted(wanted - own if wanted or own else [UNKNOWN_NOTEBOOK]):
                yield Arrival(
                    submission, name, failure="missing", notes=notes if own else [], is_attempt=False
                )

    def _named_in(self, files: Iterator[Path] | Sequence[Path]) -> list[str]:
        return sorted(choosing.named_in(files, self._by_assignment))


def _highest(ranks: Mapping[str, tuple[int, ...]]) -> list[str]:
    return [name for name, rank in ranks.items() if rank == max(ranks.values())]


def _opened(submission: Submission, inspected: Mapping[Path, Inspected]) -> _Opened:
    own = [
        replace(inspected[path], path=Path(name))
        for name, path in sorted(submission.files.items())
        if path in inspected
    ]
    return _Opened(submission, own, choosing.choose(own))


def _preferring(assignment: str, name: str, choice: Choice) -> tuple[str, Choice]:
    """Content cannot tell an assignment from a copy of it, such as a resit. Then it is `assignment`."""
    found, meant = choice.inspected.recognition, f"{assignment}/{split_name(name)[1]}"
    if not found or meant not in found.also_fits or found.also_fits == [name]:
        return name, choice
    notes = [note for note in choice.notes if note != found.doubt]
    return meant, Choice(choice.inspected, notes, choice.needs_review and bool(notes))


def _gradable(
    submission: Submission, name: str, choice: Choice, notes: list[str], failed: Sequence[Inspected]
) -> Arrival:
    chosen = choice.inspected
    damaged = [file.problem for file in failed if file.path.suffix == ".ipynb"]
    damaged += [submission.problem] if submission.problem else []
    # What could not be opened may be the work that was meant, unless this one has answers.
    is_blank = not (chosen.recognition and chosen.recognition.answered)
    doubts = dict(submission.doubts)
    if choice.needs_review:
        doubts["copies"] = " ".join(choice.notes)
    if damaged and is_blank:
        doubts["damaged"] = " ".join(damaged)
    notes = [*notes, *choice.notes, *damaged]
    return Arrival(submission, name, chosen.path.as_posix(), chosen.digest, None, notes, doubts)


def _spares(opened: _Opened, name: str, choice: Choice) -> Iterator[Arrival]:
    """The other copies that hold answers, and differ."""
    submission, preferred = opened.submission, choice.inspected.recognition
    seen = {preferred and preferred.text_digest}
    for copy in opened.inspected:
        found = copy.recognition
        if found and preferred and found.assignment == preferred.assignment and found.answered:
            if found.text_digest not in seen:
                path = copy.path.as_posix()
                notes = [*submission.notes, f"{path} is one of several copies that were handed in together."]
                yield Arrival(
                    submission, name, path, copy.digest, None, notes, submission.doubts, is_spare=True
                )
            seen.add(found.text_digest)
