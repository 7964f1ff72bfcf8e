"""The attempts that await scoring, each as a job, and the saving of what the jobs give."""

import hashlib
import json
import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.grading.jobs import Job, failure
from grader.notebooks.assignment import Assignment
from grader.notebooks.seal import FOLDER
from grader.records import attempts, details, regrades
from grader.records.attempts import Attempt, Scored
from grader.records.folder import CourseFolder
from grader.sandbox.settings import Setup
from grader.scoring.companions import companions
from grader.scoring.digests import scoring_digest
from grader.scoring.results import Scoresheet


class Backlog:
    def __init__(
        self, folder: CourseFolder, notebooks: Sequence[Assignment], setup: Setup, is_remote: bool = False
    ) -> None:
        """With `is_remote`, the jobs carry whole files, since the workers cannot see the folder."""
        self._folder, self._setup = folder, setup
        notebooks = [notebook for notebook in notebooks if notebook.is_ordinary or not notebook.obstacle]
        # By notebook, a digest of all but the submission that decides a mark.
        self.scoring_digests = {notebook.name: scoring_digest(notebook, setup) for notebook in notebooks}
        with details.opened(folder) as db:
            kept = details.kept(db)
        with folder.reading() as db:
            assignments = dict.fromkeys(notebook.assignment_name for notebook in notebooks)
            handed_in = [own for name in assignments for own in attempts.read(db, name).values()]
        # By label: a group's members share one.
        self.waiting: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in (attempt for own in handed_in for attempt in own):
            if attempt.upload.file_name and attempt.key.notebook in self.scoring_digests:
                label = self.label(attempt)
                if not (attempt.scored and attempt.scored.details == label and label in kept):
                    self.waiting[label].append(attempt)
        wanted = {first.key.notebook for first, *_ in self.waiting.values()}
        self._is_remote = is_remote
        self._pickled: dict[str, bytes] = {}
        for notebook in notebooks:
            if notebook.name in wanted:
                self.prepare(notebook)

    def label(self, attempt: Attempt) -> str:
        """Changes with anything that could change the attempt's automatic marks."""
        upload = attempt.upload
        parts = [
            self.scoring_digests.get(attempt.key.notebook),
            attempt.digest,
            upload.beside_notebook,
            upload.team or attempt.key.student,
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]

    def fail_the_lost(self) -> list[str]:
        """Saves an error for each attempt whose file is gone, and returns the labels of the others."""
        present = []
        for label, (first, *_) in self.waiting.items():
            if (path := self._path(first)).is_file():
                present.append(label)
            else:
                note = f"Its file is lost from attempts/ ({path.name}). Grade its download again."
                self.save(label, failure(first.key.notebook, note))
        return present

    def job(self, label: str) -> Job:
        attempt = self.waiting[label][0]
        notebook, upload = self._path(attempt), attempt.upload
        files = companions(
            {path: notebook.with_name(kept) for path, kept in upload.beside_notebook.items()}, notebook
        )
        team = tuple(upload.team or [attempt.key.student])
        return self.job_for(
            attempt.key.notebook, notebook.read_bytes() if self._is_remote else notebook, files, team
        )

    def job_for(
        self, notebook: str, content: bytes | Path, files: dict[str, bytes], team: tuple[str, ...]
    ) -> Job:
        return Job(content, files, team, self._pickled[notebook], self._setup)

    def save(self, label: str, scoresheet: Scoresheet) -> None:
        own, result = self.waiting[label], scoresheet.result
        basis = self.scoring_digests[own[0].key.notebook]
        if result.score is None:
            # Where only the cards were lost, the marks that were given still hold.
            scored = Scored(result)
            own = [attempt for attempt in own if not attempt.scored or attempt.scored.basis != basis]
        else:
            with details.opened(self._folder, writes=True) as db:
                details.discard(db, {attempt.scored.details for attempt in own if attempt.scored})
                scored = details.save(db, label, basis, scoresheet)
        with self._folder.transaction() as db:
            for attempt in own:
                regrades.save(db, attempt, scored)

    def prepare(self, notebook: Assignment) -> None:
        """Before its first job, and before a pool forks."""
        if notebook.name in self._pickled:
            return
        import grader.scoring.notebook  # noqa: F401 - for the pool's processes to share
        from grader.scoring.answer_key import AnswerKey

        key = AnswerKey.from_seal(notebook)
        key.import_hooks()
        if key.snapshot:
            # This computer's processes share the file, or what has just been unpacked from it.
            archive = (
                key.snapshot.content()
                if self._is_remote
                else key.snapshot.file_in(self._folder.root / FOLDER)
            )
            key = replace(key, snapshot=replace(key.snapshot, archive=archive))
        self._pickled[notebook.name] = pickle.dumps(key)

    def _path(self, attempt: Attempt) -> Path:
        return self._folder.root / "attempts" / attempt.upload.files[attempt.upload.file_name]
