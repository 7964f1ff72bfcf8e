"""The requests that change something. Each is one transaction."""

import secrets
from typing import Any

from grader.marking.classroom import awaits
from grader.marking.desk import Clash, Tab
from grader.marking.entry import Entry, checked_text, in_range, parse_points, version
from grader.marking.handler import Handler
from grader.marking.questions import Question
from grader.records import decisions, gradebook, groups, markers, rubrics
from grader.records.attempts import Key
from grader.records.database import Database
from grader.wording import counted, number

Sent = dict[str, Any]


class Sheet(Handler):
    """Saves, undoes or only moves, and replies with the sheet to show next."""

    def post(self) -> None:
        sent = self.sent()
        tab, action = Tab(self.marker.name, sent["tab"]), sent["action"]
        save = None
        reply: dict[str, Any] = {}
        with self.room.session() as db:
            question = self.room.question(sent["notebook"], sent["part"])
            shown = [self.room.student(each) for each in sent.get("seen", ())]
            at = shown[0] if shown else None
            if action == "stay":
                return self.desk.renew(tab, question, shown)
            if action == "leave":
                return self.desk.release(tab)
            if action in ("save", "clear"):
                entry = Entry(**sent["entry"])
                try:
                    save = self.desk.save(
                        db, tab, question, entry, sent["seen"], sent["rubric"], action == "clear"
                    )
                except Clash as clash:
                    reply["clash"] = str(clash)
                else:
                    reply["said"] = self._saved(question, shown) if save.after else ""
                    if action == "save" and not sent["alone"]:
                        shown = self.desk.fetch_next(db, tab, question, at)
            elif action == "undo":
                undone = self.desk.undo(db, tab)
                question, shown = undone.question, list(undone.after)
                reply |= {"said": "Undone.", "comment": undone.after[shown[0]].comment}
            elif action in ("previous", "next"):
                shown = self.desk.beside(question, at, 1 if action == "next" else -1)
            elif action == "open" and at:
                shown = shown if sent["alone"] else self.desk.pile_of(question, at)
            elif action in ("open", "skip"):
                shown = self.desk.fetch_next(db, tab, question, at)
            sheet = self.desk.open_sheet(db, tab, question, shown)
            following = None if shown else self._following(question)
            reply["html"] = self.html("sheet.html", **sheet, following=following, clash=reply.get("clash"))
        if save:
            self.desk.remember(tab, save)
        if save or action == "undo":
            self.settings["on_change"]()
        self.finish(reply)

    def _saved(self, question: Question, students: list[str]) -> str:
        score = self.room.standing(question, students[0]).result.exercises[question.name].score
        if score is None:
            return "The mark is withdrawn."
        many = f" for {len(students)} identical answers" if len(students) > 1 else ""
        return f"Saved {number(score)} of {number(question.points)}{many}."

    def _following(self, question: Question) -> Question | None:
        """The next question in which something awaits a mark."""
        every = list(self.room.questions.values())
        at = every.index(question)
        for other in every[at + 1 :] + every[:at]:
            if any(awaits(each, other.name) for each in self.room.graded(other.notebook)):
                return other
        return None


class Action(Handler):
    """A form of one of the pages."""

    def post(self, name: str) -> None:
        if not (act := getattr(self, f"do_{name}", None)):
            raise LookupError("There is no such action.")
        with self.room.session() as db:
            said = act(db, self.sent())
        self.settings["on_change"]()
        self.finish({"said": said or ""})

    def do_names(self, db: Database, sent: Sent) -> None:
        self.settings["shows_names"] ^= {self.marker.name}

    def do_rubric(self, db: Database, sent: Sent) -> str:
        question = self.room.question(sent["notebook"], sent["part"])
        if version(self.room.rubric(db, question)) != sent["rubric"]:
            raise ValueError("Someone else has changed the rubric meanwhile. Close this, and look at theirs.")
        items = []
        for row in sent["items"]:
            if not (text := " ".join(checked_text(row["text"]).split())):
                raise ValueError("Every item needs a text.")
            points = parse_points(row["points"])
            if abs(points) > question.points:
                raise ValueError(
                    f"{number(points)} is beyond the question's {counted(question.points, 'point')}."
                )
            items.append(rubrics.Item(row["id"] or secrets.token_hex(4), text, points))
        rubric = rubrics.Rubric(tuple(items), question.points)
        changed = rubrics.revise(db, question.notebook, question.name, rubric, self.marker.name)
        return f"The rubric is saved. {counted(changed, 'mark')} changed with it."

    def do_group(self, db: Database, sent: Sent) -> str:
        question = self.room.question(sent["notebook"], sent["part"])
        where, who = (question.notebook, question.name), self.marker.name
        mark = None
        if "withdraw" not in sent:
            if not sent["score"].strip():
                raise ValueError("There is no mark yet. Type one.")
            score = in_range(parse_points(sent["score"]), question.points)
            mark = groups.GroupMark(score / (question.points or 1), checked_text(sent["comment"]), who)
        now = groups.read(db, *where).get(sent["group"])
        if version(now) != sent["seen"] and now != mark:
            what = (
                f"{now.who} gave it {number(now.share * question.points)}"
                if now
                else "Its mark was withdrawn"
            )
            raise ValueError(f"This group has changed meanwhile: {what}. Load the page again to change that.")
        groups.give(db, self.room.folder, *where, sent["group"], mark, who)
        self.room.catch_up(db)
        if not mark:
            return "The mark is withdrawn."
        marks = [each.marks.get(question.name) for each in self.room.graded(question.notebook)]
        count = sum(groups.group_of(each) == sent["group"] for each in marks if each)
        return f"Saved for {counted(count, 'student')}, and for late work."

    def do_settle(self, db: Database, sent: Sent) -> str:
        key = self._key(sent)
        decisions.settle(db, key, sent["doubt"], self.marker.name)
        self._update_gradebook(db, key)
        return "Settled."

    def do_reopen(self, db: Database, sent: Sent) -> str:
        key = self._key(sent)
        decisions.reopen(db, key, sent["doubt"], self.marker.name)
        self._update_gradebook(db, key)
        return "Reopened."

    def do_choose(self, db: Database, sent: Sent) -> str:
        key = self._key(sent)
        decisions.choose(db, key, int(sent["attempt"]), self.marker.name)
        groups.apply_group_marks(db, self.room.folder, self.room.standings[key].team)
        self._update_gradebook(db, key)
        return "That attempt counts now."

    def do_invite(self, db: Database, sent: Sent) -> str:
        self._instructor_only()
        return f"{markers.add(db, sent['name']).name} has a link."

    def do_remove(self, db: Database, sent: Sent) -> str:
        self._instructor_only()
        if sent["name"] == self.marker.name:
            raise ValueError("You cannot remove yourself.")
        markers.remove(db, sent["name"])
        return f"The link of {sent['name']} no longer works. Their marks stay."

    def _instructor_only(self) -> None:
        if not self.marker.is_instructor:
            self.refuse(403, "Only the instructor can change the team.")

    def _key(self, sent: Sent) -> Key:
        return Key(sent["notebook"], self.room.student(sent["student"]))

    def _update_gradebook(self, db: Database, key: Key) -> None:
        """Brings nbgrader's tables into step."""
        gradebook.refresh(db, key.assignment, self.room.standings[key].team)
