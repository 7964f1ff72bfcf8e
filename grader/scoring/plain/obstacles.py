"""Tells a test whose result may be the grader's doing from one that a kernel would have failed too."""

import builtins
import re
from collections.abc import Iterator, Sequence

from grader.answers.departures import NEWER_PYTHON, NEWER_SYNTAX
from grader.scoring.plain.matching import Slot
from grader.scoring.plain.ordering import definitions, names
from grader.scoring.plain.running import Ran, Run

# The student's own computer may have had the permission, the network, an account or the folder above.
REFUSED = re.compile(
    r"^(?:PermissionError|URLError|ConnectionError|gaierror)|not permitted|Permission denied"
    r"|cross-device|^FileNotFoundError.*\.\./|no running event loop|getpwuid"
)
PAST_A_LIMIT = re.compile(
    r"MemoryError|allocate memory|MB of memory|threads\.|new thread"
    r"|too much to disk|File too large|Too many open files"
)
LACKING = ("NameError", "FileNotFoundError", "ModuleNotFoundError")
# Not one that only installs or shows something.
SHELL_COMMAND = re.compile(
    r"(?m)^[ \t]*(?:!(?!=| *(?:pip|conda|apt|ls|pwd|cat|head|tail|echo)[^>\n]*$)|%(?:cp|mv|rm|mkdir) )"
)
# One whose result counts, with the name that takes it.
SHELL_RESULT = re.compile(
    r"(?m)^[ \t]*(?:(\w+) *= *(?:!|%sx)|%%(?:bash|sh|script|python\d?)\b)|\.getoutput\("
)
# Their refusal is silent, or is often caught.
PROCESSES = re.compile(r"\b(?:os\.system|subprocess|multiprocessing|ProcessPoolExecutor)\b")
NOT_ALLOWED = "tried something that is not allowed while grading"


def needs_the_shell(test: Slot, code: Sequence[Slot]) -> bool:
    """Such a test may pass just because its command was not run."""
    given = (slot.full_text for slot in code[: code.index(test)] if not slot.is_students)
    taken = {found[1] for text in given for found in SHELL_RESULT.finditer(text)}
    return bool(SHELL_RESULT.search(test.full_text) or taken & names(test.full_text)[1])


def meets_a_stub(test: Slot, run: Run) -> bool:
    """Some sources hold stubs in place of solutions, so that their tests fail anywhere."""
    stubs = [slot for slot, ran in run.items() if _said(ran).startswith("NotImplementedError")]
    lacks_a_name = _said(run.get(test, Ran())).startswith("NameError")
    return any(
        slot is test or lacks_a_name or names(slot.text)[0] & names(test.full_text)[1] for slot in stubs
    )


def obstacles(test: Slot, code: Sequence[Slot], run: Run, is_confined: bool) -> Iterator[tuple[str, str]]:
    """What a cell did, as the end of a sentence that students read, and what Python said of it."""
    above, failure = code[: code.index(test) + 1], _said(run[test])
    missing = re.match(r"NameError.*?'(\w+)'", failure)

    def used_below(slot: Slot) -> set[str]:
        used = set().union(*(names(each.full_text)[1] for each in above[above.index(slot) + 1 :]))
        return used - vars(builtins).keys()

    def matters(slot: Slot) -> bool:
        if not slot.is_students:  # the source's own run tells the rest
            return bool(missing and (missing[1] in slot.text or "import *" in slot.text))
        return failure.startswith(LACKING) or any(each & used_below(slot) for each in names(slot.text))

    def lost(slot: Slot) -> frozenset[str]:
        return names(slot.full_text)[0] - names(definitions(slot))[0]

    for slot in reversed(above):
        said = _said(run[slot])
        if (why := _why(said, slot, code)) and (slot is test or matters(slot)):
            yield why, said
        elif run[slot].stopped and not run[test].stopped and lost(slot) & used_below(slot):
            yield "was stopped, and lost what it had computed", said
        elif slot.is_students and (SHELL_COMMAND.search(slot.text) or SHELL_RESULT.search(slot.text)):
            yield "had a shell command, which was not run", said
        elif slot.is_students and is_confined and PROCESSES.search(slot.text):
            yield "may have started a process, which is not allowed while grading", said


def _said(ran: Ran) -> str:
    if ran.stopped:
        return ran.stopped.cause
    return f"{ran.error['ename']}: {ran.error['evalue']}" if ran.error else ""


def _why(said: str, slot: Slot, code: Sequence[Slot]) -> str:
    """It holds no word that the student's code does not, since `said` may quote a hidden test."""
    if said.startswith("AssertionError"):
        return ""
    if said.startswith("ModuleNotFoundError"):
        named = re.search(r"'(\w+)", said)
        is_known = named and any(re.search(rf"\b{named[1]}\b", each.text) for each in code)
        return f"imported {named[1] if named and is_known else 'a library'}, which the grader does not have"
    if said.startswith("SyntaxError") and NEWER_SYNTAX.search(slot.text):
        return f"had code that {NEWER_PYTHON}"
    if PAST_A_LIMIT.search(said):
        return "went past the grader's limit on memory, threads or files"
    return NOT_ALLOWED if REFUSED.search(said) else ""
