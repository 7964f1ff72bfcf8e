"""Plants disguised copies in a class of independent answers, and counts what is listed.

    python -m benchmarks.similarity CLASS.json [--trials 40]

The file lists answers as {"student", "exercise", "source"}. Each trial gives a few of its students
three of a classmate's longer answers, or of the references, with other names, comments, layout and order.
"""

import argparse
import ast
import json
import random
import time
from collections import defaultdict
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from course import COURSE
from grader.notebooks import catalogue
from grader.similarity.matches import ComparedAnswer, ComparedPart, Match, find_matches

# Fewer statements than this are a formula, which has only a few spellings.
MIN_STATEMENTS = 4
COPIED = 3
# As many parts as the longest chapter has.
LARGE_CLASS, LARGE_PARTS = 3000, 32

# Each student's text for each part.
Answers = dict[str, dict[str, str]]


def matches_in(parts: list[ComparedPart], answers: Answers) -> list[Match]:
    compared = {
        student: {part.name: ComparedAnswer(part.fingerprint(own.get(part.name, ""))) for part in parts}
        for student, own in answers.items()
    }
    return find_matches(parts, compared)


def disguised(source: str, rng: random.Random) -> str:
    tree = ast.parse(source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    parameters = [node for node in ast.walk(tree) if isinstance(node, ast.arg)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)} | {node.arg for node in parameters}
    new = {name: f"v{rng.randrange(10**6)}" for name in sorted(own)}
    for name in names:
        name.id = new.get(name.id, name.id)
    for parameter in parameters:
        parameter.arg = new[parameter.arg]
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        body = function.body
        for at in range(len(body) - 1):
            if _are_independent(body[at], body[at + 1]) and rng.random() < 0.7:
                body[at], body[at + 1] = body[at + 1], body[at]
        body.insert(0, ast.parse(rng.choice(["unused = 0", "print('here')", "'My own work.'"])).body[0])
    tree.body.reverse()
    return "\n\n".join(f"{line}  # step {rng.randrange(9)}" for line in ast.unparse(tree).splitlines())


def _are_independent(first: ast.stmt, second: ast.stmt) -> bool:
    def names(node: ast.AST) -> set[str]:
        return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}

    if not (isinstance(first, ast.Assign) and isinstance(second, ast.Assign)):
        return False
    return not (names(first.targets[0]) & names(second) or names(second.targets[0]) & names(first))


def is_non_trivial(source: str) -> bool:
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    idle = ast.FunctionDef | ast.Import | ast.ImportFrom | ast.Expr
    return sum(not isinstance(node, idle) for node in statements) >= MIN_STATEMENTS


def planted(
    answers: Answers, parts: list[ComparedPart], rng: random.Random, copies: int
) -> tuple[Answers, set[tuple[str, ...]]]:
    """The class with copies in it, and who should be listed."""
    answers, expected = {student: dict(own) for student, own in answers.items()}, set()
    people = rng.sample(sorted(answers), 2 * copies)
    for number, (author, copier) in enumerate(zip(people[::2], people[1::2], strict=True)):
        own = answers[author]
        own = own if number else {part.name: part.official for part in parts}
        if len(longer := [name for name in own if is_non_trivial(own[name])]) >= COPIED:
            answers[copier] |= {name: disguised(own[name], rng) for name in rng.sample(longer, COPIED)}
            expected.add(tuple(sorted((author, copier))) if number else (copier,))
    return answers, expected


def read_class(path: Path) -> tuple[list[ComparedPart], Answers]:
    answers: Answers = defaultdict(dict)
    for answer in json.loads(path.read_text(encoding="utf-8")):
        answers[answer["student"]][answer["exercise"]] = answer["source"]
    names = {name for own in answers.values() for name in own}
    exercises = [
        exercise for chapter in catalogue.assignments(COURSE) for exercise in chapter.exercises.values()
    ]
    return [
        ComparedPart(exercise.name, False, exercise.source())
        for exercise in exercises
        if exercise.name in names
    ], answers


def seconds_for_a_large_class(parts: list[ComparedPart], honest: Answers) -> float:
    """Each answer is half of one student's and half of another's, so that few are the same."""
    rng, everyone = random.Random(0), list(honest.values())
    many = {replace(part, name=str(at)): part.name for at, part in zip(range(LARGE_PARTS), cycle(parts))}

    def mixed(name: str) -> str:
        first, second = (own[name].splitlines() for own in rng.sample(everyone, 2))
        return "\n".join(first[: rng.randint(0, len(first))] + second[len(second) // 2 :])

    answers = {str(at): {part.name: mixed(name) for part, name in many.items()} for at in range(LARGE_CLASS)}
    started = time.perf_counter()
    matches_in(list(many), answers)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--trials", type=int, default=40)
    options = parser.parse_args()
    parts, honest = read_class(options.path)
    print(f"{len(honest)} students, {len(parts)} exercises. Listed with no copy planted:")
    print("\n".join(map(str, matches_in(parts, honest))) or "nobody")
    outcomes: dict[int, list[bool]] = {1: [], 2: []}
    wrongly: list[tuple[str, ...]] = []
    third = 0
    for seed in range(options.trials):
        answers, expected = planted(honest, parts, random.Random(seed), copies=3)
        listed = {tuple(match.students) for match in matches_in(parts, answers)}
        for students in expected:
            outcomes[len(students)].append(students in listed)
        copiers = {student for student in honest if answers[student] != honest[student]}
        wrongly += [students for students in listed - expected if not copiers & set(students)]
        third += sum(bool(copiers & set(students)) for students in listed - expected)
    for size, source in ((2, "a classmate"), (1, "the references")):
        print(f"Copies from {source}: {sum(outcomes[size])} of {len(outcomes[size])} listed")
    pairs = options.trials * len(honest) * (len(honest) - 1) // 2
    print(f"Honest pairs or students listed: {len(wrongly)}, among {pairs:,} pairs")
    print(f"A copier also listed with someone else, or with the references: {third}")
    print(f"{LARGE_CLASS:,} students, {LARGE_PARTS} parts: {seconds_for_a_large_class(parts, honest):.0f} s")


if __name__ == "__main__":
    main()
