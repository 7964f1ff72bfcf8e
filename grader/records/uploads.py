"""Each student's attempts, from all the receipts that are credited to them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from grader.notebooks.naming import split_name
from grader.records import worksheet_times
from grader.records.attempts import Key, Upload
from grader.records.crediting import Credit
from grader.records.deadlines import Terms, in_zone
from grader.records.facts import MOODLE, Mention, Sheet, SheetRow
from grader.records.mentions import Mentions
from grader.records.worksheet_times import Version, WorksheetReport

DIFFERENT_WORK = "Members of the team handed in different work. The newest counts for all of them."
# The fields in which two copies of a notebook in one upload differ.
OF_ONE_COPY = ("file_name", "is_spare", "notes", "receipts")

# By student and notebook, and then by digest.
Uploads = dict[Key, dict[str, Upload]]


def uploads(
    credits: Sequence[Credit],
    mentions: Mentions,
    student_of: Callable[[Mention], str],
    terms: Mapping[str, Terms],
) -> Uploads:
    sent: dict[tuple[str, tuple[str, ...]], list[Credit]] = defaultdict(list)
    for credit in credits:
        if credit.id in mentions.strays:
            credit = _as_stray(credit, mentions.strays[credit.id])
        if credit.receipt.is_attempt:
            sent[credit.receipt.notebook, credit.senders].append(credit)
    worksheets = {
        assignment: [
            (sheet, _rows_by_student(sheet, mentions, student_of)) for sheet in sheets if sheet.is_worksheet
        ]
        for assignment, sheets in mentions.sheets_of.items()
    }
    found: Uploads = defaultdict(dict)
    # By team, the notebook that each member sent last.
    last_sent: dict[tuple[str, tuple[str, ...]], set[str]] = defaultdict(set)
    for (notebook, senders), own in sorted(sent.items()):
        assignment = split_name(notebook)[0]
        said = [
            WorksheetReport.of(sheet, rows, terms[assignment])
            for sheet, by_student in worksheets.get(assignment, ())
            if (rows := [by_student[student] for student in senders if student in by_student])
        ]
        by_digest = _of_senders(own, said, terms[assignment])
        for credit in own:
            digest, upload = next(pair for pair in by_digest.items() if credit.id in pair[1].receipts)
            for student in credit.students:
                # The LMS has a place for feedback only where the student is an author.
                shared = upload if student in senders else replace(upload, origin="")
                known = found[Key(notebook, student)].setdefault(digest, shared)
                if credit.id not in known.receipts:
                    found[Key(notebook, student)][digest] = _merged([known, shared])
        usable = [upload for upload in by_digest.values() if upload.file_name and not upload.is_spare]
        if usable and (team := own[-1].team):
            last = max(usable, key=_age)
            last_sent[notebook, team].add(last.files[last.file_name])
    for key in (
        Key(notebook, mate) for (notebook, team), own in last_sent.items() if len(own) > 1 for mate in team
    ):
        for digest, upload in found[key].items():
            found[key][digest] = replace(upload, doubts=upload.doubts | {"team": DIFFERENT_WORK})
    return found


def _as_stray(credit: Credit, time: str) -> Credit:
    """It has no place in this assignment in Moodle, whose worksheet therefore does not tell its time."""
    upload = replace(credit.receipt.upload, origin="", time=datetime.fromisoformat(time) if time else None)
    is_attempt = credit.receipt.is_attempt and upload.failure != "missing"
    return credit._replace(receipt=replace(credit.receipt, upload=upload, is_attempt=is_attempt))


def _rows_by_student(
    sheet: Sheet, mentions: Mentions, student_of: Callable[[Mention], str]
) -> dict[str, SheetRow]:
    return dict(zip(map(student_of, mentions.rows[sheet.digest]), sheet.rows, strict=True))


def _of_senders(
    credits: Sequence[Credit], said: Sequence[WorksheetReport], terms: Terms
) -> dict[str, Upload]:
    """What one student or group sent, by digest."""
    sightings = _by_attempt(credits)
    found = {
        digest: _merged(_with_corrected_times([_as_attempt(credit, terms) for credit in own]))
        for digest, own in sightings.items()
    }
    if len(found) > 1:
        found = _with_spares_no_newer(_with_first_times(found))
    if not said:
        return found
    # Copies of a notebook that came together share their time.
    copies: dict[str, list[str]] = defaultdict(list)
    for digest, upload in found.items():
        if upload.origin.startswith(f"{MOODLE}/"):
            copies[repr(sorted(upload.files.items())) if upload.files else digest].append(digest)
    versions = [
        Version(
            found[first], frozenset(sheet for credit in sightings[first] for sheet in credit.receipt.sheets)
        )
        for first, *_ in copies.values()
    ]
    timed = worksheet_times.timed(versions, said, terms, credits[0].senders[0]) if versions else []
    for (first, *others), upload in zip(copies.values(), timed, strict=True):
        for digest in others:
            own = found[digest]
            doubts = upload.doubts | own.doubts
            found[digest] = replace(
                upload, **{name: getattr(own, name) for name in OF_ONE_COPY}, doubts=doubts
            )
        found[first] = upload
    return found


def _by_attempt(credits: Sequence[Credit]) -> dict[str, list[Credit]]:
    """By the attempt's digest, the receipts that hold it.

    A loose file that has no time joins the same work that has one, whatever it is called: the instructor
    may have renamed it in giving it its time.
    """
    read = [credit.receipt.upload for credit in credits if credit.receipt.upload.source]
    timed = {_content(upload): upload.digest for upload in read if upload.time and len(read) > 1}
    found = defaultdict(list)
    for credit in credits:
        upload = credit.receipt.upload
        is_loose = upload.source and upload.file_name and not (upload.time or upload.origin)
        found[timed.get(_content(upload), upload.digest) if timed and is_loose else upload.digest].append(
            credit
        )
    return found


def _with_corrected_times(sightings: Sequence[Upload]) -> list[Upload]:
    """A time that was typed into a folder replaces those that were typed there before for the same files."""
    typed = sorted(filter(_has_typed_time, sightings), key=lambda upload: upload.saved)
    times = {upload.source: upload.time for upload in typed}
    return [
        replace(upload, time=times[upload.source], last_time=times[upload.source])
        if _has_typed_time(upload)
        else upload
        for upload in sightings
    ]


def _has_typed_time(upload: Upload) -> bool:
    """Even one that could not be read. nbgrader's exchange writes microseconds, and people do not."""
    is_typed = not upload.time.microsecond if upload.time else "time" in upload.doubts
    return is_typed and bool(upload.source) and not upload.origin


def _content(upload: Upload) -> tuple[str, ...]:
    """The same for the same files, even if the notebook has another name."""
    return upload.work, *sorted(upload.files.values())


def _with_first_times(found: Mapping[str, Upload]) -> dict[str, Upload]:
    """Files that came in time do not become late by being sent again with the notebook renamed."""
    content = {digest: _content(upload) for digest, upload in found.items()}
    first: dict[tuple[str, ...], datetime] = {}
    for digest, upload in found.items():
        if upload.time:
            first[content[digest]] = min(upload.time, first.get(content[digest], upload.time))
    return {
        digest: replace(upload, time=first[content[digest]]) if upload.time else upload
        for digest, upload in found.items()
    }


def _with_spares_no_newer(found: Mapping[str, Upload]) -> dict[str, Upload]:
    """A spare copy is as old as those that it came with, even if only a later run has recorded it."""

    def first_saved(spare: Upload) -> float:
        return min(upload.saved for upload in found.values() if upload.files == spare.files)

    return {
        digest: replace(upload, saved=first_saved(upload)) if upload.is_spare else upload
        for digest, upload in found.items()
    }


def _as_attempt(credit: Credit, terms: Terms) -> Upload:
    upload = credit.receipt.upload
    time = upload.time and in_zone(upload.time, terms.zone)
    return replace(
        upload,
        time=time,
        last_time=upload.last_time or time,
        team=list(credit.team),
        group=credit.group or upload.group,
        receipts=[credit.id],
    )


def _merged(sightings: Sequence[Upload]) -> Upload:
    """Makes one attempt of the same files that were handed in more than once. It keeps its first time."""
    if len(sightings) == 1:
        return sightings[0]
    times = [time for upload in sightings for time in (upload.time, upload.last_time) if time]
    # What an earlier format kept has no source, and gives way to a download that is read now.
    latest = max(sightings, key=lambda upload: (bool(upload.source), _age(upload)))
    placed = max(sightings, key=lambda upload: (bool(upload.origin), upload is latest, _age(upload)))
    first = min(sightings, key=lambda upload: (not upload.time, upload.time and upload.time.timestamp()))
    return replace(
        latest,
        time=first.time,
        due=first.due,
        late=first.late,
        is_late_binding=first.is_late_binding,
        last_time=max(times, default=None),
        order=max(upload.order for upload in sightings),
        origin=placed.origin,
        is_in_place=any(upload.is_in_place for upload in sightings),
        saved=min(upload.saved for upload in sightings),
        receipts=sorted({receipt for upload in sightings for receipt in upload.receipts}),
    )


def _age(upload: Upload) -> tuple[float, int, float, list[str]]:
    return (
        upload.last_time.timestamp() if upload.last_time else 0,
        upload.order,
        upload.saved,
        upload.receipts,
    )
