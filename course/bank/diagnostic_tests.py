"""Questions on what a test's result means, and what the test is worth."""

from numpy.random import RandomState

from course.bank.typeset import number, table
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="3.8",
    minutes=5,
    points=3,
    answer={
        "first": Blank("the probability of illness after the blood test"),
        "both": Blank("the probability after both tests"),
    },
)
def positive_and_then_negative(rng: RandomState) -> Posed:
    """Two test results."""
    prior = rng.choice([0.05, 0.1, 0.15, 0.2])
    blood = rng.choice([0.7, 0.8, 0.9]), rng.choice([0.85, 0.9, 0.95])
    swab = rng.choice([0.5, 0.6, 0.7]), rng.choice([0.75, 0.8, 0.9])
    before, positive, negative = prior / (1 - prior), blood[0] / (1 - blood[1]), (1 - swab[0]) / swab[1]
    first, both = before * positive, before * positive * negative
    inverted = first * (1 - swab[1]) / swab[0]
    rates = table({"test": ["sensitivity", "specificity"], "blood test": blood, "swab": swab})
    return Posed(
        f"An illness has a prevalence of {100 * prior:.0f}%. Two tests for it are independent within the "
        f"ill, and within the healthy.\n\n{rates}\n\nA patient's blood test is positive. How probable is the "
        f"illness? Then the swab comes back negative. How probable is it now? Give both as numbers from 0 to "
        f"1.",
        steps=[
            f"The positive result has the likelihood ratio ${number(blood[0])}/{number(1 - blood[1])} = "
            f"{number(positive, 3)}$, and the negative one ${number(1 - swab[0])}/{number(swab[1])} = "
            f"{number(negative, 3)}$.",
            f"The odds start at ${number(prior)}/{number(1 - prior)}$. The first ratio takes them to "
            f"{first:.3f}, a probability of ${first:.3f}/{1 + first:.3f} = {first / (1 + first):.2f}$.",
            f"The second takes them to {both:.3f}, a probability of {both / (1 + both):.2f}.",
        ],
        answer={"first": first / (1 + first), "both": both / (1 + both)},
        slips=[
            Slip({"first": blood[0]}, "the sensitivity is taken for the probability of illness"),
            Slip({"first": first}, "the odds are not turned back into a probability"),
            Slip({"first": prior * positive}, "the ratio multiplies the probability, and not the odds"),
            Slip(
                {"both": inverted / (1 + inverted)},
                "a negative result gets 1 over the ratio of a positive one",
            ),
        ],
        given={"prior": prior, "blood": blood, "swab": swab},
    )


@short_question(
    section="3.8",
    minutes=7,
    points=4,
    answer={
        "without": Blank("the least risk without the test", decimals=1),
        "worth": Blank("the most that the test is worth", decimals=1),
    },
)
def worth_of_a_test(rng: RandomState) -> Posed:
    """The price of a test."""
    while True:
        ill, (sensitivity, specificity) = rng.randint(1, 5) / 10, rng.randint(7, 10, 2) / 10
        miss, alarm = 100 * rng.randint(2, 7), 50 * rng.randint(1, 4)
        home, treat = miss * ill, alarm * (1 - ill)
        missed, alarmed = home * (1 - sensitivity), treat * (1 - specificity)
        now, after = min(home, treat), missed + alarmed
        if now - after > 5 and abs(home - treat) > 5:
            break
    return Posed(
        f"A patient is ill with probability {number(ill)}. You must treat them or send them home. Sending an "
        f"ill patient home costs {miss}, treating a healthy one {alarm}, and a right decision nothing. What "
        f"is the least risk, or expected cost, if you decide now? You may first order a test with the "
        f"sensitivity {number(sensitivity)} and the specificity {number(specificity)}. What is the most that "
        f"it is worth?",
        steps=[
            rf"Sending home risks ${miss} \cdot {number(ill)} = {number(home)}$, and treating "
            rf"${alarm} \cdot {number(1 - ill)} = {number(treat)}$. The lesser is {number(now)}.",
            f"Of such patients, the share {number(ill * sensitivity)} is ill and positive, and "
            f"{number((1 - ill) * (1 - specificity))} healthy and positive. Sending these home costs "
            f"{number(home - missed)} and treating them {number(alarmed)}, so treat.",
            f"The share {number(ill * (1 - sensitivity))} is ill and negative, and "
            f"{number((1 - ill) * specificity)} healthy and negative. Sending these home costs "
            f"{number(missed)} and treating them {number(treat - alarmed)}, so send them home.",
            f"With the test the risk is ${number(alarmed)} + {number(missed)} = {number(after)}$. "
            f"It is worth ${number(now)} - {number(after)} = {number(now - after)}$.",
        ],
        answer={"without": now, "worth": now - after},
        slips=[
            Slip({"without": max(home, treat)}, "the dearer decision is taken"),
            Slip({"worth": after}, "the risk that is left is given, and not the risk that is removed"),
            Slip({"worth": now}, "the test is taken to be perfect"),
        ],
        given={"ill": ill, "test": (sensitivity, specificity), "costs": (alarm, miss)},
    )
