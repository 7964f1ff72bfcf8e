"""Questions on minimax."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABC, number, table, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="3.7",
    minutes=4,
    points=3,
    answer={
        "rule": Blank("the minimax rule", "text", options=ABC),
        "worst": Blank("its worst mean loss"),
    },
)
def safest_of_three_rules(rng: RandomState) -> Posed:
    """Three rules and an unknown prior."""
    healthy, ill = 200, 20
    while True:
        miss, order = rng.randint(2, 5), rng.permutation(3)
        alarms = 10 * np.sort(rng.choice(range(1, 13), 3, replace=False))[order]
        missed = np.sort(rng.choice(range(1, 9), 3, replace=False))[::-1][order]
        on_healthy, on_ill = alarms / healthy, miss * missed / ill
        worst, totals = np.maximum(on_healthy, on_ill), alarms + miss * missed
        if np.diff(np.sort(worst))[0] > 0.04 and totals[worst.argmin()] > totals.min():
            break
    counts = table({"rule": ABC, "false alarms": alarms, "misses": missed})
    best = ABC[worst.argmin()]
    return Posed(
        f"Three rules were tried on {healthy} healthy and {ill} ill people.\n\n{counts}\n\nA false alarm "
        f"costs 1, a miss {miss}, and a right decision nothing. The rule will be used where the share of the "
        f"ill may be anything from 0 to 1. Going by these counts, which of the three is the minimax rule, "
        f"and what is its mean loss for one patient in the worst case?",
        steps=[
            f"The class losses on the healthy are the false alarms over {healthy}: $J_0 = "
            f"{vector(on_healthy)}$.",
            f"Those on the ill are {miss} times the misses, over {ill}: $J_1 = {vector(on_ill)}$.",
            f"A rule's worst case is the larger of its two, ${vector(worst)}$. "
            f"The least is {number(worst.min())}, for {best}.",
        ],
        answer={"rule": best, "worst": worst.min()},
        slips=[
            Slip(
                {"rule": ABC[totals.argmin()]},
                "the costs are added up over this sample, with its few ill",
            ),
            Slip({"worst": np.maximum(on_healthy, missed / ill).min()}, "the cost of a miss is left out"),
            Slip({"worst": worst.max()}, "the worst case of the worst rule is given"),
        ],
        given={"sizes": (healthy, ill), "alarms": alarms, "missed": missed, "miss": miss},
    )


@short_question(
    section="3.7",
    minutes=4,
    points=3,
    answer={
        "unlimited": Blank("the best rule if the prior may be anything", "text", options=ABC),
        "limited": Blank("the best rule under the limit", "text", options=ABC),
        "worst": Blank("that rule's worst error under the limit"),
    },
)
def lines_over_the_prior(rng: RandomState) -> Posed:
    """Error against the prior."""
    while True:
        limit, order = rng.choice([0.2, 0.25, 0.3, 0.4]), rng.permutation(3)
        starts = np.sort(rng.choice(range(1, 7), 3, replace=False))[order] / 10
        ends = np.sort(rng.choice(range(1, 9), 3, replace=False))[::-1][order] / 10
        at_limit = starts + limit * (ends - starts)
        anywhere, within = np.maximum(starts, ends), np.maximum(starts, at_limit)
        is_clear = np.diff(np.sort([anywhere, within]))[:, 0].min() > 0.03
        if is_clear and (starts + ends < 0.95).all() and anywhere.argmin() != within.argmin():
            break
    safest, best = ABC[anywhere.argmin()], ABC[within.argmin()]

    def picture(figure: Figure) -> None:
        axes = figure.subplots()
        for letter, style, *errors in zip(ABC, ("-", "--", "-."), starts, ends, strict=True):
            axes.plot([0, 1], errors, style, color="black")
            axes.text(1.01, errors[1], letter, va="center")
        axes.set(xlabel="true prior of illness", ylabel="error", xlim=(0, 1), ylim=(0, 0.85), box_aspect=0.45)
        axes.set(xticks=np.arange(11) / 10, yticks=np.arange(9) / 10)
        axes.tick_params(labelsize=8)
        axes.grid(linewidth=0.4)

    return Posed(
        "Each line is one rule's error, and begins and ends on a grid line. You want the rule whose worst "
        "error is least. Which do you take if the prior of illness may be anything from 0 to 1? Which do you "
        f"take if you know that it is at most {number(limit)}, and what is that rule's worst error then?",
        steps=[
            f"A line is highest at one of its ends. For A, B and C that is ${vector(anywhere)}$, so take "
            f"{safest}.",
            f"Under the limit, the ends are the priors 0 and {number(limit)}. The errors at 0 are "
            f"${vector(starts)}$, and {number(limit)} of the way along the lines they are "
            f"${vector(at_limit)}$.",
            f"The larger of each pair is ${vector(within)}$, so take {best}.",
        ],
        answer={"unlimited": safest, "limited": best, "worst": within.min()},
        slips=[
            Slip({"unlimited": ABC[ends.argmin()]}, "only the right ends of the lines are compared"),
            Slip({"limited": safest}, "you still guard against priors that cannot occur"),
            Slip({"worst": anywhere[within.argmin()]}, "the line is followed beyond the limit"),
            Slip({"worst": starts[within.argmin()]}, "the error is read at the prior 0"),
        ],
        given={"starts": starts, "ends": ends, "limit": limit},
        picture=picture,
        alt="Three straight lines, A to C, of error against the prior of illness.",
    )
