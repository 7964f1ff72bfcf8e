"""From a class's answers to the matches that are worth a person's look."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from grader.similarity import chance
from grader.similarity.fingerprints import Fingerprint
from grader.similarity.parts import ComparedAnswer, ComparedPart, Match
from grader.similarity.rarity import likenesses

# How many honest pairs a class may be expected to have listed.
FALSE_ALARMS = 0.02
MIN_PARTS = 3
MIN_RUNS = 10
# So many runs of words are a paragraph, which two people do not write alike.
CONCLUSIVE_RUNS = 20
MIN_SHARE_OF_REFERENCE, MIN_SHARE_OF_MODEL_ANSWER = 0.85, 0.6
# How many observations the prior is worth.
PRIOR_PAIRS, PRIOR_STUDENTS = 60, 10
# Any few of the parts might have matched.
CHOICES_PER_PART = 4
# Three answers that only two students have need no statistics. With few classmates, more runs look unusual.
MIN_OWN_RUNS, OWN_RUNS, OWN_RUNS_IN_A_SMALL_CLASS = 3, 16, 160
SAME_FAULT_FACTOR = 3
# An answer that mostly repeats another of the student's, as an inverse its transform, is no new evidence.
MIN_NEW_SHARE = 0.3

Pair = tuple[int, int]


# A student is known by their position: each part's fingerprints, and the parts that a student took.
Prints = dict[ComparedPart, list[Fingerprint]]
Taken = dict[int, list[ComparedPart]]


def find_matches(
    parts: Sequence[ComparedPart], answers: Mapping[str, Mapping[str, ComparedAnswer]]
) -> list[Match]:
    """`answers` are by student and part, with one student for each group. The most parts come first."""
    students = sorted(answers)
    work = {
        part: [answers[student].get(part.name, ComparedAnswer()) for student in students] for part in parts
    }
    prints = {part: _own_runs(part, [answer.fingerprint for answer in work[part]]) for part in parts}
    matches = []
    for source, copied in _from_the_course(prints).items():
        for position, taken in copied.items():
            matches.append(Match([students[position]], source, [part.name for part in taken]))
            for part in taken:
                prints[part][position] = frozenset()  # two who used the course's text are no pair for that
    # Loose matches are common, and would hide how rare it is for three answers to be all but the same.
    close, loose = (
        _between_classmates(prints, work, len(students), near_copies) for near_copies in (True, False)
    )
    for pair in close | loose:
        shared = [part for part in parts if part in (*close.get(pair, ()), *loose.get(pair, ()))]
        matches.append(
            Match([students[position] for position in pair], "classmate", [part.name for part in shared])
        )
    return sorted(matches, key=lambda match: (-len(match.parts), match.students, match.source))


def _own_runs(part: ComparedPart, fingerprints: list[Fingerprint]) -> list[Fingerprint]:
    """Without what everyone was given. Empty for a text that is too short to tell anything."""
    given = part.fingerprint(part.given)
    own = (fingerprint - given for fingerprint in fingerprints)
    return [runs if len(runs) >= MIN_RUNS else frozenset() for runs in own]


def _from_the_course(prints: Prints) -> dict[str, Taken]:
    prose: Taken = defaultdict(list)
    code: Taken = defaultdict(list)
    priors = {}
    for part, own in prints.items():
        (official,) = _own_runs(part, [part.fingerprint(part.official)])
        if not official:
            continue
        for position, runs in enumerate(own):
            if _is_taken_from(official, runs, part.is_prose):
                (prose if part.is_prose else code)[position].append(part)
        if not part.is_prose:
            priors[part] = chance.prior(len(official))
    return {"reference": _beyond_chance(code, priors, prints), "model answer": prose}


def _beyond_chance(code: Taken, priors: dict[ComparedPart, float], prints: Prints) -> Taken:
    """Honest students write a short reference too, so it takes several that few of the class have."""
    found: Taken = {}
    while True:
        # Those already found say nothing of what honest students write.
        alike = Counter(part for position in code.keys() - found.keys() for part in code[position])
        shares = {
            part: (max(0, alike[part] - 1) + PRIOR_STUDENTS * prior)
            / (len(prints[part]) - len(found) + PRIOR_STUDENTS)
            for part, prior in priors.items()
        }
        tail = chance.tail([(chance.evidence(share), share)] for share in shares.values())
        new = {}
        for position, parts in code.items():
            total = min(chance.MOST_STEPS, sum(chance.evidence(shares[part]) for part in parts))
            is_unlikely = tail[total] * len(prints[parts[0]]) < FALSE_ALARMS
            if position not in found and len(parts) >= MIN_PARTS and is_unlikely:
                new[position] = parts
        if not new:
            return found
        found |= new


def _is_taken_from(official: Fingerprint, runs: Fingerprint, is_prose: bool) -> bool:
    shared = len(official & runs)
    if is_prose:
        enough = min(CONCLUSIVE_RUNS, len(official))
        return shared >= max(enough, MIN_SHARE_OF_MODEL_ANSWER * min(len(official), len(runs)))
    return shared >= MIN_SHARE_OF_REFERENCE * len(official) and 2 * shared > len(runs)


def _between_classmates(
    prints: Prints, work: dict[ComparedPart, list[ComparedAnswer]], size: int, near_copies: bool
) -> dict[Pair, list[ComparedPart]]:
    strengths: dict[ComparedPart, dict[Pair, float]] = {part: {} for part in prints}
    priors: dict[tuple[ComparedPart, Pair], float] = {}
    shared: dict[Pair, list[ComparedPart]] = defaultdict(list)
    found: set[Pair] = set()
    theirs_alone: dict[tuple[ComparedPart, Pair], int] = {}
    for part, own in prints.items():
        for likeness in likenesses(own, near_copies):
            pair = likeness.first, likeness.second
            one, other = (work[part][position].fault for position in pair)
            factor = SAME_FAULT_FACTOR if one and one == other else 1
            strengths[part][pair] = likeness.strength * factor
            prior = (
                chance.prior(likeness.shared_runs)
                if near_copies
                else chance.prior_of_unusual(likeness.own_runs)
            )
            priors[part, pair] = prior / factor
            shared[pair].append(part)
            if likeness.cluster == 2 and likeness.own_runs >= MIN_OWN_RUNS:
                theirs_alone[part, pair] = likeness.own_runs
            if part.is_prose and likeness.own_runs >= CONCLUSIVE_RUNS:
                found.add(pair)
    candidates = {
        pair: _independent(pair, parts, prints) for pair, parts in shared.items() if len(parts) >= MIN_PARTS
    }
    for pair, parts in candidates.items():
        runs = [theirs_alone[part, pair] for part in parts if (part, pair) in theirs_alone]
        if len(runs) >= MIN_PARTS and sum(runs) >= OWN_RUNS + OWN_RUNS_IN_A_SMALL_CLASS / size:
            found.add(pair)
    pairs = math.comb(size, 2)
    while True:
        # A match's chance is the share of the class's other pairs that match at least as tellingly.
        ranked = {
            part: sorted(strength for pair, strength in of_part.items() if pair not in found)
            for part, of_part in strengths.items()
        }
        tail = chance.tail(
            [(chance.evidence(_at_least(of_part, strength) / pairs), 1 / pairs) for strength in of_part]
            for of_part in ranked.values()
        )
        new = set()
        for pair, parts in candidates.items():
            if pair in found or len(parts) < MIN_PARTS:
                continue
            counts = {part: _at_least(ranked[part], strengths[part][pair]) for part in parts}
            total = min(chance.MOST_STEPS, sum(chance.evidence(count / pairs) for count in counts.values()))
            # A small class has too few pairs to show how common a way of answering is.
            by_prior = math.prod(
                (count + PRIOR_PAIRS * priors[part, pair]) / (pairs + PRIOR_PAIRS)
                for part, count in counts.items()
            )
            if max(tail[total], by_prior * CHOICES_PER_PART ** (len(parts) - 2)) * pairs < FALSE_ALARMS:
                new.add(pair)
        if not new:
            return {pair: shared[pair] for pair in found}
        found |= new


def _at_least(ranked: list[float], strength: float) -> int:
    return len(ranked) - bisect_left(ranked, strength)


def _independent(pair: Pair, parts: list[ComparedPart], prints: Prints) -> list[ComparedPart]:
    seen: set[int] = set()
    kept = []
    for part in parts:
        runs = prints[part][pair[0]] & prints[part][pair[1]]
        if len(runs - seen) >= MIN_NEW_SHARE * len(runs):
            kept.append(part)
        seen |= runs
    return kept
