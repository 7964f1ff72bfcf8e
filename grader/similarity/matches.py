"""From a class's answers to the matches that are worth a person's look."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.similarity import chance
from grader.similarity.fingerprints import Fingerprint
from grader.similarity.parts import ComparedAnswer, ComparedPart, Match
from grader.similarity.rarity import Likeness, likenesses

# How many honest pairs a class may be expected to have listed.
FALSE_ALARMS = 0.02
MIN_PARTS = 3
MIN_RUNS = 10
# So many runs of words are a paragraph, which two people do not write alike.
CONCLUSIVE_RUNS = 20
MIN_SHARE_OF_REFERENCE, MIN_SHARE_OF_MODEL_ANSWER = 0.85, 0.6
# How many observations the prior is worth.
PRIOR_PAIRS, PRIOR_STUDENTS = 60, 10
# Any few of the parts might have matched, so each further part makes a chance match this much likelier.
CHOICES_PER_PART = 4
# Three answers that only two students have need no statistics. With few classmates, more runs look unusual.
MIN_OWN_RUNS, OWN_RUNS, OWN_RUNS_IN_A_SMALL_CLASS = 3, 16, 160
SAME_FAULT_FACTOR = 3
# An answer that mostly repeats another of the student's is no new evidence: idft2 is much like dft2.
MIN_NEW_SHARE = 0.3


class Evidence(NamedTuple):
    """How much it says that two students' answers to one part match."""

    likeness: Likeness
    # The likeness's strength, and more if both answers go wrong alike.
    strength: float
    # The chance of such a match, where the class is too small to tell.
    prior: float


# A student is known by their position in the class.
Pair = tuple[int, int]
# Each student's fingerprint, by part.
Prints = dict[ComparedPart, list[Fingerprint]]
# By student, the parts in which their answer is much like the course's own.
Taken = dict[int, list[ComparedPart]]
Matching = dict[ComparedPart, dict[Pair, Evidence]]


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
    """The pairs to list, each with the parts in which its answers match."""
    matching = {part: _matching_pairs(own, work[part], near_copies) for part, own in prints.items()}
    shared: dict[Pair, list[ComparedPart]] = defaultdict(list)
    for part, pairs in matching.items():
        for pair in pairs:
            shared[pair].append(part)
    candidates = {
        pair: _independent(pair, parts, prints) for pair, parts in shared.items() if len(parts) >= MIN_PARTS
    }
    candidates = {pair: parts for pair, parts in candidates.items() if len(parts) >= MIN_PARTS}
    found = _beyond_doubt(matching, candidates, size)
    # Pairs that are found say nothing of honest students, and without them others may stand out.
    while new := _unlikely(matching, candidates, found, size):
        found |= new
    return {pair: shared[pair] for pair in found}


def _matching_pairs(
    prints: list[Fingerprint], answers: list[ComparedAnswer], near_copies: bool
) -> dict[Pair, Evidence]:
    found = {}
    for likeness in likenesses(prints, near_copies):
        fault = answers[likeness.first].fault
        factor = SAME_FAULT_FACTOR if fault and fault == answers[likeness.second].fault else 1
        prior = (
            chance.prior(likeness.shared_runs) if near_copies else chance.prior_of_unusual(likeness.own_runs)
        )
        found[likeness.first, likeness.second] = Evidence(
            likeness, likeness.strength * factor, prior / factor
        )
    return found


def _beyond_doubt(matching: Matching, candidates: dict[Pair, list[ComparedPart]], size: int) -> set[Pair]:
    """The pairs that share a paragraph of prose, or several answers that nobody else has."""
    found = {
        pair
        for part, pairs in matching.items()
        for pair, evidence in pairs.items()
        if part.is_prose and evidence.likeness.own_runs >= CONCLUSIVE_RUNS
    }
    for pair, parts in candidates.items():
        alike = (matching[part][pair].likeness for part in parts)
        runs = [
            likeness.own_runs
            for likeness in alike
            if likeness.cluster == 2 and likeness.own_runs >= MIN_OWN_RUNS
        ]
        if len(runs) >= MIN_PARTS and sum(runs) >= OWN_RUNS + OWN_RUNS_IN_A_SMALL_CLASS / size:
            found.add(pair)
    return found


def _unlikely(
    matching: Matching, candidates: dict[Pair, list[ComparedPart]], found: set[Pair], size: int
) -> set[Pair]:
    """The pairs, beyond those `found`, that match too well for chance in a class of this size."""
    pairs = math.comb(size, 2)
    # A match's chance is the share of the class's other pairs that match at least as strongly.
    ranked = {
        part: sorted(evidence.strength for pair, evidence in of_part.items() if pair not in found)
        for part, of_part in matching.items()
    }
    tail = chance.tail(
        [(chance.evidence(_at_least(of_part, strength) / pairs), 1 / pairs) for strength in of_part]
        for of_part in ranked.values()
    )
    new = set()
    for pair in candidates.keys() - found:
        counts = {part: _at_least(ranked[part], matching[part][pair].strength) for part in candidates[pair]}
        total = min(chance.MOST_STEPS, sum(chance.evidence(count / pairs) for count in counts.values()))
        # A small class has too few pairs to show how common a way of answering is.
        by_prior = math.prod(
            (count + PRIOR_PAIRS * matching[part][pair].prior) / (pairs + PRIOR_PAIRS)
            for part, count in counts.items()
        )
        if max(tail[total], by_prior * CHOICES_PER_PART ** (len(counts) - 2)) * pairs < FALSE_ALARMS:
            new.add(pair)
    return new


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
