"""Whose work each receipt is. It is a group's only if the download or the instructor has said so."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from grader.names import plain
from grader.notebooks.naming import split_name
from grader.records.facts import FILE, Mention, Receipt, Sheet, Use, kind_of, value_of
from grader.records.mentions import GROUP, Mentions, is_group

# By name, the members of each group or team.
Groups = dict[str, tuple[str, ...]]


class Credit(NamedTuple):
    id: str
    receipt: Receipt
    # Whom the LMS knows as its authors: one student, or a group's members.
    senders: tuple[str, ...]
    # Who gets it as an attempt.
    students: tuple[str, ...]
    # All who share it, if it is group work.
    team: tuple[str, ...] = ()
    # The name of the group, if it is the LMS's.
    group: str = ""


class Crediting:
    def __init__(self, mentions: Mentions, uses: Sequence[Use], student_of: Callable[[Mention], str]) -> None:
        self._mentions, self._student_of = mentions, student_of
        # By assignment: the groups in any of its sheets, and those in the sheets given with --teams.
        self.groups: dict[str, Groups] = defaultdict(dict)
        self.teams: dict[str, Groups] = defaultdict(dict)
        authors = {author for author in mentions.authors.values() if is_group(author)}
        for assignment, sheets in mentions.sheets_of.items():
            of_teams = [sheet for sheet in sheets if Use(sheet.digest, assignment, "teams") in uses]
            self.teams[assignment] = self._members(of_teams)
            own = (author for author in authors if kind_of(author.ids[0]) == f"{GROUP} {assignment}")
            self.groups[assignment] = self._members(_by_authority(sheets, of_teams, own))

    def credits(self, receipts: Mapping[str, Receipt], former_ids: Mapping[str, str]) -> list[Credit]:
        """`former_ids` gives the student who had each id in a folder of an earlier format."""
        members = self._members_of_authors(receipts)
        team_of = {
            (assignment, student): team
            for assignment, teams in self.teams.items()
            for team in teams.values()
            for student in team
        }
        found = []
        for key, receipt in receipts.items():
            author, assignment = self._mentions.authors[key], split_name(receipt.notebook)[0]
            own = (self._student_of(author),)
            if group := members.get((assignment, author)):
                is_of_lms = is_group(author)
                found.append(Credit(key, receipt, group, group, group, author.name if is_of_lms else ""))
            elif receipt.is_migrated:  # an earlier format has said who shares it
                team = tuple(sorted({former_ids.get(mate, mate) for mate in receipt.upload.team}))
                found.append(Credit(key, receipt, team or own, own, team))
            elif len(team := team_of.get((assignment, own[0]), own)) > 1:
                found.append(Credit(key, receipt, own, team, team))
            else:
                found.append(Credit(key, receipt, own, own, group=author.name if is_group(author) else ""))
        return _without_corrected(found)

    def _members(self, sheets: Iterable[Sheet]) -> Groups:
        """For each student, the last sheet that lists them and has groups decides."""
        groups_of = {}
        for sheet in (sheet for sheet in sheets if any(row.groups for row in sheet.rows)):
            for row, mention in zip(sheet.rows, self._mentions.rows[sheet.digest], strict=True):
                groups_of[self._student_of(mention)] = row.groups
        found = defaultdict(list)
        for student, groups in sorted(groups_of.items()):
            for group in groups:
                found[group].append(student)
        return {group: tuple(members) for group, members in found.items()}

    def _members_of_authors(
        self, receipts: Mapping[str, Receipt]
    ) -> dict[tuple[str, Mention], tuple[str, ...]]:
        """The students behind each author that is not one student.

        That is a group in a download, under any name that it has had, or a file named after a team.
        """
        authors: dict[str, set[Mention]] = defaultdict(set)
        for key, receipt in receipts.items():
            authors[split_name(receipt.notebook)[0]].add(self._mentions.authors[key])
        found = {}
        for assignment, own in authors.items():
            groups, teams = _Names(self.groups[assignment]), _Names(self.teams[assignment])
            names, bearers = defaultdict(set), defaultdict(set)
            for author in filter(is_group, own):
                names[author.ids].add(author.name)
                bearers[author.name].add(author.ids)
            listed = {student for team in self.teams[assignment].values() for student in team}
            for author in own:
                if is_group(author):
                    unique = [name for name in names[author.ids] if len(bearers[name]) == 1]
                    found[assignment, author] = tuple(sorted({m for name in unique for m in groups[name]}))
                elif listed and kind_of(author.ids[0]) == FILE and self._student_of(author) not in listed:
                    found[assignment, author] = teams[value_of(author.ids[0])]
        return found


class _Names:
    """Finds a group by the name in a download, from which an LMS may have dropped signs and spaces."""

    def __init__(self, groups: Groups) -> None:
        self._groups, self._by_plain = groups, defaultdict(list)
        for name in groups:
            self._by_plain[plain(name)].append(name)

    def __getitem__(self, name: str) -> tuple[str, ...]:
        fits = self._by_plain.get(plain(name), [])
        if len(fits) > 1:
            fits = [group for group in fits if group.replace("_", " ") == name.replace("_", " ")]
        return self._groups[fits[0]] if len(fits) == 1 else ()


def _by_authority(
    sheets: Sequence[Sheet], of_teams: Sequence[Sheet], authors: Iterable[Mention]
) -> list[Sheet]:
    """The sheets in the order in which they overrule each other. `authors` are the download's groups.

    A roster that names none of those is about other groups, such as tutorials, however new it is.
    """
    names = {plain(author.name) for author in authors}

    def authority(sheet: Sheet) -> tuple[object, ...]:
        names_one = any(plain(group) in names for row in sheet.rows for group in row.groups)
        # Two columns of one file are equally new, and then the one that --teams names decides.
        return names_one or sheet.is_worksheet or sheet in of_teams, sheet.recency[:2], sheet in of_teams

    return sorted(sheets, key=authority)


def _without_corrected(credits: list[Credit]) -> list[Credit]:
    """Drops a credit from an earlier format if the same work has been read again as somebody else's.

    That format stored only its guess at whose the work was, and the download knows better.
    """
    if not any(credit.receipt.is_migrated for credit in credits):
        return credits
    read_again = defaultdict(list)
    for credit in credits:
        if not credit.receipt.is_migrated and credit.receipt.upload.file_name:
            read_again[credit.receipt.notebook, credit.receipt.upload.work].append(credit)

    def is_corrected(old: Credit) -> bool:
        origin = old.receipt.upload.origin
        same = [
            new
            for new in read_again.get((old.receipt.notebook, old.receipt.upload.work), ())
            if {*new.students} & {*old.senders}
            or (origin and f"{new.receipt.upload.origin}_".startswith(f"{origin}_"))
        ]
        return bool(same) and not any({*old.students} & {*new.students} for new in same)

    return [
        credit
        for credit in credits
        if not (credit.receipt.is_migrated and credit.receipt.upload.file_name and is_corrected(credit))
    ]
