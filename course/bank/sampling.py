"""Questions on colour in bytes, and on sampling."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import number, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="4.1",
    minutes=4,
    points=2,
    answer={
        "pixel": Blank("the new $(R, G, B)$", "whole", count=3),
        "change": Blank("the new grey level minus the old one", decimals=1),
    },
)
def brighten_a_colour(rng: RandomState) -> Posed:
    """Adding to a colour."""
    weights, amount, channel = np.array([0.2, 0.7, 0.1]), 10 * rng.randint(6, 13), rng.randint(2)
    pixel = 10 * rng.choice(np.arange(2, 13), 3, replace=False)
    pixel[channel] = 10 * rng.randint(21, 26)
    sums = pixel + amount
    new, clipped, short = sums % 256, sums.clip(max=255), sums % 255
    old_grey, new_grey = weights @ pixel, weights @ new
    return Posed(
        f"A pixel $(R, G, B) = {vector(pixel)}$ is stored as `uint8`. To brighten it, a NumPy program adds "
        f"{amount} to each channel, without changing the type. What is the new pixel? Take the grey level "
        r"to be $0.2\,R + 0.7\,G + 0.1\,B$. By how much does it change?",
        steps=[
            f"The sums are ${vector(sums)}$. A byte wraps round after 255, so {sums[channel]} becomes "
            f"${sums[channel]} - 256 = {new[channel]}$, and the pixel is ${vector(new)}$.",
            f"The grey level goes from {number(old_grey)} to {number(new_grey)}, "
            f"a change of ${number(new_grey - old_grey)}$ where {amount} was meant.",
        ],
        answer={"pixel": new, "change": new_grey - old_grey},
        slips=[
            Slip({"pixel": clipped}, "the sum stops at 255, as in a photo editor"),
            Slip({"pixel": sums}, "a byte could hold more than 255"),
            Slip({"pixel": short}, "255 is taken off, though a byte has 256 values"),
            Slip({"change": (new - pixel).mean()}, "the three channels get equal weights"),
        ],
        given={"pixel": pixel, "amount": amount},
    )


@short_question(
    section="4.2",
    minutes=4,
    points=3,
    answer={
        "seen": Blank("the cycles across the small picture", "whole"),
        "safe": Blank("the largest $k$", "whole"),
    },
)
def shrink_a_fence(rng: RandomState) -> Posed:
    """A fence in a thumbnail."""
    while True:
        width, step, seen = 600 * rng.randint(1, 5), rng.choice([10, 12, 15, 20, 30]), rng.randint(3, 10)
        samples = width // step
        cycles = 2 * samples - seen
        if width % (2 * cycles):
            break
    safe = width // (2 * cycles)
    return Posed(
        f"A picture is {width} pixels wide, and shows a fence: a wave with {cycles} cycles across. "
        f"You keep every {step}th column, with no filter. How many cycles does the small picture show? "
        "What is the largest whole $k$ for which keeping every $k$th column would not alias the fence?",
        steps=[
            f"There are ${width}/{step} = {samples}$ samples, and {cycles} divided by {samples} leaves "
            f"the remainder {samples - seen}.",
            f"That is over half of {samples}, so it shows as ${samples} - {samples - seen} = {seen}$ cycles.",
            rf"A cycle needs more than two samples, so $k < {width}/(2\cdot{cycles}) = "
            f"{width / (2 * cycles):.2f}$. The largest is {safe}.",
        ],
        answer={"seen": seen, "safe": safe},
        slips=[
            Slip({"seen": samples - seen}, "the remainder is kept, though it is over half of the samples"),
            Slip({"seen": cycles}, "the samples could hold any number of cycles"),
            Slip({"safe": width // cycles}, "one sample for each cycle is taken to be enough"),
            Slip({"safe": safe + 1}, "the limit is rounded up"),
        ],
        given={"width": width, "step": step, "cycles": cycles},
    )


@short_question(
    section="4.2",
    minutes=3,
    points=2,
    answer={
        "seen": Blank("the cycles of the slowest wave through the samples", "whole"),
        "cycles": Blank("the true number of cycles", "whole"),
    },
)
def wave_behind_the_samples(rng: RandomState) -> Posed:
    """The wave behind the samples."""
    count, seen, turns = 2 * rng.randint(11, 17), rng.randint(2, 5), rng.randint(2, 6)
    cycles, least, most = turns * count - seen, turns * count - count // 2, turns * count
    samples = np.cos(2 * np.pi * cycles * np.arange(count) / count)

    def picture(figure: Figure) -> None:
        axes = figure.subplots()
        axes.stem(samples, linefmt="k-", markerfmt="ko", basefmt="k-")
        axes.set(xlabel="sample n", xticks=range(0, count, 2), yticks=[-1, 0, 1])

    return Posed(
        rf"A wave $\cos(2\pi v n/{count})$, with a whole number $v$ of cycles, was "
        f"read at the {count} places "
        rf"$n = 0, \dots, {count - 1}$. How many cycles has the slowest wave that gives these samples? "
        f"The true $v$ is known to lie between {least} and {most}. What is it?",
        steps=[
            f"The samples go down and up again {seen} times, so they show {seen} cycles.",
            f"The same samples come from any multiple of {count}, plus or minus {seen}. Between {least} and "
            rf"{most} there is only ${turns}\cdot{count} - {seen} = {cycles}$.",
        ],
        answer={"seen": seen, "cycles": cycles},
        slips=[
            Slip({"seen": 2 * seen}, "crests and troughs are both counted"),
            Slip({"seen": seen + 1}, "the crests at both ends are counted, though they are one"),
            Slip({"cycles": least + seen}, "the alias is added to the lower limit"),
            Slip({"cycles": most + seen}, "the alias is only ever added to a multiple"),
        ],
        given={"samples": samples, "least": least, "most": most},
        picture=picture,
        alt=f"{count} samples that rise and fall like a slow wave.",
    )
