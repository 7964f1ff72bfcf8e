"""Grades each source notebook as if it were handed in, to learn which tests cannot be passed here."""

import json
from collections.abc import Sequence

from grader.grading.backlog import Backlog
from grader.grading.jobs import Job
from grader.notebooks.assignment import Assignment
from grader.records import source_tests
from grader.records.folder import CourseFolder
from grader.scoring.results import Scoresheet


class SourceCheck:
    def __init__(self, folder: CourseFolder, notebooks: Sequence[Assignment], backlog: Backlog) -> None:
        self._folder, self._backlog = folder, backlog
        with folder.reading() as db:
            # By the notebook's name, which no attempt's label can be.
            self.waiting = {
                notebook.name: notebook
                for notebook in notebooks
                if notebook.tests
                and not notebook.obstacle
                and not source_tests.is_checked(db, notebook.name, backlog.scoring_digests[notebook.name])
            }
        for notebook in self.waiting.values():
            backlog.prepare(notebook)

    def job(self, name: str) -> Job:
        notebook = self.waiting[name]
        files = {file: path.read_bytes() for file, path in notebook.worked_files.items()}
        return self._backlog.job_for(name, json.dumps(notebook.source).encode(), files, ())

    def save(self, name: str, scoresheet: Scoresheet) -> None:
        if scoresheet.result.score is None:
            return  # the grader failed, and the next run tries again
        errors = {}
        for test, points in self.waiting[name].tests.items():
            part = scoresheet.result.exercises[test]
            # A source may hold stubs in place of solutions, and then proves nothing.
            if (part.score or 0) < points and part.status != "not_started":
                errors[test] = scoresheet.errors.get(test) or part.message
        with self._folder.transaction() as db:
            source_tests.save(db, name, self._backlog.scoring_digests[name], errors)
