"""A term whose truth is known, and the downloads and sheets that each LMS would give of it.

It has namesakes, a name that is another's backwards, a changed name and address, late enrolment, two
sections, group work, blind marking and sheets that are out of date. Each week has two moments.
"""

import csv
import os
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from tests.support.students import write_download
from tests.support.term import DUE, WEEKS, work

NAMES = ["Sam Lee", "Sam Lee", "Wei Li", "Li Wei", "Ana Aalto", "Bo Berg", "Cy Cruz", "Di Dunn", "Ed Eke"]
MOMENTS = {"week1": (0, 1), "week2": (2, 3)}


@dataclass(frozen=True)
class Student:
    number: int
    section: int
    enrols: int
    is_renamed: bool
    has_new_address: bool

    def name(self, moment):
        name = NAMES[self.number]
        return f"{name.split()[0]} Wed{'abcdefghi'[self.number]}" if self.is_renamed and moment > 1 else name

    def address(self, moment):
        return f"s{self.number}{'.new' if self.has_new_address and moment > 1 else ''}@example.org"


@dataclass(frozen=True)
class Step:
    week: str
    download: Path
    sheet: Path
    teams: str | None


class MadeUpTerm:
    def __init__(self, lms, chance, place):
        self.lms, self.chance, self.place = lms, chance, place
        renamed, moved, late = (chance.randrange(len(NAMES)) for _ in range(3))
        self.students = [
            Student(
                n, chance.randrange(2), chance.choice([1, 3]) if n == late else 0, n == renamed, n == moved
            )
            for n in range(len(NAMES))
        ]
        modes = ["alone", "groups", *(["blind"] if lms in ("Moodle", "Canvas") else [])]
        self.modes = dict(zip(WEEKS, chance.sample(modes, 2), strict=True))
        # Moodle numbers the students anew each week, and a group may have a student's number.
        self.participants = {
            week: dict(zip(self.students, chance.sample(range(20 * at + 1, 20 * at + 10), 9), strict=True))
            for at, week in enumerate(WEEKS)
        }
        self.hand_ins = {week: self._hand_ins(week) for week in WEEKS}
        self.steps = [step for week in WEEKS for step in self._steps(week)]

    def team(self, week, student):
        """Who shares their work. Groups lie within a section."""
        if self.modes[week] != "groups":
            return (student,)
        section = [other for other in self.students if other.section == student.section and not other.enrols]
        start = section.index(student) // 2 * 2 if student in section else 0
        return tuple(section[start : start + 2]) if student in section else (student,)

    def owner(self, week, student):
        """The word in their written answer, and in nobody else's."""
        return f"owner-{self.team(week, student)[0].number}-"

    def true_mark(self, week, student):
        """Each owner's written answer has its own worth. The later attempt is right, and a day late."""
        if not (moments := self.hand_ins[week].get(self.team(week, student))):
            return None
        total = self.worth(self.owner(week, student))
        if moments[-1] == MOMENTS[week][1]:
            total = (total + sum(WEEKS[week].points.values())) * (1 if self.lms == "Canvas" else 0.9)
        return round(total, 2)

    @staticmethod
    def worth(owner):
        return (int(owner.split("-")[1]) + 1) * 0.3

    def sheet(self, week, moment, section=None):
        path = self.place / f"{week}-{moment}-{section}.csv"
        listed = [one for one in self.students if one.enrols <= moment and section in (None, one.section)]
        table = [getattr(self, f"_{self.lms.lower()}_row")(week, moment, student) for student in listed]
        if self.lms == "Canvas" and table:
            table.insert(0, {"Student": "    Points Possible", f"{week} (7)": WEEKS[week].max_score})
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(table[-1]))
            writer.writeheader()
            writer.writerows(table)
        os.utime(path, (self._saved(moment),) * 2)
        return path

    def _hand_ins(self, week):
        """By team, the moments at which it handed in."""
        found = {}
        for team in dict.fromkeys(self.team(week, student) for student in self.students):
            moments = [at for at in MOMENTS[week] if at >= team[0].enrols and self.chance.random() < 0.7]
            if moments:
                found[team] = moments
        return found

    def _steps(self, week):
        first, last = MOMENTS[week]
        sections = sorted({student.section for student in self.students if not student.enrols})
        teams = "Team" if self.modes[week] == "groups" and self.lms != "Moodle" else None
        by_section = (
            [(last, last, section) for section in sections] if len(sections) == 2 else [(last, last, None)]
        )
        for moment, sheet_moment, section in [(first, first, None), (last, first, None), *by_section]:
            files = {}
            for team, moments in self.hand_ins[week].items():
                so_far = [at for at in moments if at <= moment and section in (None, team[0].section)]
                for at in so_far if self.lms in ("Blackboard", "Brightspace") else so_far[-1:]:
                    files |= self._files(week, team, at, moment)
            if files:
                write_download(path := self.place / f"{week}-{moment}-{section}.zip", files)
                os.utime(path, (self._saved(moment),) * 2)
                yield Step(week, path, self.sheet(week, sheet_moment, section), teams)

    def _files(self, week, team, handed_in, moment):
        sender, time = team[handed_in % len(team)], self._time(week, handed_in)
        unsolved = dict.fromkeys(WEEKS[week].points) if handed_in == MOMENTS[week][0] else {}
        notebook = work(week, why=f"Said by {self.owner(week, sender)}.", **unsolved)
        name, number = sender.name(moment), sender.number
        if self.lms == "Moodle":
            author = (
                f"{'Participant' if self._is_blind(week, moment) else name}_{self.participants[week][sender]}"
            )
            if self.modes[week] == "groups":
                author = f"{self._group(week, sender)}_{self.group_number(week, sender)}"
            return {f"{author}_assignsubmission_file/w.ipynb": notebook}
        if self.lms == "Canvas":
            sortable = "".join(reversed(name.lower().split()))
            # One who hands in again before names are shown would leave an attempt that no id can place.
            is_blind = self._is_blind(week, moment) and len(self.hand_ins[week][team]) == 1
            author = f"anon_x{number}Y" if is_blind else f"{sortable}_{100 + number}"
            return {f"{author}_{1000 + 10 * handed_in + number}_w.ipynb": notebook}
        if self.lms == "Blackboard":
            stem = f"Lab_1_u_{number}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
            return {f"{stem}.txt": f"Name: {name} (u_{number})\n", f"{stem}_w.ipynb": notebook}
        return {f"{500 + number}-77 - {name} - {time:%b %d, %Y} 1200 PM/w.ipynb": notebook}

    def group_number(self, week, student):
        return 20 * list(WEEKS).index(week) + 1 + self.team(week, student)[0].number

    def _group(self, week, student):
        return f"Crew {self.team(week, student)[0].number}"

    def _team_column(self, week, student):
        return {"Team": self._group(week, student)} if self.modes[week] == "groups" else {}

    def _is_blind(self, week, moment):
        return self.modes[week] == "blind" and moment == MOMENTS[week][0]

    def _time(self, week, moment):
        return datetime.fromisoformat(DUE[week]) + timedelta(hours=12, days=moment - MOMENTS[week][0])

    def _saved(self, moment):
        return 1_700_000_000 + 86_400 * moment

    def _moodle_row(self, week, moment, student):
        row = {"Identifier": f"Participant {self.participants[week][student]}"}
        if not self._is_blind(week, moment):
            row |= {"Full name": student.name(moment), "Email address": student.address(moment)}
        so_far = [at for at in self.hand_ins[week].get(self.team(week, student), []) if at <= moment]
        late = " - 12 hours 1 min late" if MOMENTS[week][1] in so_far else ""
        row["Status"] = f"Submitted for grading{late}" if so_far else "No submission"
        row |= {"Group": self._group(week, student)} if self.modes[week] == "groups" else {}
        time = f"{self._time(week, so_far[-1]):%A, %d %B %Y}, 12:00 PM" if so_far else "-"
        return row | {"Grade": "", "Maximum Grade": WEEKS[week].max_score, "Last modified (submission)": time}

    def _canvas_row(self, week, moment, student):
        row = {"Student": ", ".join(reversed(student.name(moment).split())), "ID": 100 + student.number}
        row |= {"SIS User ID": 108 - student.number, "SIS Login ID": student.address(moment)}
        return row | self._team_column(week, student) | {f"{week} (7)": ""}

    def _blackboard_row(self, week, moment, student):
        first, last = student.name(moment).split()
        row = {"Last Name": last, "First Name": first, "Username": f"u_{student.number}"}
        return (
            row
            | self._team_column(week, student)
            | {f"{week} [Total Pts: {WEEKS[week].max_score:g} Score] |7": ""}
        )

    def _brightspace_row(self, week, moment, student):
        first, last = student.name(moment).split()
        row = {"OrgDefinedId": f"#A{student.number}", "Last Name": last, "First Name": first}
        row |= {"Email": student.address(moment)} | self._team_column(week, student)
        return row | {
            f"{week} Points Grade <Numeric MaxPoints:{WEEKS[week].max_score:g}>": "",
            "End-of-Line Indicator": "#",
        }

    def student_with(self, ids):
        """The one student whose ids these all are, as the record writes them."""
        found = set()
        for kind, _, value in (an_id.partition(":") for an_id in ids):
            if kind.startswith("Moodle "):
                found |= {one.number for one, n in self.participants[kind[7:]].items() if str(n) == value}
            elif kind in ("Canvas", "Brightspace", "Blackboard", "orgdefinedid"):
                found.add(int(value[-1]))
            elif kind == "email":
                found.add(int(value[1]))
        (number,) = found
        return self.students[number]
