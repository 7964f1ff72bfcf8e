"""The sheets in moodle/ are what Moodle 4.4 served for a made-up class. The downloads have its names.

Right work earns 2 of week1's 5 points, and 5 of week2's 8.
"""

import shutil
import zipfile
from pathlib import Path

import pytest

from grader.teaching.release import hand_out
from tests.support.term import WEEKS, rows, work

WEEK1 = ["Zoë Müller-Åström_1", "明 李_8", "Sam Lee_4", "Sam Lee_7", "Олег Иванов_11", "Ewa Extension_3"]
WEEK1 += ["Omar OVerride_5", "Dana Draft_6", "Rhea Reopened_9"]
WEEK2 = ["Sam Lee_15", "Sam Lee_22", "Олег Иванов_13", "Ewa Extension_17", "明 李_23"]
MARKS1 = {"zoe": "0.8", "li": "0.8", "sam1": "0.8", "sam2": "0", "oleg": "0.64", "ewa": "0.8", "omar": "0.8"}
MARKS1 |= {"dana": "0.8", "rhea": "0"}


@pytest.fixture
def moodle(term):
    shutil.copytree(Path(__file__).with_name("moodle"), ".", dirs_exist_ok=True)
    with term.folder.locked():
        hand_out(term.folder, WEEKS["week1"], "2026-12-10 17:00", 10, "UTC")
        hand_out(term.folder, WEEKS["week2"], "2026-12-17 17:00", 10, "Europe/Helsinki")
    return term


def download(week, authors, wrong=(), separator="/"):
    """Each notebook's first exercise says whose it is."""
    first, *others = WEEKS[week].points

    def notebook(author):
        if author in wrong:
            return work(week, **dict.fromkeys(others), **{first: f"NotImplementedError  # by {author}."})
        return work(week, **{first: f"# by {author}."})

    return {f"{author}_assignsubmission_file{separator}{week}.ipynb": notebook(author) for author in authors}


def week1(separator="/", wrong=("Sam Lee_7", "Rhea Reopened_9")):
    return download("week1", WEEK1, wrong, separator)


def filled(sheet, column="Grade"):
    table = rows(Path(sheet.replace(".csv", "-filled.csv")))
    return {
        row.get("Email address", row.get("Identifier")).partition("@")[0]: row[column]
        for row in table
        if row[column]
    }


def feedback(week):
    """By the number that Moodle looks up, the page."""
    with zipfile.ZipFile(f"grading/{week}-moodle-feedback.zip") as archive:
        return {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}


def in_doubt(term, week):
    return {
        student: one["notes"][0]
        for student, one in term.results(week).items()
        if one["status"] == "needs_review"
    }


@pytest.mark.parametrize("separator", ["/", "_"])
@pytest.mark.parametrize("is_given_first", [True, False])
def test_extensions_overrides_and_drafts_are_heeded(moodle, course, separator, is_given_first):
    moodle.grade(week1(separator), roster=Path("week1.csv") if is_given_first else None)
    said = course("export --sheet week1.csv")
    assert filled("week1.csv") == MARKS1
    assert in_doubt(moodle, "week1") == {"6": "Moodle has this as a draft that was not submitted."}
    assert "look at: Dana Draft" in said and "modified more recently" in said
    pages = feedback("week1")
    assert all(f"by {author}." in pages[author.partition("_")[2]] for author in WEEK1)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_reopening_is_not_handing_in(moodle, course, order):
    again = week1(wrong=["Sam Lee_7"])
    steps = [(week1(), "week1.csv"), (again, "week1-reopened.csv"), (again, "week1-r2.csv")]
    steps = [(moodle.download(files), Path(sheet)) for files, sheet in steps]
    for files, sheet in (steps[at] for at in order):
        moodle.grade(files, roster=sheet)
    course("export --sheet week1-r2.csv")
    assert (MARKS1 | {"rhea": "0.8"}).items() <= filled("week1-r2.csv").items()
    assert list(in_doubt(moodle, "week1")) == ["6"]


def test_moodles_word_counts_against_another_zones_times_until_a_better_sheet_comes(moodle, course):
    files = download("week2", WEEK2, ["Sam Lee_15"])
    marks = {"sam1": "0", "sam2": "62.5", "oleg": "56.25", "ewa": "62.5", "li": "62.5"}
    moodle.grade(files, roster=Path("week2-ny.csv"))
    course("export --sheet week2-ny.csv")
    assert marks.items() <= filled("week2-ny.csv").items()
    ((student, note),) = in_doubt(moodle, "week2").items()
    assert student == "13" and note.startswith(
        "Moodle says that this is 1 day late, but by its time it is in time"
    )
    moodle.grade(files, roster=Path("week2.csv"))
    course("export --sheet week2.csv")
    assert (filled("week2.csv"), in_doubt(moodle, "week2")) == (marks, {})


def test_each_group_gets_one_page_under_its_own_number(moodle, course):
    groups = ["Team A_1", "Équipe B_2", "Team C_3", "Default group"]
    moodle.grade(download("week1", groups, ["Équipe B_2"]), roster=Path("group.csv"))
    said = course("export --sheet group.csv")
    marks = dict.fromkeys(["zoe", "li", "sam1", "hugo", "bea", "abe"], "0.8")
    assert filled("group.csv") == marks | {"sam2": "0", "oleg": "0", "ewa": "0.72", "omar": "0.72"}
    pages = feedback("week1")
    assert list(pages) == ["1", "3", "2"] and all(f"by {group}." in pages[group[-1]] for group in groups[:3])
    assert "Feedback for Team A" in pages["1"] and "Zoë" not in pages["1"]
    assert all(
        name in said.partition("cannot be uploaded")[2] for name in ("Hugo Helper", "Bea Blank", "Abe Absent")
    )


@pytest.mark.parametrize("is_given_first", [True, False])
def test_a_groups_number_may_be_a_participants(moodle, course, is_given_first):
    groups, sheet = ["Team A_85", "Team B_86", "Team C_87"], "group-same-numbers.csv"
    moodle.grade(download("week1", groups, groups[2:]), roster=Path(sheet) if is_given_first else None)
    course(f"export --sheet {sheet}")
    assert filled(sheet) == dict.fromkeys(["zoe", "li", "sam1", "oleg"], "0.8") | {"ewa": "0", "hugo": "0"}
    assert all(f"by {group}." in feedback("week1")[group[-2:]] for group in groups)


def test_blind_marking_goes_by_number(moodle, course):
    authors = [f"Participant_{number}" for number in (43, 40, 46)]
    moodle.grade(download("week1", authors, ["Participant_40"]), roster=Path("blind.csv"))
    course("export --sheet blind.csv")
    assert filled("blind.csv") == {"Participant 43": "0.8", "Participant 40": "0", "Participant 46": "0.72"}


def test_a_marking_workflow_is_mentioned(moodle, course):
    moodle.grade(download("week1", ["Sam Lee_51", "Олег Иванов_52"]), roster=Path("workflow.csv"))
    assert "Released" in course("export --sheet workflow.csv")
    assert filled("workflow.csv") == {"sam1": "0.8", "oleg": "0.72"}


def test_a_blind_weeks_marks_follow_the_reveal(moodle, course):
    def totals():
        course("export --total")
        return {
            row["student"]: (row["total"], row["not_final"]) for row in rows(moodle.root / "total-marks.csv")
        }

    moodle.grade(week1(), roster=Path("week1.csv"))
    moodle.grade(
        {"Participant_92_assignsubmission_file/w.ipynb": work("week2", why="Mine.")}, roster=Path("w3.csv")
    )
    moodle.mark("week2", "92", 3)
    assert list(totals().values()) == [("", "week2")] * 12
    moodle.grade(None, "week2", roster=Path("w3r.csv"))
    assert (len(totals()), totals()["4"], totals()["7"]) == (12, ("10", ""), ("0", ""))
    assert not (moodle.root / "feedback/92").exists()


@pytest.mark.parametrize(("sheet", "number"), [("scale.csv", 64), ("scale-0to5.csv", 73)])
@pytest.mark.parametrize("option", ["", "--no-scale"])
def test_a_scale_takes_no_points(moodle, course, sheet, number, option):
    moodle.grade(download("week1", [f"Sam Lee_{number}"]), roster=Path(sheet))
    assert "graded on a scale" in course(f"export --sheet {sheet} {option}", status=1)


def test_the_gradebook_is_filled_on_the_scale_that_the_worksheet_gave(moodle, course):
    moodle.grade(download("week2", WEEK2, ["Sam Lee_15"]), roster=Path("week2.csv"))
    assert "Email address" in course("export --sheet gradebook.csv")
    marks = filled("gradebook.csv", "Assignment: week2 (Real)")
    assert [marks[user] for user in ("sam1", "sam2", "oleg", "omar")] == ["0", "62.5", "56.25", "-"]
    assert "--out-of" in course("export --sheet gradebook.csv --total --column Notebooks", status=1)
    course("export --sheet gradebook.csv --total --column Notebooks --out-of 4")
    assert filled("gradebook.csv", "Notebooks (Real)")["sam2"] == "2.5"
    course("export --sheet gradebook.csv --total --new-column Term")
    assert filled("gradebook.csv", "Term")["sam2"] == "62.5"


def worksheet(name, time, status="Submitted for grading"):
    head = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)"
    absent = "Participant 2,Bo B,No submission - Assignment is overdue by: 9 days,,5,-"
    Path(name).write_text(f"{head}\nParticipant 1,Ann A,{status},,5,2026-12-{time}\n{absent}\n")
    return Path(name)


def test_an_old_worksheet_does_not_make_a_resubmission_punctual(moodle):
    old, fresh = (
        worksheet("old.csv", "09 10:00"),
        worksheet("new.csv", "15 10:00", "Submitted for grading - 4 days 17 hours late"),
    )
    moodle.grade(download("week1", ["Ann A_1"], ["Ann A_1"]), roster=old)
    moodle.grade(None, roster=fresh)
    assert "later submission" in in_doubt(moodle, "week1")["1"]
    moodle.grade(download("week1", ["Ann A_1"]), roster=old)
    assert moodle.outcomes("week1")["1"] == ("graded", 1)


def test_an_extension_here_outranks_moodles_word(moodle, course):
    moodle.grade(
        download("week1", ["Ann A_1"]),
        roster=worksheet("a.csv", "11 19:00", "Submitted for grading - 1 day 2 hours late"),
    )
    course("extend week1 1 '2026-12-11 17:00'")
    assert moodle.outcomes("week1")["1"] == ("graded", 1.8)


def test_work_that_moodle_does_not_call_late_is_not_penalised_unasked(moodle):
    moodle.grade(download("week1", ["Ann A_1"]), roster=worksheet("tokyo.csv", "11 01:00"))
    assert moodle.outcomes("week1")["1"] == ("needs_review", 2)


def test_a_translated_worksheet_gives_groups_extensions_and_overrides(moodle):
    due, late = '"jueves, 10 de diciembre de 2026, 17:00"', '"domingo, 13 de diciembre de 2026, 12:00"'
    own = '"martes, 15 de diciembre de 2026, 17:00"'
    extended = '"Enviado - Prórroga concedida hasta: lunes, 14 de diciembre de 2026, 17:00"'
    Path("es.csv").write_text(
        "ID,Nombre,Correo,Estado,Desde,Entrega,Límite,Grupo,Nota,Máxima,Cambiar,Enviado,Calificado\n"
        f"Participante11,Cy Cruz,c@x.org,{extended},,{due},,Rojo,,10,Sí,{late},-\n"
        f"Participante12,Ana Aalto,a@x.org,Enviado,,{own},,Azul,,10,Sí,{late},-\n"
        f"Participante13,Bo Berg,b@x.org,Enviado,,{due},,Verde,,10,Sí,{late},-\n"
        f"Participante14,Di Dunn,d@x.org,Enviado,,{due},,Verde,,10,Sí,{late},-\n",
        encoding="utf-8",
    )
    moodle.grade(download("week1", ["Rojo_13", "Azul_11", "Verde_12"]), roster=Path("es.csv"))
    assert [score for _, score in moodle.outcomes("week1").values()] == [2, 2, 1.4, 1.4]
