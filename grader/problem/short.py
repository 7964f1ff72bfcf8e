"""A short question: a problem to be done by hand in minutes, for revision and for exams."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from grader.problem.declaration import Finding, Problem, Worked
from grader.problem.edition import Variant
from grader.problem.form import Field

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_INCHES, PICTURE_DPI = (6.6, 2.2), 110


@dataclass(frozen=True)
class Blank(Field):
    """A value that the student fills in. `about` is its label, as Markdown."""

    # A "number" is asked for to this many decimals, and may be out by one in the last.
    decimals: int = 2
    # What a "text" is chosen from.
    options: tuple[str, ...] = ()

    @property
    def tolerance(self) -> float:
        return 10.0**-self.decimals if self.kind == "number" else 0.0

    @property
    def label(self) -> str:
        if self.kind == "number":
            return f"{self.about}, to {self.decimals} decimal{'s' * (self.decimals != 1)}"
        return self.about

    def read(self, value: Any) -> Any:
        """Where per cent are asked for, "85%" is 85 and not 0.85."""
        if self.kind != "text" and re.search("per cent|%", self.about):
            value = [str(entry).strip().removesuffix("%") for entry in np.array(value, dtype=object).ravel()]
        return super().read(value)

    def agrees(self, given: Any, right: Any) -> bool:
        if self.kind == "text":
            return str(given).casefold() == str(right).casefold()
        distance = abs(np.ravel(given) - np.ravel(right).astype(float))
        return bool((distance <= self.tolerance + 1e-9).all())

    def entries(self, value: Any) -> list[str]:
        """The value's numbers, or its text, as the exam's key prints them."""
        if self.kind == "text":
            return [str(value)]
        decimals = self.decimals if self.kind == "number" else 0
        # By hand a half is rounded away from zero, where Python would go to the even digit.
        numbers = np.ravel(value).astype(float) * (1 + 1e-12)
        return [f"{round(number, decimals) + 0.0:.{decimals}f}" for number in numbers.tolist()]

    def spelled(self, value: Any) -> str:
        return ", ".join(self.entries(value)).replace("-", "-" if self.kind == "text" else "−")


class Slip(NamedTuple):
    """A usual wrong value. `cause` completes "That is what comes out if …"."""

    values: dict[str, Any]
    cause: str


@dataclass(frozen=True)
class Posed:
    """One variant of a question. All text is Markdown."""

    text: str
    # The working, with this variant's numbers. Each step earns one point.
    steps: Sequence[str]
    answer: dict[str, Any]
    slips: Sequence[Slip]
    # The numbers that the text or the picture states, from which a test works the answer out anew.
    given: dict[str, Any] = field(default_factory=dict)
    picture: Callable[["Figure"], None] | None = None
    alt: str = ""


@dataclass(frozen=True, eq=False)
class ShortQuestion(Problem):
    pose: Callable[[np.random.RandomState], Posed]
    blanks: dict[str, Blank]
    title: str
    chapter: int
    section: int
    minutes: int

    @property
    def name(self) -> str:
        return self.pose.__name__

    def draw(self, rng: np.random.RandomState, _: None) -> dict[str, Any]:
        posed = self.pose(rng)
        if len(posed.steps) != self.points or posed.answer.keys() != self.blanks.keys():
            raise ValueError(f"{self.name} needs a step for each of its points, and a value for each blank.")
        return {"posed": posed}

    def usual_slips(self, posed: Posed) -> list[Slip]:
        """The variant's slips, without those that happen to give the right answer for these numbers."""
        return [slip for slip in posed.slips if not _fits(self.blanks, posed.answer, slip.values)]


def short_question(
    *, section: str, minutes: int, points: int, answer: Mapping[str, Blank]
) -> Callable[[Callable[[np.random.RandomState], Posed]], ShortQuestion]:
    """Declare the decorated function, which draws numbers and works the question, as a short question.

    The first line of its docstring is the question's title, which must not hint at the answer.
    section: the chapter and the section that teach it, as "1.2".
    minutes: what it takes a prepared student by hand.
    points: the number of steps in its working.
    answer: the blanks that the student fills in.
    """

    def declare(pose: Callable[[np.random.RandomState], Posed]) -> ShortQuestion:
        place = re.fullmatch(r"(\d+)\.(\d+)", section)
        has_options = all(bool(blank.options) == (blank.kind == "text") for blank in answer.values())
        if not (place and pose.__doc__ and minutes > 0 and points > 0 and answer and has_options):
            raise ValueError(
                f'{pose.__name__} needs a docstring, a section such as "1.2", minutes, points and blanks. '
                'A blank has options if, and only if, it is "text".'
            )
        blanks, path = dict(answer), f"{pose.__module__}:{pose.__name__}"
        return ShortQuestion(
            solve=_worked,
            judge=lambda variant, _, **values: _judge(blanks, variant.posed, values),
            make_stock=None,
            points=points,
            holder="question",
            fields=dict(blanks),
            hints=(),
            hooks={"draw": f"{path}.draw", "problem": path},
            pose=pose,
            blanks=blanks,
            title=pose.__doc__.strip().splitlines()[0].removesuffix("."),
            chapter=int(place[1]),
            section=int(place[2]),
            minutes=minutes,
        )

    return declare


def picture_png(posed: Posed) -> bytes | None:
    if not posed.picture:
        return None
    from matplotlib.figure import Figure  # slow to import, and most questions have no picture

    figure = Figure(figsize=PICTURE_INCHES, dpi=PICTURE_DPI, layout="constrained")
    posed.picture(figure)
    figure.savefig(png := io.BytesIO(), format="png", dpi=2 * PICTURE_DPI)
    return png.getvalue()


def _worked(variant: Variant) -> Worked:
    steps = (f"**Step {number}.** {step}" for number, step in enumerate(variant.posed.steps, 1))
    return Worked(variant.posed.answer, "\n\n".join(steps))


def _judge(blanks: Mapping[str, Blank], posed: Posed, values: Mapping[str, Any]) -> Finding:
    wrong = [name for name, blank in blanks.items() if not blank.agrees(values[name], posed.answer[name])]
    if not wrong:
        return Finding(1, "Right.")
    causes = [
        f"That is what comes out if {slip.cause}."
        for slip in posed.slips
        if slip.values.keys() & set(wrong) and _fits(blanks, values, slip.values)
    ]
    named = "; ".join(blanks[name].about for name in wrong)
    return Finding(1 - len(wrong) / len(blanks), " ".join([f"Not right: {named}.", *causes]))


def _fits(blanks: Mapping[str, Blank], values: Mapping[str, Any], some: Mapping[str, Any]) -> bool:
    return all(blanks[name].agrees(values[name], value) for name, value in some.items())
