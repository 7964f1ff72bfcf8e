"""Puts what the downloads and sheets say of people into ids that can be compared.

Moodle's numbers hold for one assignment, a column of somebody's own roster may hold the LMS's ids or others,
and a download names a group just as it names a person.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from grader.names import is_alike, is_same_name, loose_id, plain, spellings
from grader.notebooks.naming import split_name
from grader.records.facts import (
    ANONYMOUS,
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    EMAIL,
    FILE,
    MOODLE,
    ORG_ID,
    RECORD,
    Mention,
    Receipt,
    Sheet,
    SheetRow,
    Use,
    kind_of,
    value_of,
)

# Kinds of id that are made here: a group in one assignment, a row that has no id, a number in a worksheet
# of no known assignment, and a Blackboard file whose username is one of several.
GROUP, LINE, STRAY_NUMBER, UNCLEAR = "Group", "Line", "Worksheet", "Unclear"
LASTING = (CANVAS, BLACKBOARD, BRIGHTSPACE)


class Mentions:
    def __init__(self, receipts: Mapping[str, Receipt], sheets: Mapping[str, Sheet], uses: Sequence[Use]):
        self._receipts, self._sheets = receipts, sheets
        # By receipt.
        self.authors: dict[str, Mention] = {}
        # By sheet, one for each row.
        self.rows: dict[str, list[Mention]] = {}
        # By assignment, the sheets that speak of it, the oldest first. Another's worksheet is not among them.
        self.sheets_of: dict[str, list[Sheet]] = defaultdict(list)
        # Pairs that an id may or may not link, with the reason.
        self.unclear: list[tuple[Mention, Mention, str]] = []
        # The receipts that were picked out of another assignment's download in Moodle, each with the time in
        # that one's worksheet. It is empty if none was given.
        self.strays: dict[str, str] = {}

        by_assignment: dict[str, dict[str, Receipt]] = defaultdict(dict)
        for receipt_id, receipt in receipts.items():
            by_assignment[split_name(receipt.notebook)[0]][receipt_id] = receipt
        given: dict[str, dict[str, str]] = defaultdict(dict)
        for use in uses:
            given[use.assignment].setdefault(use.sheet, use.purpose)
        self._times_given = Counter(digest for own in given.values() for digest in own)
        numbered_in = _numbered_elsewhere(by_assignment)
        for assignment in sorted((by_assignment.keys() | given.keys()) - {""}):
            own, elsewhere = by_assignment[assignment], numbered_in[assignment]
            native = (receipt for receipt in own.values() if receipt.author not in elsewhere)
            self._take_sheets(assignment, given[assignment], native)
            self._take_authors(assignment, own, elsewhere)
        self._complete_usernames()
        self._take_rows()
        self._confine_shared_names()

    def _take_sheets(self, assignment: str, given: Mapping[str, str], receipts: Iterable[Receipt]) -> None:
        """Leaves out a worksheet that numbers the students otherwise than this assignment does.

        Moodle gives new numbers for each assignment, so that worksheet is another assignment's.
        """
        sheets = [sheet for digest, sheet in self._sheets.items() if digest in given]
        groups = _group_names(sheets)
        numbered = {
            number: Mention(receipt.author.ids, receipt.author.name)
            for receipt in receipts
            if (number := _id_of(receipt.author, MOODLE)) and plain(receipt.author.name) not in groups
        }
        foreign = set()
        worksheets = [sheet for sheet in reversed(sheets) if sheet.is_worksheet]
        worksheets.sort(key=lambda sheet: (self._times_given[sheet.digest], given[sheet.digest] == "export"))
        for sheet in worksheets:
            if _numbers_otherwise(sheet, numbered):
                foreign.add(sheet.digest)
            elif len(worksheets) > 1:
                numbered = {_id_of(row, MOODLE): Mention(row.ids, row.name) for row in sheet.rows} | numbered
        self.sheets_of[assignment] = [sheet for sheet in sheets if sheet.digest not in foreign]

    def _take_authors(
        self, assignment: str, receipts: Mapping[str, Receipt], numbered_in: Mapping[Mention, str]
    ) -> None:
        sheets = self.sheets_of[assignment]
        groups = _group_names(sheets)
        names = {plain(row.name) for sheet in sheets if groups for row in sheet.rows}
        by_number: dict[str, list[SheetRow]] = defaultdict(list)
        for row in (row for sheet in sheets if sheet.is_worksheet for row in sheet.rows):
            by_number[_id_of(row, MOODLE)].append(row)
        has_group_work = any(plain(receipt.author.name) in groups for receipt in receipts.values())
        revealed = _revealed(receipts.values())
        for receipt_id, receipt in receipts.items():
            author = revealed.get(receipt.author, receipt.author)
            rows = by_number.get(number, []) if (number := _id_of(author, MOODLE)) else []
            if rows and not any(row.name for row in rows):  # the download calls everybody "Participant"
                author = author if plain(author.name) in groups else Mention(author.ids)
            title = author.name or _id_of(author, BLACKBOARD)
            is_named_as_group = plain(title) in groups and plain(title) not in names
            # The number of a group that no sheet lists may equal a participant's.
            has_anothers_number = (
                has_group_work and rows and not any(is_alike(author.name, row.name) for row in rows)
            )
            if (
                receipt.upload.origin
                and not receipt.upload.team
                and (is_named_as_group or has_anothers_number)
            ):
                author = Mention((f"{GROUP} {assignment}:{number or plain(title)}",), title)
            numbering = assignment if rows else numbered_in.get(author, assignment)
            if numbering != assignment:
                self.strays[receipt_id] = self._time_in_worksheets(receipt)
            self.authors[receipt_id] = Mention(_within(numbering, author.ids), author.name)

    def _time_in_worksheets(self, receipt: Receipt) -> str:
        """The earliest in the worksheets that it was given with."""
        rows = (row for digest in self._sheets.keys() & receipt.sheets for row in self._sheets[digest].rows)
        number = _id_of(receipt.author, MOODLE)
        return min((row.time for row in rows if row.time and _id_of(row, MOODLE) == number), default="")

    def _confine_shared_names(self) -> None:
        """A file's name that several students bear may mean another of them in each assignment."""
        files = {key: author for key, author in self.authors.items() if kind_of(author.ids[0]) == FILE}
        if not files:
            return
        by_spelling = defaultdict(list)
        for mention in {*self.authors.values(), *(row for rows in self.rows.values() for row in rows)}:
            for spelling in spellings(mention.name):
                by_spelling[spelling].append(mention)
        for key, author in files.items():
            label = value_of(author.ids[0])
            alike = (other for spelling in spellings(label) for other in by_spelling.get(spelling, ()))
            bearers = {other.ids[0] for other in alike if is_same_name(label, other.name)}
            if len(bearers) > len(set(map(kind_of, bearers))):  # two ids of one kind are two people
                assignment = split_name(self._receipts[key].notebook)[0]
                self.authors[key] = Mention((f"{FILE} {assignment}:{label}", *author.ids[1:]), author.name)

    def _complete_usernames(self) -> None:
        """A Blackboard file's name may hold one of several usernames. Takes the one that somebody has."""
        cut = {key: receipt for key, receipt in self._receipts.items() if receipt.other_usernames}
        if not cut:
            return
        certain = [self.authors[key] for key in self._receipts.keys() - cut.keys()]
        certain += [Mention(row.ids, row.name) for sheet in self._sheets.values() for row in sheet.rows]
        holders = {value_of(an_id).casefold(): mention for mention in certain for an_id in mention.ids}
        for key, receipt in cut.items():
            readings = [_id_of(receipt.author, BLACKBOARD), *receipt.other_usernames]
            fits = [reading for reading in readings if reading.casefold() in holders]
            if len(fits) == 1:
                self.authors[key] = Mention((f"{BLACKBOARD}:{fits[0]}",))
            elif fits:
                self.authors[key] = Mention((f"{UNCLEAR}:{max(fits, key=len)}",))
                why = f"The file's name may mean the username {' or '.join(fits)}."
                self.unclear += [(self.authors[key], holders[reading.casefold()], why) for reading in fits]

    def _take_rows(self) -> None:
        assignments_of: dict[str, list[str]] = defaultdict(list)
        for assignment, sheets in self.sheets_of.items():
            for sheet in sheets:
                assignments_of[sheet.digest].append(assignment)
        columns, conflicts = self._columns_of_lms_ids()
        unclear = defaultdict(list)
        for one, other, why in self.unclear:
            unclear[other].append((one, why))
        self.unclear = [pair for pair in self.unclear if pair[1] in self.authors.values()]
        for digest, sheet in self._sheets.items():
            kinds = {kind_of(an_id) for row in sheet.rows for an_id in row.ids}
            aliases = {column: lms for lms, column in columns.items() if lms not in kinds}
            self.rows[digest] = []
            for line, row in enumerate(sheet.rows, 1):
                ids, possible_authors = list(row.ids), unclear.get(Mention(row.ids, row.name), [])
                if number := sheet.is_worksheet and _id_of(row, MOODLE):
                    ids.remove(f"{MOODLE}:{number}")
                    numbers = [f"{MOODLE} {assignment}:{number}" for assignment in assignments_of[digest]]
                    ids = [*(numbers or [f"{STRAY_NUMBER} {digest[:6]}:{number}"]), *ids]
                for an_id in (an_id for an_id in row.ids if kind_of(an_id) in aliases):
                    if author := conflicts.get((digest, an_id)):
                        why = f"{sheet.file_name} gives this id to {row.name}, and this name to another row."
                        possible_authors = [*possible_authors, (author, why)]
                    else:
                        ids.append(f"{aliases[kind_of(an_id)]}:{value_of(an_id)}")
                if all(kind_of(an_id) == EMAIL for an_id in ids):
                    ids.append(f"{LINE} {digest[:6]}:{line}")
                self.rows[digest].append(mention := Mention(tuple(ids), row.name))
                self.unclear += [(author, mention, why) for author, why in possible_authors]

    def _columns_of_lms_ids(self) -> tuple[dict[str, str], dict[tuple[str, str], Mention]]:
        """For each kind of the downloads' ids, the column that holds them too, unless names speak against it.

        Also the authors whose id is in one row of a sheet, and whose name is in another.
        """
        by_value = defaultdict(list)
        for author in dict.fromkeys(self.authors.values()):
            for an_id in (an_id for an_id in author.ids if kind_of(an_id) in (*LASTING, ORG_ID)):
                by_value[loose_id(value_of(an_id))].append((kind_of(an_id), author))
        in_downloads = {kind for own in by_value.values() for kind, _ in own}
        downloaded_names = {
            name for own in by_value.values() for _, author in own for name in spellings(author.name)
        }
        support: Counter[tuple[str, str]] = Counter()
        conflicts = {}
        for digest, sheet in self._sheets.items() if by_value else ():
            names = {spelling for row in sheet.rows for spelling in spellings(row.name)}
            are_names_useless = names.isdisjoint(downloaded_names)
            for row in sheet.rows:
                for an_id in row.ids:
                    column = kind_of(an_id)
                    if column in in_downloads or column in (EMAIL, FILE, RECORD) or column.startswith(MOODLE):
                        continue
                    for kind, author in by_value.get(loose_id(value_of(an_id)), ()):
                        own = spellings(author.name)
                        if own & names and not own & spellings(row.name):
                            support[kind, column] -= 1
                            conflicts[digest, an_id] = author
                        elif is_alike(author.name, row.name) or are_names_useless:
                            support[kind, column] += 1
        ranked = sorted((count, kind, column) for (kind, column), count in support.items() if count > 0)
        return {kind: column for _, kind, column in ranked}, conflicts


def is_group(mention: Mention) -> bool:
    return mention.ids[0].startswith(f"{GROUP} ")


def _id_of(mention: Mention | SheetRow, kind: str) -> str:
    return next((value_of(an_id) for an_id in mention.ids if kind_of(an_id) == kind), "")


def _within(assignment: str, ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        f"{kind_of(an_id)} {assignment}:{value_of(an_id)}" if kind_of(an_id) in (MOODLE, ANONYMOUS) else an_id
        for an_id in ids
    )


def _numbered_elsewhere(by_assignment: Mapping[str, Mapping[str, Receipt]]) -> dict[str, dict[Mention, str]]:
    """By assignment, the authors whose number in Moodle is another assignment's, and which one's.

    A download that was read for two assignments has the numbers of the one that most of its work is for,
    or else of the one that has fewer other numbers.
    """
    authors: dict[str, set[Mention]] = defaultdict(set)
    with_notebook: dict[str, set[Mention]] = defaultdict(set)
    # An upload is known again by its download, or by its files.
    uploads: dict[str, set[object]] = defaultdict(set)
    for assignment, receipts in by_assignment.items():
        for author, upload in ((receipt.author, receipt.upload) for receipt in receipts.values()):
            if kind_of(author.ids[0]) == MOODLE:
                authors[assignment].add(author)
                uploads[assignment].add((author, upload.source, upload.saved))
                if upload.file_name:
                    with_notebook[assignment].add(author)
                    uploads[assignment].add((author, *upload.files.values()))
    found: dict[str, dict[Mention, str]] = defaultdict(dict)
    for assignment, own in authors.items():
        ranks = {
            other: (len(own & authors[other] & with_notebook[other]), -len(authors[other]))
            for other in sorted(authors)
            if not uploads[assignment].isdisjoint(uploads[other])
        }
        for other in sorted(ranks, key=ranks.__getitem__):
            shared = own & authors[other]
            if ranks[other] > (len(shared & with_notebook[assignment]), -len(own)):
                found[assignment] |= dict.fromkeys(shared, other)
    return found


def _revealed(receipts: Collection[Receipt]) -> dict[Mention, Mention]:
    """Who Canvas's anonymous authors are: an attachment has one number, whether or not names are shown."""
    named = {
        receipt.upload.order: receipt.author
        for receipt in receipts
        if receipt.upload.order and _id_of(receipt.author, CANVAS)
    }
    anonymous = (receipt for receipt in receipts if named and _id_of(receipt.author, ANONYMOUS))
    return {
        receipt.author: named[receipt.upload.order] for receipt in anonymous if receipt.upload.order in named
    }


def _group_names(sheets: Iterable[Sheet]) -> set[str]:
    return set(map(plain, {group for sheet in sheets for row in sheet.rows for group in row.groups})) - {""}


def _numbers_otherwise(sheet: Sheet, numbered: Mapping[str, Mention]) -> bool:
    """Whether it gives one student's number to another, or numbers the same students anew."""
    rows = {_id_of(row, MOODLE): row for row in sheet.rows}
    shared = [(known, rows[number]) for number, known in numbered.items() if number in rows]
    differing = [(known, row) for known, row in shared if plain(known.name) != plain(row.name)]
    if shared and not differing:
        return False
    addresses = defaultdict(set)
    for row in sheet.rows:
        addresses[plain(row.name)].add(_id_of(row, EMAIL))
    addresses.pop("", None)
    if shared:
        is_anothers = any(plain(known.name) in addresses for known, _ in differing)
        return is_anothers or not any(is_alike(known.name, row.name) for known, row in shared)
    return any(
        not (address := _id_of(known, EMAIL)) or addresses[plain(known.name)] & {address, ""}
        for known in numbered.values()
        if plain(known.name) in addresses
    )
