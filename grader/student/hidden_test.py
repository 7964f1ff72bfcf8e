"""The hidden test that stock nbgrader runs in the student's kernel."""

from grader.checks import values
from grader.checks.calling import caller, replacing
from grader.checks.marking import credit, score
from grader.checks.practice import chapters
from grader.checks.verdict import judge
from grader.notebooks import catalogue
from grader.problem.edition import unpack
from grader.problem.form import read_answer
from grader.problem.judging import ID_VARIABLE, id_used, judged
from grader.settings import Course
from grader.student.session import student_namespace


def hidden_score(course: Course, name: str, points: float) -> float:
    chapter = catalogue.assignment(course, chapters(course)[name])
    exercise, namespace = chapter.declared[name], student_namespace()
    references = {each: earlier.reference for each, earlier in chapter.earlier(name).items()}
    call = caller(exercise.spec, namespace)
    verdict = judge(exercise.hidden, call)
    if verdict.status != "solved":
        with replacing(namespace, references):  # one wrong function costs points once
            verdict = max(verdict, judge(exercise.hidden, call), key=credit)
    return score(verdict, float(points))


def problem_score(name: str, points: float, edition: str) -> float:
    unpacked, namespace = unpack(edition)[name], student_namespace()
    variant_id = id_used(unpacked, namespace.get(unpacked.holder), namespace.get(ID_VARIABLE))
    reading = read_answer(name, values.plain(namespace.get(name)), unpacked.fields)
    return round(float(points) * judged(unpacked, variant_id, reading).share, 2)
