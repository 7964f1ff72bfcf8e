"""What a comparison takes and gives."""

from dataclasses import dataclass

from grader.similarity.fingerprints import Fingerprint, code_fingerprint, prose_fingerprint


@dataclass(frozen=True)
class ComparedPart:
    """An exercise or a written question."""

    name: str
    is_prose: bool
    # The reference or the model answer.
    official: str
    # What every student was handed: the stub, or the question.
    given: str = ""

    def fingerprint(self, text: str) -> Fingerprint:
        return prose_fingerprint(text) if self.is_prose else code_fingerprint(text)


@dataclass(frozen=True)
class ComparedAnswer:
    fingerprint: Fingerprint = frozenset()
    # Equal for wrong answers that go wrong alike. Empty for a right one.
    fault: str = ""


@dataclass(frozen=True)
class Match:
    students: list[str]
    # "classmate", "reference" or "model answer".
    source: str
    parts: list[str]
