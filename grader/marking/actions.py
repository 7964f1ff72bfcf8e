"""The requests that change something. Each is one transaction."""

import secrets
from typing import Any

from grader.marking import undo
from grader.marking.entry import EnteredMark, checked_text, parse_points, version
from grader.marking.handler import Handler
from grader.marking.questions import Question
from grader.marking.work_queue import Clash, Tab
from grader.records import (
    decisions,
    gradebook,
    groups,
    history,
    joining,
    markers,
    regrades,
    rubrics,
    source_tests,
)
from grader.records.attempts import Key
from grader.records.database import Database
from grader.records.marks import in_range
from grader.records.unmarked import awaits
from grader.wording import counted, number

Sent = dict[str, Any]


class SheetRequest(Handler):
    """Saves or only moves, and replies with the sheet to show next."""

    def post(self) -> None:
        sent = self.sent()
        tab, action = Tab(self.marker.name, sent["tab"]), sent["action"]
        saved: list[str] = []
        clash, reply = None, {}
        with self.classroom.session() as db:
            question = self.classroom.question(sent["notebook"], sent["part"])
            shown = [self.classroom.student(seen) for seen in sent.get("seen", ())]
            at = shown[0] if shown else None
            if action == "stay":
                return self.work_queue.renew(tab, question, shown)
            if action == "leave":
                return self.work_queue.release(tab)
            if action in ("save", "clear"):
                entry, versions = EnteredMark(**sent["entry"]), (sent["seen"], sent["rubric"])
                try:
                    saved = self.work_queue.save(
                        db, tab, question, entry, *versions, sent["alone"], action == "clear"
                    )
                except Clash as error:
                    clash, reply["clash"] = error, str(error)
                else:
                    reply["said"] = self._saved(question, shown) if saved else ""
                    if action == "save" and not sent["alone"]:
                        shown = self.work_queue.fetch_next(db, tab, question, at)
            elif action in ("previous", "next"):
                shown = self.work_queue.beside(question, at, 1 if action == "next" else -1)
            elif action == "open" and at:
                shown = shown if sent["alone"] else self.work_queue.pile_of(question, at)
            elif action in ("open", "skip"):
                shown = self.work_queue.fetch_next(db, tab, question, at)
            sheet = self.work_queue.open_sheet(db, tab, question, shown)
            following = None if shown else self._following(question)
            reply["html"] = self.html("sheet.html", **sheet, following=following, clash=clash)
        if saved:
            self.settings["on_change"]()
        self.finish(reply)

    def _saved(self, question: Question, students: list[str]) -> str:
        score = self.classroom.standing(question, students[0]).result.exercises[question.name].score
        if score is None:
            return "The mark is withdrawn."
        many = f" for {len(students)} identical answers" if len(students) > 1 else ""
        return f"Saved {number(score)} of {number(question.points)}{many}."

    def _following(self, question: Question) -> Question | None:
        """The next question in which something awaits a mark."""
        every = list(self.classroom.questions.values())
        at = every.index(question)
        for other in every[at + 1 :] + every[:at]:
            if any(awaits(standing, other.name) for standing in self.classroom.graded(other.notebook)):
                return other
        return None


class UndoRequest(Handler):
    """Takes back the marker's last action, or replies with a question that they must answer first."""

    def post(self) -> None:
        sent, who = self.sent(), self.marker.name
        with self.classroom.session() as db:
            if not (found := undo.last(db, who)):
                raise ValueError("There is nothing to undo.")
            number, action = found
            choice = sent["choice"] if sent.get("action") == number else ""
            if choice == "leave":
                undo.forget(db, who, number)
                earlier = undo.last(db, who)
        if choice == "leave":
            following = f" The next undo takes back {earlier[1].in_words()}." if earlier else ""
            self.finish({"said": f"It stays as it is.{following}"})
            return
        try:
            reply = self._undo(number, action, sent["question"] if choice else "")
        except (ValueError, LookupError) as error:
            cause = "What it changed is gone." if isinstance(error, KeyError) else error
            reply = {"question": f"It is too late to undo {action.in_words()}. {cause}", "can_undo": False}
        self.finish(reply | {"action": number})

    def _undo(self, number: int, action: undo.Action, answered: str) -> Sent:
        who = self.marker.name
        with self.classroom.session() as db:
            if overwritten := action.overwrites(db, self.classroom, who):
                question = "\n".join([f"Undo {action.in_words()}?", *overwritten])
                if question != answered:
                    return {"question": question, "can_undo": True}
            action.take_back(db, self.classroom, who)
            undo.forget(db, who, number)
        self.settings["on_change"]()
        return {
            "said": f"Undid {action.in_words()}.",
            "address": action.address(),
            "comment": action.comment(),
        }


class FormRequest(Handler):
    """A form of one of the pages."""

    def post(self, name: str) -> None:
        if not (act := getattr(self, f"do_{name}", None)):
            raise LookupError("There is no such action.")
        with self.classroom.session() as db:
            said = act(db, self.sent())
        self.settings["on_change"]()
        self.finish({"said": said or ""})

    def do_names(self, db: Database, sent: Sent) -> None:
        self.settings["shows_names"] ^= {self.marker.name}

    def do_rubric(self, db: Database, sent: Sent) -> str:
        question = self.classroom.question(sent["notebook"], sent["part"])
        if version(old := self.classroom.rubric(db, question)) != sent["rubric"]:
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
        if rubric == old:
            return "The rubric is as it was."
        where = question.notebook, question.name
        changed = rubrics.revise(db, *where, rubric, self.marker.name)
        before, after = list(map(vars, old.items)), list(map(vars, items))
        self._remember(db, undo.RubricEdit(*where, question.points, before, after, history.now()))
        return f"The rubric is saved. {counted(changed, 'mark')} changed with it."

    def do_group(self, db: Database, sent: Sent) -> str:
        question = self.classroom.question(sent["notebook"], sent["part"])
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
        groups.give(db, self.classroom.folder, *where, sent["group"], mark, who)
        if now != mark:
            before, after = (vars(given) if given else None for given in (now, mark))
            self._remember(db, undo.GroupMarking(*where, sent["group"], before, after))
        self.classroom.catch_up(db)
        if not mark:
            return "The mark is withdrawn."
        marks = [standing.marks.get(question.name) for standing in self.classroom.graded(question.notebook)]
        count = sum(groups.group_of(mark) == sent["group"] for mark in marks if mark)
        return f"Saved for {counted(count, 'student')}, and for late work."

    def do_settle(self, db: Database, sent: Sent) -> str:
        key = self._key(sent)
        decisions.settle(db, key, sent["doubt"], self.marker.name)
        self._update_gradebook(db, key)
        self._remember(db, undo.Settling([[*key, sent["doubt"]]]))
        return "Settled."

    def do_reopen(self, db: Database, sent: Sent) -> str:
        key = self._key(sent)
        decisions.reopen(db, key, sent["doubt"], self.marker.name)
        self._update_gradebook(db, key)
        self._remember(db, undo.Settling([[*key, sent["doubt"]]], is_reopening=True))
        return "Reopened."

    def do_choose(self, db: Database, sent: Sent) -> str:
        key = self._key(sent)
        self._remember(
            db, undo.Choosing(*key, self.classroom.standings[key].counted_id, int(sent["attempt"]))
        )
        decisions.choose(db, key, int(sent["attempt"]), self.marker.name)
        groups.apply_group_marks(db, self.classroom.folder, self.classroom.standings[key].team)
        self._update_gradebook(db, key)
        return "That attempt counts now."

    def do_falls(self, db: Database, sent: Sent) -> str:
        self.instructor_only()
        falls = regrades.waiting(self.classroom.in_alias_order())
        if version(falls) != sent["seen"]:
            raise ValueError("These have changed meanwhile. Load the page again.")
        if "accept" in sent:
            regrades.accept(db, self.classroom.folder, falls, self.marker.name)
            self._remember(db, undo.Accepting(list(map(vars, falls))))
            return f"Lowered {counted(len(falls), 'mark')}."
        regrades.turn_down(db, self.classroom.folder, falls, self.marker.name)
        self._remember(db, undo.Settling([[*fall.key, fall.doubt] for fall in falls]))
        return f"Kept {counted(len(falls), 'mark')}."

    def do_decide(self, db: Database, sent: Sent) -> str:
        self.instructor_only()
        test = source_tests.named(db, sent["notebook"], sent["test"])
        if (decision := sent["decision"]) not in source_tests.OUTCOMES:
            raise ValueError("There is no such decision.")
        source_tests.decide(db, test, decision, self.marker.name)
        gradebook.refresh(db, self.classroom.assignment)
        self._remember(db, undo.Deciding(test.notebook, test.name, test.decision))
        return f"The test {source_tests.OUTCOMES[decision]}."

    def do_people(self, db: Database, sent: Sent) -> str:
        self.instructor_only()
        one, other, is_same = sent["one"].strip(), sent["other"].strip(), "same" in sent
        answer = (joining.join if is_same else joining.part)(db, one, other, self.marker.name)
        self.classroom.follow_people(db)
        self._remember(db, undo.AnswerOnPeople(answer, one, other))
        return f"{one} and {other} are {'one person' if is_same else 'two people'}."

    def do_invite(self, db: Database, sent: Sent) -> str:
        self.instructor_only()
        return f"{markers.add(db, sent['name']).name} has a link."

    def do_remove(self, db: Database, sent: Sent) -> str:
        self.instructor_only()
        if sent["name"] == self.marker.name:
            raise ValueError("You cannot remove yourself.")
        markers.remove(db, sent["name"])
        return f"The link of {sent['name']} no longer works. Their marks stay."

    def _remember(self, db: Database, action: undo.Action) -> None:
        undo.remember(db, self.marker.name, action)

    def _key(self, sent: Sent) -> Key:
        return Key(sent["notebook"], self.classroom.student(sent["student"]))

    def _update_gradebook(self, db: Database, key: Key) -> None:
        """Brings nbgrader's tables into step."""
        gradebook.refresh(db, key.assignment, self.classroom.standings[key].team)
