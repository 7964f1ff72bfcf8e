"""The pages. Each shows the record as it stands."""

import base64
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from grader.answers.reading import Cell, load_notebook
from grader.marking.addresses import link
from grader.marking.anonymity import file_labels
from grader.marking.classroom import alias, mark_of
from grader.marking.handler import Handler
from grader.marking.questions import Question
from grader.notebooks.mathematics import math_css
from grader.notebooks.naming import split_name
from grader.records import details, groups, history, markers, rubrics, students
from grader.records.attempts import Attempt, Key
from grader.records.database import Database
from grader.records.figures import Figures
from grader.records.standing import Standing
from grader.records.unmarked import marked_so_far
from grader.scoring.results import Result
from grader.views import rendering
from grader.views.analysis import mean_share
from grader.views.feedback import student_page
from grader.views.report import class_page, sort_name

# So that a page stays quick in a large class.
PAGE_LENGTH = 40


class Page(Handler):
    template = ""

    def get(self) -> None:
        with self.classroom.session(thorough=True) as db:
            unknown = len(students.questions(db))
            doubts = unknown + sum(len(standing.doubts) for standing in self.classroom.standings.values())
            doubts += len(self.classroom.source_questions(db))
            shared = {"tab": self.template, "open_doubts": doubts, "questions_on_people": unknown}
            page = self.html(f"{self.template}.html", **shared, **self.values(db))
        self.finish(page.encode(errors="replace"))

    def values(self, db: Database) -> dict[str, Any]:
        return {}

    def asked_question(self) -> Question:
        return self.classroom.question(self.get_argument("notebook"), self.get_argument("part"))

    def asked_standing(self) -> Standing:
        student = self.classroom.student(self.get_argument("student"))
        return self.classroom.standings[Key(self.get_argument("notebook"), student)]

    def paged(self, entries: list[Any]) -> dict[str, Any]:
        start = int(self.get_argument("from", "0"))
        end = start + PAGE_LENGTH
        query = {name: self.get_argument(name) for name in self.request.query_arguments}
        more = f"?{urlencode(query | {'from': end})}" if entries[end:] else ""
        return {"entries": entries[start:end], "count": len(entries), "more": more}

    def cells(self, attempt: Attempt, file_name: str) -> list[Cell]:
        path = self.classroom.folder.root / "attempts" / attempt.upload.files[file_name]
        return load_notebook(path).cells

    def by_notebook(self) -> Iterator[tuple[str, list[Question], list[Standing]]]:
        """The latest assignment first."""
        questions = defaultdict(list)
        for question in self.classroom.questions.values():
            questions[question.notebook].append(question)
        assignments = [split_name(notebook)[0] for notebook in questions]
        for notebook in sorted(questions, key=lambda name: -assignments.index(split_name(name)[0])):
            yield notebook, questions[notebook], self.classroom.graded(notebook)


class OverviewPage(Page):
    template = "overview"

    def values(self, db: Database) -> dict[str, Any]:
        notebooks = {}
        for notebook, questions, graded in self.by_notebook():
            results = list(map(marked_so_far, graded))
            rows = [self._row(question, results) for question in questions]
            notebooks[notebook] = [row for row in rows if row["left"] or not row["question"].is_automatic]
        waiting = [row for rows in notebooks.values() for row in rows if row["left"]]
        return {
            "notebooks": notebooks,
            "first": waiting and waiting[0],
            "left": sum(row["left"] for row in waiting),
            "pending": sum(standing.is_pending for standing in self.classroom.standings.values()),
        }

    def _row(self, question: Question, results: list[Result]) -> dict[str, Any]:
        parts = [result.exercises[question.name] for result in results if question.name in result.exercises]
        mean = mean_share(parts)
        return {
            "question": question,
            "total": len(parts),
            "left": sum(part.score is None for part in parts),
            "mean": None if mean is None else mean * question.points,
            "markers": sorted(set(self.work_queue.held_by_others(self.marker.name, question).values())),
        }


class MarkPage(Page):
    template = "mark"

    def values(self, db: Database) -> dict[str, Any]:
        question = self.asked_question()
        self.classroom.answers(question)  # sorts them now, so that the first sheet comes quickly
        return {"question": question}


class AnswersPage(Page):
    """One question's answers in a list, for checking that like has been marked alike."""

    template = "answers"

    def values(self, db: Database) -> dict[str, Any]:
        question, item = self.asked_question(), self.get_argument("item", "")
        rows = []
        for pile in self.classroom.piles(question):
            standing = self.classroom.standing(question, pile[0].student)
            chosen = rubrics.chosen_items(mark_of(standing, question.name)) or []
            if not item or item in chosen:
                rows.append(
                    {"standing": standing, "text": pile[0].text, "count": len(pile), "chosen": chosen}
                )
        rubric = self.classroom.rubric(db, question)
        return {"question": question, "rubric": rubric, "item": item} | self.paged(rows)


class WrongCodePage(Page):
    template = "code"

    def values(self, db: Database) -> dict[str, Any]:
        if not self.get_argument("part", ""):
            rows = {name: self._rows(questions, graded) for name, questions, graded in self.by_notebook()}
            return {"question": None, "notebooks": rows}
        question = self.asked_question()
        found = groups.members(self.classroom.folder, self.classroom.graded(question.notebook), question.name)
        given = groups.read(db, question.notebook, question.name)
        # A mark whose group is empty now would still reach late work, so it must stay in sight.
        page = self.paged([*found.items(), *((name, []) for name in given if name not in found)])
        page["entries"] = [
            {
                "name": name,
                "members": members,
                "mark": given.get(name),
                "results": [groups.automatic(member, question.name) for member in members],
                "example": self.classroom.detail(members[0], question.name) if members else None,
            }
            for name, members in page["entries"]
        ]
        return {"question": question} | page

    def _rows(self, questions: list[Question], graded: list[Standing]) -> list[dict[str, Any]]:
        rows = []
        for question in (question for question in questions if question.is_automatic):
            results = [(standing, groups.automatic(standing, question.name)) for standing in graded]
            wrong = [
                (standing, result) for standing, result in results if result and groups.is_wrong_code(result)
            ]
            named = Counter(result.mistake for _, result in wrong if result.mistake).most_common(1)
            marked = sum(mark_of(standing, question.name).score is not None for standing, _ in wrong)
            rows.append({"question": question, "wrong": len(wrong), "marked": marked, "commonest": named})
        return sorted((row for row in rows if row["wrong"]), key=lambda row: -row["wrong"])


class StudentsPage(Page):
    template = "students"

    def values(self, db: Database) -> dict[str, Any]:
        by_student = defaultdict(list)
        for standing in sorted(
            self.classroom.standings.values(),
            key=lambda standing: sort_name(standing.name or standing.key.student),
        ):
            by_student[standing.key.student].append(standing)
        return {"students": by_student}


class StudentPage(Page):
    template = "student"

    def values(self, db: Database) -> dict[str, Any]:
        student = self.classroom.student(self.get_argument("student"))
        found = [standing for key, standing in self.classroom.standings.items() if key.student == student]
        # Whoever comes from the list of students has the name already.
        is_named = self.shows_names or bool(self.get_argument("named", ""))
        return {
            "is_named": is_named,
            "found": [(standing, history.read(db, standing.key)) for standing in found],
        }


class PeoplePage(Page):
    """Who is who. It cannot be told without names, and only the instructor decides it."""

    template = "people"

    def values(self, db: Database) -> dict[str, Any]:
        self.instructor_only()
        handed_in = defaultdict(list)
        for key, standing in self.classroom.standings.items():
            if standing.attempts:
                handed_in[key.student].append(key.notebook)
        return {"questions": students.questions(db), "people": students.people(db), "handed_in": handed_in}


class NotebookPage(Page):
    """All that was handed in, for a task that has no cell of its own or an answer in the wrong place."""

    template = "notebook"

    def values(self, db: Database) -> dict[str, Any]:
        standing = self.asked_standing()
        wanted = int(self.get_argument("attempt", "0"))
        attempt = next((attempt for attempt in standing.attempts if attempt.id == wanted), standing.counted)
        paths = {label: path for path, label in file_labels(standing).items()}
        name = paths.get(self.get_argument("file", ""), attempt.upload.file_name if attempt else "")
        if not attempt or name not in attempt.upload.files:
            raise LookupError("That attempt holds no such notebook.")
        return {"standing": standing, "cells": self.cells(attempt, name), "file_name": name}


class TeamPage(Page):
    template = "team"

    def values(self, db: Database) -> dict[str, Any]:
        self.instructor_only()
        marks = (mark for standing in self.classroom.standings.values() for mark in standing.marks.values())
        counts = Counter(mark.who for mark in marks if mark.score is not None)
        return {"team": markers.read(db), "address": self.settings["address"], "counts": counts}


class FeedbackPage(Page):
    def get(self) -> None:
        with self.classroom.session(thorough=True) as db:
            standing = self.asked_standing()
            counted = standing.counted
            scoresheet = details.read_scoresheet(self.classroom.folder, counted) if counted else None
            self.finish(student_page(standing, scoresheet, rubrics.read(db)).encode(errors="replace"))


class ReportPage(Page):
    def get(self) -> None:
        with self.classroom.session(thorough=True) as db:
            found = list(self.classroom.standings.values())
            links = {
                (key.student, key.notebook): link("student", student=alias(key.student), named=1)
                for key in self.classroom.standings
            }
            self.finish(
                class_page(found, rubrics.read(db), links, self.classroom.titles, home="./").encode(
                    errors="replace"
                )
            )


class FigurePage(Page):
    def get(self) -> None:
        standing = self.asked_standing()
        names = self.classroom.detail(standing, self.get_argument("part")).answer.get("figures", [])
        name = names[int(self.get_argument("at"))]
        assert standing.counted  # or it would have no figures
        # Browsers tell PNG from JPEG and WebP by the content.
        self.set_header("Content-Type", "image/png")
        self.finish(base64.b64decode(Figures(self.classroom.folder, standing.counted).named(name)))


class Style(Handler):
    """What the marking pages share with the report and the feedback."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/css; charset=utf-8")
        self.finish(math_css() + rendering.templates.get_template("page.css").render())
