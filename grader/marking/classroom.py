"""The class as the server knows it. It is kept in memory, and catches up by reading the record's history."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from grader.marking.entry import EnteredMark
from grader.marking.ordering import similar_first
from grader.marking.questions import Question, questions
from grader.notebooks.assignment import Assignment
from grader.records import database, details, gradebook, groups, rubrics, source_tests
from grader.records.attempts import Attempt, Key
from grader.records.database import Database
from grader.records.details import Detail
from grader.records.folder import CourseFolder
from grader.records.marks import Mark
from grader.records.standing import Standing, standings
from grader.records.unmarked import awaits
from grader.views.titles import Titles, retitled, titles_in_sources

# The same words mean something else where they point at another picture.
POINTS_AT_PICTURE = re.compile(r"```|!\[|<img|\b(fig|plot|graph|above|below)", re.IGNORECASE)
NO_DETAIL = Detail("", {})


@dataclass(frozen=True)
class StudentAnswer:
    """One student's answer to one question."""

    student: str
    text: str
    # Equal for answers that are marked together.
    identity: str


class Classroom:
    def __init__(self, folder: CourseFolder, chapters: Sequence[Assignment], assignment: str | None) -> None:
        self.folder, self.assignment = folder, assignment
        self.standings: dict[Key, Standing] = {}
        self.questions: dict[tuple[str, str], Question] = {}
        self.titles: Titles = {}
        self._chapters = chapters
        self._answers: dict[Question, list[StudentAnswer]] = {}
        self._students: dict[str, str] = {}
        self._grading: object = None
        self._last_change = 0

    @contextmanager
    def session(self, thorough: bool = False) -> Iterator[Database]:
        """A transaction. Only a thorough one looks for formgrader's changes in the whole class."""
        with self.folder.transaction() as db:
            if thorough:
                gradebook.take_in(db, self.assignment)
            self.catch_up(db)
            changes = db.total_changes
            try:
                yield db
            except BaseException:
                if db.total_changes != changes:
                    self._grading = None  # what was read since is about to be rolled back
                raise

    def catch_up(self, db: Database) -> None:
        notebooks = db.execute("SELECT * FROM course_notebook").fetchall()
        grading = database.setting(db, "revision"), database.setting(db, "unfinished"), notebooks
        (last,) = db.execute("SELECT coalesce(max(id), 0) FROM course_history").fetchone()
        news = db.execute(
            "SELECT DISTINCT student FROM course_history WHERE id > ? AND what != 'rubric'",
            [self._last_change],
        )
        changed = [student for (student,) in news]
        if grading != self._grading or last < self._last_change or "" in changed:
            self._load(db)
        elif changed:
            self._store(standings(db, self.assignment, changed))
        self._grading, self._last_change = grading, last

    def follow_people(self, db: Database) -> None:
        """Call it after students were joined or parted: that can change any id, and which work counts."""
        groups.apply_group_marks(db, self.folder)
        gradebook.refresh(db)

    def reload(self, db: Database, question: Question, students: Collection[str]) -> list[Standing]:
        """Takes in what any other program has changed for these students, and returns how they stand."""
        gradebook.take_in(db, question.assignment, students)
        self._store(standings(db, question.assignment, students))
        return [self.standing(question, student) for student in students]

    def question(self, notebook: str, part: str) -> Question:
        if (notebook, part) not in self.questions:
            raise LookupError(f"{notebook} has no part called {part}.")
        return self.questions[notebook, part]

    def titled(self, text: str, notebook: str) -> str:
        """With a title in place of each cell id that nbgrader made up."""
        return retitled(text, self.titles.get(notebook, {}))

    def source_questions(self, db: Database) -> list[source_tests.FailedTest]:
        results = (standing.result for standing in self.standings.values())
        return source_tests.worth_asking(source_tests.read(db), results)

    def rubric(self, db: Database, question: Question) -> rubrics.Rubric:
        return rubrics.read(db).get((question.notebook, question.name), question.declared_rubric)

    def standing(self, question: Question, student: str) -> Standing:
        return self.standings[Key(question.notebook, student)]

    def graded(self, notebook: str) -> list[Standing]:
        found = self.standings.values()
        return [
            standing
            for standing in found
            if standing.key.notebook == notebook and standing.result.score is not None
        ]

    def in_alias_order(self) -> list[Standing]:
        """An order that tells nothing of who is who."""
        return [
            self.standings[key] for key in sorted(self.standings, key=lambda key: (alias(key.student), key))
        ]

    def student(self, alias: str) -> str:
        if alias not in self._students:
            raise LookupError("There is no such student.")
        return self._students[alias]

    def detail(self, standing: Standing, part: str) -> Detail:
        found = details.read_part(self.folder, filter(None, [standing.counted]), part)
        return next(iter(found.values()), NO_DETAIL)

    def answer_text(self, attempt: Attempt | None, part: str) -> str:
        return self._texts([attempt], part)[0]

    def answers(self, question: Question) -> list[StudentAnswer]:
        """The whole class's, with similar ones next to each other."""
        if question not in self._answers:
            self._answers[question] = list(self._read_answers(question))
        return self._answers[question]

    def identical_answers(self, question: Question, student: str) -> list[StudentAnswer]:
        """The student's answer, and those that are identical to it."""
        answers = self.answers(question)
        if not (own := next((answer for answer in answers if answer.student == student), None)):
            raise LookupError("This student has no graded answer to that question.")
        return [answer for answer in answers if answer.identity == own.identity]

    def piles(
        self, question: Question, among: Sequence[StudentAnswer] | None = None
    ) -> list[list[StudentAnswer]]:
        """Identical answers lie in one pile, unless they have been marked differently."""
        piles = defaultdict(list)
        for answer in among or self.answers(question):
            standing = self.standing(question, answer.student)
            mark = mark_of(standing, question.name)
            given = repr(EnteredMark.of(mark)) if mark.score is not None or mark.comment else None
            piles[answer.identity, given, awaits(standing, question.name)].append(answer)
        return list(piles.values())

    def _texts(self, attempts: Sequence[Attempt | None], part: str) -> list[str]:
        found = details.read_part(self.folder, filter(None, attempts), part, pictures=False)
        read = (found.get(attempt.id, NO_DETAIL) if attempt else NO_DETAIL for attempt in attempts)
        return [detail.answer.get("text") or "" for detail in read]

    def _read_answers(self, question: Question) -> Iterator[StudentAnswer]:
        graded = [standing for standing in self.graded(question.notebook) if standing.counted]
        graded.sort(key=lambda standing: alias(standing.key.student))
        texts = self._texts([standing.counted for standing in graded], question.name)
        by_words = defaultdict(list)
        for standing, text in zip(graded, texts, strict=True):
            by_words[text if "```" in text else " ".join(text.split())].append((standing, text))
        distinct = list(by_words)
        for at in similar_first(distinct, question.model_answer):
            same = by_words[distinct[at]]
            for standing, text in same:
                identity = self._identity(question, standing, distinct[at], len(same))
                yield StudentAnswer(standing.key.student, text, identity)

    def _identity(self, question: Question, standing: Standing, text: str, copies: int) -> str:
        if question.is_automatic or question.kind == "task" or not text:
            return f"student {standing.key.student}"
        shown: list[object] = [text]
        if copies > 1 and POINTS_AT_PICTURE.search(text):
            answer = self.detail(standing, question.name).answer
            shown += [answer.get("attachments"), answer.get("figures")]
        return hashlib.sha256(repr(shown).encode(errors="replace")).hexdigest()

    def _store(self, found: Sequence[Standing]) -> None:
        for new in found:
            old = self.standings.get(new.key)
            if (
                old is None
                or old.counted != new.counted
                or old.result.exercises.keys() != new.result.exercises.keys()
            ):
                self._answers.clear()
            self.standings[new.key] = new
            self._students[alias(new.key.student)] = new.key.student

    def _load(self, db: Database) -> None:
        self.standings.clear()
        self._students.clear()
        self._answers.clear()
        self._store(standings(db, self.assignment))
        self.titles = titles_in_sources(self.folder, self.standings.values())
        notebooks = {key.notebook for key in self.standings}
        released = [name for (name,) in db.execute("SELECT notebook FROM course_notebook ORDER BY rowid")]
        known = {assignment.name: assignment for assignment in self.folder.assignments(self._chapters)}
        self.questions = {
            (name, question.name): question
            for name in released
            if name in notebooks and name in known
            for question in questions(known[name], self._chapters)
        }


def alias(student: str) -> str:
    """Stands for the student in addresses and headings, so that a marker need not know who it is."""
    return hashlib.sha256(student.encode(errors="replace")).hexdigest()[:12]


def mark_of(standing: Standing, part: str) -> Mark:
    return standing.marks.get(part, Mark())
