"""The problem of counting stripes from two aliased thumbnails."""

from collections import Counter
from typing import Any

import numpy as np

from course.image_analysis import figures, own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

WIDTHS = (64, 63)
POSSIBLE = range(100, 1001)
EASY_TO_SEE = range(3, 30)


def _aliases(stripes: int) -> tuple[int, ...]:
    return tuple(min(stripes % width, -stripes % width) for width in WIDTHS)


def aliased_waves(rng: np.random.Generator) -> tuple[Any, Any]:
    """Only counts that the two thumbnails settle."""
    sharing = Counter(map(_aliases, POSSIBLE))
    settled = [v for v in POSSIBLE if sharing[_aliases(v)] == 1 and set(_aliases(v)) <= set(EASY_TO_SEE)]
    key = rng.permutation(settled)
    orders = [rng.permutation(EASY_TO_SEE).tolist() for _ in WIDTHS]
    banks = []
    for order, width in zip(orders, WIDTHS, strict=True):
        angles = 2 * np.pi * np.outer(order, np.arange(width)) / width
        banks.append(np.round(127 * np.stack([np.cos(angles), np.sin(angles)], axis=-1)).astype(np.int8))
    pairs = [[order.index(seen) for order, seen in zip(orders, _aliases(v), strict=True)] for v in key]
    return [*banks, np.array(pairs, dtype=np.uint8)], key


def judge(cloth: Variant, key: Any, seen: np.ndarray, stripes: float) -> Finding:
    truth = int(key[cloth._pick])
    aliases = np.array(_aliases(truth))
    if not (seen == aliases).all():
        if (seen[::-1] == aliases).all():
            slip = "`seen` has the two thumbnails in the wrong order."
        elif ((seen == aliases) | (seen == WIDTHS - aliases)).all():
            slip = "`seen` names a peak above half the width, which is a negative frequency. Take its twin."
        else:
            slip = "`seen` is not right. Take the DFT of a row less its mean, and find the highest peak."
        return Finding(0.75 * (stripes == truth), slip)
    if stripes == truth:
        return Finding(1, "That is the cloth. Two false patterns have given away the true one.")
    if not POSSIBLE[0] <= stripes <= POSSIBLE[-1]:
        return Finding(0.25, "`seen` is right. The cloth has from 100 to 1,000 stripes.")
    first, second = _aliases(int(stripes))
    return Finding(
        0.25, f"`seen` is right. But {stripes:.0f} stripes would show as {first} and {second} cycles."
    )


@problem(
    points=3,
    holder="cloth",
    answer={
        "seen": Field("the cycles across cloth.first and across cloth.second", "whole", 2),
        "stripes": Field("the cycles across the full photograph", "whole"),
    },
    stock=aliased_waves,
    draw=own_data.two_thumbnails,
    present=own_data.show_thumbnails,
    judge=judge,
    hints=[
        "Average a thumbnail's rows, subtract the mean, and take `abs(np.fft.rfft(...))`. "
        "The index of the peak is its number of cycles.",
        "With $N$ samples, $v$ cycles look like `min(v % N, N - v % N)`. Here $N$ is 64, and then 63.",
        "Try every $v$ from 100 to 1,000 in a loop, and keep the one that explains both thumbnails.",
    ],
)
def count_the_stripes(cloth: Variant) -> Worked:
    spectra = [abs(np.fft.rfft((image - image.mean()).mean(axis=0))) for image in (cloth.first, cloth.second)]
    seen = tuple(int(spectrum.argmax()) for spectrum in spectra)
    suspects = [[v for v in POSSIBLE if _aliases(v)[which] == seen[which]] for which in (0, 1)]
    (stripes,) = set(suspects[0]) & set(suspects[1])
    first, second = (", ".join(map(str, counts[:4])) for counts in suspects)
    steps = f"""
The DFT of the mean row peaks at {seen[0]} cycles in the first thumbnail, and at {seen[1]} in the second.

With 64 samples, any multiple of 64 plus or minus {seen[0]} looks like {seen[0]}. That leaves {len(suspects[0])} suspects: {first}, …
With 63 samples, the suspects are the multiples of 63 plus or minus {seen[1]}: {second}, …

```python
[v for v in range(100, 1001) if min(v % 64, -v % 64) == {seen[0]} and min(v % 63, -v % 63) == {seen[1]}]
```

Only **{stripes}** is on both lists. One thumbnail could never have told us, and the two could only because the cloth
is a single wave in a known range.
"""

    def picture() -> None:
        (axes,) = figures.panels(1, height=1.9)
        axes.eventplot(suspects, lineoffsets=[1, 0], linelengths=0.8)
        axes.axvline(stripes, color="black", linestyle=":")
        axes.set(xlabel="stripes in the photograph", yticks=[1, 0], yticklabels=["first", "second"])
        show("Two rows of marks for the counts that each thumbnail allows. They agree in one place.")

    return Worked({"seen": list(seen), "stripes": stripes}, steps, picture)
