"""Made-up written answers: right, half right and wrong, in the forms that students use."""

import base64
import io
import math
import random
import tomllib
from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw

from grader.notebooks.rubric import split_rubric
from grader.settings import Course

# By question, a row of sentences for each thing that an answer may say. A row's first few are right.
Phrases = Mapping[str, Sequence[Sequence[str]]]
RIGHT_IN_A_ROW = 3
FILE_NAME = "synthetic_answers.toml"
LABEL = "*(Synthetic answer.)*"
GIVING_UP = ("I do not know.", "I ran out of time.")
VAGUE = ("It depends on the data.", "That follows from the formula.", "I am not sure about the next part.")


def course_phrases(course: Course) -> Phrases:
    path = course.solutions_folder / FILE_NAME
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def rubric_phrases(model_answer: str) -> list[list[str]]:
    """For a question that has no phrases of its own."""
    said = [item.text for item in split_rubric(model_answer)[1]] or ["This is what the figure shows."]
    return [[*[text] * RIGHT_IN_A_ROW, *VAGUE] for text in said]


def written_answer(rows: Sequence[Sequence[str]], weakness: float, rng: random.Random) -> dict[str, object]:
    """The fields of its Markdown cell."""
    sentences = [
        rng.choice(row[RIGHT_IN_A_ROW:] if rng.random() < weakness else row[:RIGHT_IN_A_ROW])
        for row in rows
        if rng.random() > weakness / 2
    ]
    if not sentences or rng.random() < weakness / 3:
        return {"source": f"{rng.choice(GIVING_UP)} {LABEL}"}
    form = rng.random()
    text = "\n".join(f"- {sentence}" for sentence in sentences) if form < 0.2 else " ".join(sentences)
    if form < 0.9:
        return {"source": f"{text}\n\n{LABEL}"}
    return {
        "source": f"{text}\n\n![My sketch](attachment:sketch.png)\n\n{LABEL}",
        "attachments": {"sketch.png": {"image/png": sketch(rng)}},
    }


def sketch(rng: random.Random) -> str:
    picture, png = Image.new("RGB", (320, 140), "white"), io.BytesIO()
    pen, period = ImageDraw.Draw(picture), rng.uniform(8, 30)
    pen.line([(20, 10), (20, 125), (310, 125)], "grey")
    pen.line([(20 + x, 120 - 95 * abs(math.sin(x / period) * period / x)) for x in range(1, 290)], "navy", 2)
    pen.text((210, 10), "synthetic sketch", "grey")
    picture.save(png, "png")
    return base64.b64encode(png.getvalue()).decode()
