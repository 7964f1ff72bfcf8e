"""When Moodle's work was handed in. Its download has no times, and a worksheet gives only the latest."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from grader.records import lateness
from grader.records.attempts import Upload
from grader.records.deadlines import Terms, in_zone, spelled, to_end_of_minute
from grader.records.facts import Sheet, SheetRow

# No two time zones are further apart, and they differ by a whole number of these.
WIDEST_ZONES, ZONE_STEP = timedelta(hours=26), timedelta(minutes=15)


class WorksheetReport(NamedTuple):
    """What one worksheet says of one student's or one group's submission."""

    sheet: str
    time: datetime | None
    due: datetime | None
    state: str
    late: tuple[int, int] | None
    has_due_date: bool

    @classmethod
    def of(cls, sheet: Sheet, rows: Sequence[SheetRow], terms: Terms) -> "WorksheetReport":
        """A group has the latest due date of any member."""
        time, due = max(row.time for row in rows), max(row.due for row in rows)
        state = rows[0].state
        return cls(
            sheet.digest,
            # When a submission is reopened, Moodle shows that time instead.
            in_zone(datetime.fromisoformat(time), terms.zone) if time and state != "reopened" else None,
            to_end_of_minute(in_zone(datetime.fromisoformat(due), terms.zone)) if due else None,
            state,
            min(row.late for row in rows) if state == "submitted" else None,
            sheet.has_due_date,
        )

    def applied_to(self, upload: Upload, due: datetime | None) -> Upload:
        """The upload with this time. What Status says of lateness is dropped if the due date has moved."""
        late = self.late if self.due == due else None
        return replace(
            upload, time=self.time, last_time=self.time, due=due, late=late, is_late_binding=self.has_due_date
        )


class Version(NamedTuple):
    """One state of a submission, and the sheets that a download of it was given with."""

    upload: Upload
    sheets: frozenset[str]


def timed(
    versions: Sequence[Version], said: Sequence[WorksheetReport], terms: Terms, student: str
) -> list[Upload]:
    """The uploads, in the same order, with what the worksheets say of them. `said` has the oldest first."""
    due = max((statement.due for statement in said if statement.due), default=None)
    dated = _without_other_zones([statement for statement in said if statement.time], terms)
    dated.sort(key=lambda statement: (statement.time, statement.due == due))
    paired = [
        [
            statement
            for statement in dated
            if statement.sheet in version.sheets or statement.time == version.upload.time
        ]
        for version in versions
    ]
    *older, newest = _oldest_first(versions, paired)
    chosen = _chosen(older, newest, versions, paired, dated)
    uploads = [
        chosen[at].applied_to(version.upload, due) if at in chosen else replace(version.upload, due=due)
        for at, version in enumerate(versions)
    ]
    others = {chosen[at].time for at in older if at in chosen}
    doubts = _doubts_of_time(uploads[newest], paired[newest], others, dated, terms, student)
    state = chosen[newest].state if newest in chosen else said[-1].state
    if state == "draft":
        doubts["draft"] = "Moodle has this as a draft that was not submitted."
    elif state == "reopened" and not uploads[newest].time and terms.due:
        doubts["reopened"] = "The submission was reopened, so Moodle does not say when this was handed in."
    withdrawn = replace(uploads[newest], due=said[-1].due, late=None) if said[-1].due != due else None
    if due and withdrawn and _is_later(withdrawn, uploads[newest], terms, student):
        doubts["extension"] = f"The newest worksheet no longer gives until {spelled(due, terms.zone)}."
    if doubts:
        uploads[newest] = replace(uploads[newest], doubts=uploads[newest].doubts | doubts)
    return uploads


def _without_other_zones(dated: list[WorksheetReport], terms: Terms) -> list[WorksheetReport]:
    """A worksheet that was saved in another time zone gives way to one whose time agrees with its Status."""
    if len({statement.time for statement in dated}) < 2:
        return dated
    agreeing = [
        statement
        for statement in dated
        if not lateness.of(terms, "", statement.applied_to(Upload(), statement.due)).dispute
    ]

    def is_shifted(one: WorksheetReport, other: WorksheetReport) -> bool:
        assert one.time and other.time
        apart = abs(one.time - other.time)
        return one.has_due_date and one.late == other.late and apart <= WIDEST_ZONES and not apart % ZONE_STEP

    return [
        statement
        for statement in dated
        if statement in agreeing or not any(is_shifted(statement, other) for other in agreeing)
    ]


def _oldest_first(versions: Sequence[Version], paired: Sequence[Sequence[WorksheetReport]]) -> list[int]:
    """The versions' positions, by their worksheets' times or, if one has none, their downloads'."""
    times = [
        [statement.time for statement in own if statement.time] or list(filter(None, [version.upload.time]))
        for version, own in zip(versions, paired, strict=True)
    ]

    def age(at: int) -> tuple[object, ...]:
        upload = versions[at].upload
        return (*((times[at][-1], times[at][0]) if all(times) else ()), upload.saved, upload.digest)

    return sorted(range(len(versions)), key=age)


def _chosen(
    older: Sequence[int],
    newest: int,
    versions: Sequence[Version],
    paired: Sequence[Sequence[WorksheetReport]],
    dated: Sequence[WorksheetReport],
) -> dict[int, WorksheetReport]:
    """Each version has the latest time that it came with, and that is not a newer version's."""
    chosen: dict[int, WorksheetReport] = {}
    before = None
    for at in (at for at in (newest, *reversed(older)) if paired[at]):
        earlier = [
            statement
            for statement in paired[at]
            if statement.time and (not before or statement.time < before)
        ]
        chosen[at] = earlier[-1] if earlier else paired[at][0]
        before = chosen[at].time
    taken = {chosen[at].time if at in chosen else versions[at].upload.time for at in older}
    own = chosen[newest].time if newest in chosen else versions[newest].upload.time
    if dated and (not own or own in taken) and dated[-1].time not in taken:
        chosen[newest] = dated[-1]
    # A later worksheet may have more to say of the same hand-in.
    return {
        at: [statement for statement in dated if statement.time == first.time][-1]
        for at, first in chosen.items()
    }


def _doubts_of_time(
    upload: Upload,
    paired: Sequence[WorksheetReport],
    others: set[datetime | None],
    dated: Sequence[WorksheetReport],
    terms: Terms,
    student: str,
) -> dict[str, str]:
    if not upload.time or not dated or not dated[-1].time:
        return {}
    if dated[-1].time > upload.time:
        when = spelled(dated[-1].time, terms.zone)
        return {"download": f"Moodle has a later submission, of {when}, that no download has held yet."}
    if upload.time in others and terms.due:
        return {"worksheet": "The worksheet is older than this attempt, so its time is not known."}
    first = next((statement for statement in paired if statement.time not in others), None)
    if (
        first
        and first.time
        and first.time < upload.time
        and _is_later(upload, first.applied_to(upload, upload.due), terms, student)
    ):
        when = spelled(first.time, terms.zone)
        return {
            "worksheet": f"An earlier worksheet that came with the same files gives their time as {when}."
        }
    return {}


def _is_later(one: Upload, other: Upload, terms: Terms, student: str) -> bool:
    return lateness.of(terms, student, one).days > lateness.of(terms, student, other).days
