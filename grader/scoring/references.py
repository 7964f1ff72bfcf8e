"""The reference solutions, in a worker of their own, for an answer that builds on a wrong earlier one."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from grader.checks import values
from grader.checks.suite import Outcome, Spec
from grader.sandbox.kernel import Cases, Kernel, KernelOptions
from grader.sandbox.processes import Sandbox

DISPATCH = "def dispatch(name, arguments, options):\n    return globals()[name](*arguments, **options)"
DISPATCH_SPEC = Spec("dispatch", ("name", "arguments", "options"), (), (), None, 0.0, False, {})
MAX_KNOWN, MAX_KNOWN_BYTES = 2000, 2**14


class References:
    def __init__(self, sandbox: Sandbox, sources: Iterable[str]) -> None:
        self._sandbox, self._code = sandbox, "\n".join(["import numpy as np", *sources, DISPATCH])
        self._known = _known_outcomes(self._code)
        self._kernel: Kernel | None = None

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()

    def ask(self, name: str, arguments: Any, options: Any) -> Outcome:
        cases = Cases.of([(name, values.plain(arguments), values.plain(options))])
        if outcome := self._known.get(cases.encoded):
            return outcome
        if not (self._kernel and self._kernel.is_alive):
            self._kernel = Kernel(self._sandbox, KernelOptions())
            self._kernel.run_cell(self._code)
        (outcome,) = self._kernel.call(DISPATCH_SPEC, cases).outcomes
        size = len(cases.encoded) + len(values.dumps(outcome.value))
        if not outcome.failure and size <= MAX_KNOWN_BYTES and len(self._known) < MAX_KNOWN:
            self._known[cases.encoded] = outcome
        return outcome


@lru_cache(maxsize=4)
def _known_outcomes(references: str) -> dict[bytes, Outcome]:
    """A cache of outcomes by the encoded call. Most of a class asks the references the same things."""
    return {}
