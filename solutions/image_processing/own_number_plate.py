"""The problem of the shaken number plate."""

import re
from typing import Any

import numpy as np

from course.image_processing import figures, own_data
from course.image_processing.own_data import DOT, MARGIN, PITCH, PLATE_LENGTH
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

# No two of these are easily taken for each other.
ALPHABET = "ACEFHJKLNPRTUXY23479"
_FONT = """
.###. .###. ##### ##### #...# ..### #...# #.... #...# ####. ####. ##### #...# #...# #...# .###. ####. ...#. ##### .###.
#...# #...# #.... #.... #...# ...#. #..#. #.... ##..# #...# #...# ..#.. #...# #...# #...# #...# ....# ..##. ....# #...#
#...# #.... #.... #.... #...# ...#. #.#.. #.... ##..# #...# #...# ..#.. #...# .#.#. .#.#. ....# ....# .#.#. ...#. #...#
##### #.... ####. ####. ##### ...#. ##... #.... #.#.# ####. ####. ..#.. #...# ..#.. ..#.. ...#. .###. #..#. ..#.. .####
#...# #.... #.... #.... #...# ...#. #.#.. #.... #..## #.... #.#.. ..#.. #...# .#.#. ..#.. ..#.. ....# ##### .#... ....#
#...# #...# #.... #.... #...# #..#. #..#. #.... #..## #.... #..#. ..#.. #...# #...# ..#.. .#... ....# ...#. .#... ....#
#...# .###. ##### #.... #...# .##.. #...# ##### #...# #.... #...# ..#.. .###. #...# ..#.. ##### ####. ...#. .#... .###.
"""
GLYPHS = (
    np.array([[list(row) for row in line.split()] for line in _FONT.split("\n")[1:-1]]).swapaxes(0, 1) == "#"
)
# A shake of about one or two characters would erase the very waves that the text is made of.
LENGTHS = range(22, 36)
SHAKES = 8
K = 1e-3


def shaken_pieces(rng: np.random.Generator) -> tuple[Any, Any]:
    """For each of a few secret lengths, the blank plate and the characters in a secret order."""

    def shaken(rows: np.ndarray, length: int) -> np.ndarray:
        taps = (np.arange(max(LENGTHS)) < length) / length
        return np.round(255 * np.apply_along_axis(np.convolve, -1, rows, taps) + 1e-6).astype(np.uint8)

    stock, key = [], []
    for length in rng.choice(LENGTHS, SHAKES, replace=False):
        order = rng.permutation(len(ALPHABET))
        blank = np.ones(2 * MARGIN + (PLATE_LENGTH - 1) * PITCH + 5 * DOT)
        stock.append((shaken(blank, length), shaken(np.repeat(GLYPHS[order], DOT, axis=2), length)))
        key.append((int(length), "".join(ALPHABET[index] for index in order)))
    return stock, key


def judge(car: Variant, key: Any, length: float, plate: str) -> Finding:
    true_length, characters = key[car._shake]
    truth = "".join(characters[pick] for pick in car._picks)
    plate = re.sub(r"[\W_]", "", plate).upper()
    misread = sum(map(str.__ne__, plate, truth)) if len(plate) == PLATE_LENGTH else PLATE_LENGTH
    error = abs(length - true_length)
    if error <= 1 and not misread:
        shake = "the length is only one pixel off" if error else "that is the shake"
        return Finding(1, f"That is the plate, and {shake}.")
    if not misread:
        return Finding(0.75, "The plate is right, but not the length. It is the number of taps.")
    if not error <= 1:
        cause = "too short" if length < true_length else "too long"
        return Finding(0.5 * (misread == 1), f"That shake is {cause}, so the restoration is full of echoes.")
    if len(plate) != PLATE_LENGTH:
        return Finding(0, f"The length is good, but a plate has {PLATE_LENGTH} characters.")
    cure = "Try one pixel more and one less." if error else "The length is right: try another K."
    if strangers := sorted(set(plate) - set(ALPHABET)):
        cure = f"No plate has {' or '.join(strangers)}: choose from `{ALPHABET}`."
    return Finding(0.5 * (misread == 1), f"You have {PLATE_LENGTH - misread} of the characters right. {cure}")


def _restored(photo: np.ndarray, length: int) -> np.ndarray:
    """The shake is sideways, so each row can be filtered alone."""
    H = np.fft.rfft(np.ones(length) / length, photo.shape[1])
    return np.fft.irfft(np.fft.rfft(photo) * H.conj() / (abs(H) ** 2 + K))


def _read(sharp: np.ndarray, top: int, left: int) -> str:
    """Reads the plate as a student would, by the character that each place resembles most."""
    row, plate = top + 2 * DOT, ""
    for column in left + MARGIN + PITCH * np.arange(PLATE_LENGTH):
        dots = sharp[row : row + 7 * DOT, column : column + 5 * DOT].reshape(7, DOT, 5, DOT).mean(axis=(1, 3))
        plate += ALPHABET[np.argmin(((dots < 0.5) != GLYPHS).sum(axis=(1, 2)))]
    return plate


@problem(
    points=4,
    holder="car",
    answer={
        "length": Field("of the shake, in pixels", "whole"),
        "plate": Field('its six characters, as "ACE234"', "text"),
    },
    stock=shaken_pieces,
    draw=own_data.shaken_plate,
    present=own_data.show_plate,
    judge=judge,
    hints=[
        "The plate's own edge was a sharp step. Plot a row that crosses the plate above its characters: "
        "how many pixels does the step take now?",
        "Restore with each length near that estimate, and look at the results side by side. "
        "A wrong length leaves echoes all along the rows.",
        "`yours.wiener_filter(car.photo, yours.motion_psf(car.photo.shape, length, 1), 1e-3)` restores it. "
        "The dark car joins up at the seam, so no mirror is needed.",
    ],
)
def number_plate(car: Variant) -> Worked:
    edge = car.photo[car._corner[0] : car._corner[0] + 2 * DOT].mean(axis=0)
    climbed = (edge - edge[:20].mean()) / (edge[110:140].mean() - edge[:20].mean())
    (ramp,) = np.nonzero(abs(climbed[:110] - 0.5) < 0.45)
    length = round(1 / np.polyfit(ramp, climbed[ramp], 1)[0])
    plate = _read(_restored(car.photo, length), *car._corner)
    steps = f"""
**The shake.** Above the characters, the plate's left edge was a step from dark to light. A shake of $L$
pixels draws a step out into a ramp $L$ pixels long. This ramp runs from about column {car._corner[1]} to
column {car._corner[1] + length}, so $L$ is near {length}.

**The test.** A wrong length leaves echoes, even where the car is plain. Try the neighbours, and keep the
length with the calmest background.

```python
for length in range({length - 2}, {length + 3}):
    h = yours.motion_psf(car.photo.shape, length, 1)
    figures.picture(figures.panels(1, height=2.4)[0], yours.wiener_filter(car.photo, h, {K}), length)
```

**The constant.** A much smaller $K$ than {K} buries the plate in grain, and a much larger one leaves it smeared.
With $L = {length}$ the plate reads **{plate}**.
"""

    def picture() -> None:
        profile, *others = figures.panels(2, 2, height=3.6)
        profile.plot(edge)
        profile.axvspan(car._corner[1] - 1, car._corner[1] + length - 1, color="0.88")
        profile.set(title="The rows above the characters", xlabel="column", ylabel="level")
        for axes, guess in zip(others, (length, length - 3, length + 3), strict=True):
            figures.picture(axes, _restored(car.photo, guess), f"Restored with L = {guess}")
        show(f"A ramp {length} pixels long, the legible plate {plate}, and two restorations with echoes.")

    return Worked({"length": length, "plate": plate}, steps, picture)
