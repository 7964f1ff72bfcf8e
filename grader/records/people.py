"""Who is who. Ids decide; a name links two records only where no id can; the rest is asked.

It depends on the mentions and the instructor's answers alone, and not on the order in which they came.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import NamedTuple

from grader.names import is_alike, is_same_name, loose_id, spellings
from grader.records.facts import ANONYMOUS, EMAIL, FILE, MOODLE, RECORD, TEAMS, Mention, kind_of, value_of
from grader.records.mentions import GROUP, LASTING, LINE, STRAY_NUMBER, UNCLEAR

# The kinds of id, the most trusted first. Two records with one id are one person, unless they differ in
# an id that is trusted as much or more.
FORMER_RECORD, OF_THE_LMS, OF_A_SHEET, LOGIN, OF_A_ROW, ADDRESS, OF_A_FILE = range(7)
LOGINS = ("username", "sisloginid", "login", "loginid", "netid")


class AnswerOnIds(NamedTuple):
    """The instructor's word on whether two ids are one person's."""

    one: str
    other: str
    is_same: bool


@dataclass(eq=False)
class Someone:
    mentions: list[Mention]
    # By kind, in the form in which they are compared.
    ids: dict[str, set[str]]
    names: set[str] = field(default_factory=set)

    @property
    def all_ids(self) -> list[str]:
        """The most trusted id comes first."""
        return [an_id for kind in sorted(self.ids, key=_by_rank) for an_id in sorted(self.ids[kind])]


@cache
def rank(kind: str) -> int:
    family = kind.partition(" ")[0]
    if family in (*LASTING, TEAMS, MOODLE, ANONYMOUS, GROUP, UNCLEAR):
        return OF_THE_LMS
    ranks = {RECORD: FORMER_RECORD, LINE: OF_A_ROW, STRAY_NUMBER: OF_A_ROW, EMAIL: ADDRESS, FILE: OF_A_FILE}
    return ranks.get(family, LOGIN if kind in LOGINS else OF_A_SHEET)


def _by_rank(kind: str) -> tuple[int, str]:
    return rank(kind), kind


class Linking:
    def __init__(
        self,
        lists: Sequence[Collection[Mention]],
        answers: Sequence[AnswerOnIds],
        unclear: Iterable[tuple[Mention, Mention, str]] = (),
    ) -> None:
        """Each of `lists` is a sheet's rows, or one assignment's authors."""
        mentions = sorted({mention for own in lists for mention in own})
        self._exact = _told_apart_by_spelling(lists)
        # By an id as it is compared, the ways in which it was written.
        self.spelled: dict[str, set[str]] = defaultdict(set)
        self._holders: dict[str, list[Mention]] = defaultdict(list)
        # The ids that the instructor's answers and the records of earlier formats have given an owner.
        self._owned = {an_id for answer in answers for an_id in answer[:2]}
        self._owned |= {
            _loose(an_id) for own in mentions if kind_of(own.ids[0]) == RECORD for an_id in own.ids
        }
        self._someone = {mention: self._alone(mention) for mention in mentions}
        self._parted = [(answer.one, answer.other) for answer in answers if not answer.is_same]
        self._asked = list(unclear)
        # The files' and folders' names that turned out to be a person's name, and no id.
        self.named_files: set[str] = set()

        self._link_by_ids([answer for answer in answers if answer.is_same])
        self._link_by_names()
        self._link_files(lists)

    def __getitem__(self, mention: Mention) -> Someone:
        return self._someone[mention]

    @property
    def everyone(self) -> list[Someone]:
        return list(dict.fromkeys(self._someone.values()))

    def questions(self) -> Iterator[tuple[Someone, Someone, str]]:
        """Pairs that may be one person, with the reason. A pair may come more than once."""
        for first, second, why in self._asked:
            one, other = self[first], self[second]
            if one is not other and not self._is_parted([one, other]):
                yield one, other, why
        for namesakes in self._by_spelling().values():
            for one, other in combinations(namesakes, 2):
                if self._may_be_one([one, other], OF_A_ROW):
                    yield one, other, _why_not_linked(one, other)

    def _key(self, an_id: str) -> str:
        if an_id.startswith(f"{FILE} "):  # of one assignment, unless it was settled for the whole term
            all_term = self._key(f"{FILE}:{value_of(an_id)}")
            if all_term in self._owned:
                return all_term
        return an_id if (loose := _loose(an_id)) in self._exact else loose

    def _alone(self, mention: Mention) -> Someone:
        ids: dict[str, set[str]] = {}
        for an_id in mention.ids:
            key = self._key(an_id)
            ids.setdefault(kind_of(key), set()).add(key)
            self.spelled[key].add(value_of(an_id))
            self._holders[key].append(mention)
        is_a_persons = mention.name and not mention.ids[0].startswith(GROUP)
        return Someone([mention], ids, {mention.name} if is_a_persons else set())

    def _holding(self, key: str) -> list[Someone]:
        return list(dict.fromkeys(self._someone[mention] for mention in self._holders.get(key, ())))

    def _merge(self, several: Iterable[Someone]) -> None:
        largest, *others = sorted(set(several), key=lambda someone: -len(someone.mentions))
        for other in others:
            largest.mentions += other.mentions
            largest.names |= other.names
            for kind, ids in other.ids.items():
                largest.ids.setdefault(kind, set()).update(ids)
            for mention in other.mentions:
                self._someone[mention] = largest

    def _is_parted(self, several: Sequence[Someone]) -> bool:
        def is_held(key: str) -> bool:
            return any(key in someone.ids.get(kind_of(key), ()) for someone in several)

        return any(is_held(one) and is_held(other) for one, other in self._parted)

    def _may_be_one(self, several: Sequence[Someone], lowest_rank: int) -> bool:
        return _ids_agree(several, lowest_rank) and not self._is_parted(several)

    def _ask(self, one: Someone, others: Iterable[Someone], why: str) -> None:
        self._asked += [(one.mentions[0], other.mentions[0], why) for other in others]

    def _link_by_ids(self, joins: Sequence[AnswerOnIds]) -> None:
        for join in joins:
            both = [*self._holding(join.one), *self._holding(join.other)]
            if both and not self._is_parted(both):
                self._merge(both)
        shared = [key for key, mentions in self._holders.items() if len(mentions) > 1]
        for key in sorted(shared, key=lambda key: (rank(kind_of(key)), key)):
            if len(holders := self._holding(key)) == 1:
                continue
            if self._may_be_one(holders, min(rank(kind_of(key)), OF_A_ROW)):
                self._merge(holders)
            else:
                for one, other in combinations(holders, 2):
                    self._ask(one, [other], f"Both have the id {key}, but their other ids differ.")

    def _by_spelling(self) -> dict[str, list[Someone]]:
        """Those whose names have the same words, in any order."""
        found = defaultdict(list)
        for someone in self.everyone:
            for spelling in sorted({spelling for name in someone.names for spelling in spellings(name)}):
                found[spelling].append(someone)
        return found

    def _link_by_names(self) -> None:
        """Links the records with one name, but only if all of them can be one person, with one address.

        If two of them are known to be two people, the name is not unique, and links none of the others.
        """
        candidates: dict[Someone, set[Someone]] = defaultdict(set)
        for namesakes in dict.fromkeys(tuple(own) for own in self._by_spelling().values() if len(own) > 1):
            is_one_spelling = len({name for someone in namesakes for name in someone.names}) == 1
            # The usual case is one student's record in each week, and needs no look at each pair.
            for several in [namesakes] if is_one_spelling else combinations(namesakes, 2):
                if is_one_spelling or _have_one_name(*several):
                    for someone in several:
                        candidates[someone].update(several)
        for own in {frozenset(own) for own in candidates.values()}:
            if all(candidates[someone] == own for someone in own) and self._may_be_one(list(own), ADDRESS):
                self._merge(own)

    def _link_files(self, lists: Sequence[Collection[Mention]]) -> None:
        """A file's or folder's name is somebody's id, of any kind, or else somebody's name."""
        files = sorted(key for key in self._holders if rank(kind_of(key)) == OF_A_FILE)
        if not files:
            return
        by_value, by_spelling = self._by_value(), self._by_spelling()
        named: dict[str, list[Mention]] = {}
        for key in files:
            own, label = self._holding(key)[0], min(self.spelled[key])
            if any(OF_THE_LMS <= rank(kind) < OF_A_FILE for kind in own.ids) and RECORD not in own.ids:
                continue  # the instructor has said whose it is
            fits = by_value.get(label, [])
            if not fits and _loose(key) not in self._exact:
                fits = by_value.get(loose_id(label), [])
            holders = [self[mention] for mention, kind in fits if kind != RECORD or RECORD not in own.ids]
            if own in holders:
                continue
            if holders := [other for other in dict.fromkeys(holders) if not self._is_parted([own, other])]:
                self._link_file(own, holders, f"{label} is an id of")
            elif not own.names:
                alike = [other for spelling in spellings(label) for other in by_spelling.get(spelling, ())]
                named[key] = [other.mentions[0] for other in alike]
        self._link_named_files(named, lists)

    def _link_file(self, own: Someone, holders: list[Someone], why: str) -> None:
        everyone = [own, *holders]
        with_names = [someone for someone in everyone if someone.names]
        is_one_name = all(
            any(is_alike(name, other) for name in one.names for other in another.names)
            for one, another in combinations(with_names, 2)
        )
        if (
            is_one_name
            and sum(bool(other.names) for other in holders) < 2
            and self._may_be_one(everyone, OF_A_ROW)
        ):
            self._merge(everyone)
        else:
            self._ask(own, holders, f"{why} more than one student.")

    def _link_named_files(
        self, named: Mapping[str, list[Mention]], lists: Sequence[Collection[Mention]]
    ) -> None:
        bearers: dict[str, list[Someone]] = {}
        for key, mentions in named.items():
            own, label = self._holding(key)[0], min(self.spelled[key])
            alike = list(dict.fromkeys(self[mention] for mention in mentions))
            same = [other for other in alike if any(is_same_name(label, name) for name in other.names)]
            bearers[key] = same
            if len(same) != 1:
                self._ask(own, same or alike, f"The file or folder {label} does not name just one student.")
        # Two files of one assignment are not given to one person by their names.
        contested = set()
        for own_list in lists if bearers else ():
            claims = defaultdict(set)
            for key in (self._key(mention.ids[0]) for mention in own_list):
                for bearer in bearers.get(key, ()):
                    claims[bearer].add(key)
            contested |= {key for keys in claims.values() if len(keys) > 1 for key in keys}
        targets = {key: same[0].mentions[0] for key, same in bearers.items() if len(same) == 1}
        for key, target in targets.items():
            if key in contested or self._is_parted([*self._holding(key), self[target]]):
                self._ask(
                    self._holding(key)[0], [self[target]], "More than one file is named after this student."
                )
            else:
                self._merge([*self._holding(key), self[target]])
                self.named_files.add(key)

    def _by_value(self) -> dict[str, list[tuple[Mention, str]]]:
        """Who holds each value as a lasting id, and as which kind. Failing that, as the id that is shown."""
        found: dict[str, list[tuple[Mention, str]]] = defaultdict(list)
        for key, mentions in self._holders.items():
            kind = kind_of(key)
            if kind in (*LASTING, TEAMS) or rank(kind) in (FORMER_RECORD, OF_A_SHEET, LOGIN, ADDRESS):
                values = {*self.spelled[key], value_of(key)}
                for value in values | {value.partition("@")[0] for value in values}:
                    found[value].append((mentions[0], kind))
        shown: dict[str, list[tuple[Mention, str]]] = defaultdict(list)
        order = moodle_order(self._holders)
        for someone in self.everyone:
            if numbered := [kind for kind in someone.ids if kind in order]:
                first = min(numbered, key=order.__getitem__)
                shown[value_of(min(someone.ids[first]))].append((someone.mentions[0], RECORD))
        return shown | found


def moodle_order(ids: Iterable[str]) -> dict[str, tuple[int, str]]:
    """For each assignment's kind of number, its place in the term: Moodle counts on from the last."""
    first: dict[str, tuple[int, str]] = {}
    for an_id in ids:
        kind, _, number = an_id.partition(":")
        if kind.startswith(f"{MOODLE} ") and number.isdecimal():
            first[kind] = min(first.get(kind, (int(number), kind)), (int(number), kind))
    return first


def _loose(an_id: str) -> str:
    kind, _, value = an_id.partition(":")
    return f"{kind}:{loose_id(value)}"


def _told_apart_by_spelling(lists: Sequence[Collection[Mention]]) -> set[str]:
    """007 and 7, or ada and Ada, are one id unless one list has both."""
    found = set()
    for own in lists:
        seen: dict[str, str] = {}
        for an_id in {an_id for mention in own for an_id in mention.ids}:
            if seen.setdefault(loose := _loose(an_id), an_id) != an_id:
                found.add(loose)
    return found


def _ids_agree(several: Sequence[Someone], lowest_rank: int) -> bool:
    """Two ids of one kind are two people."""
    seen: dict[str, set[str]] = {}
    for someone in several:
        for kind, ids in someone.ids.items():
            if rank(kind) <= lowest_rank and not ids & seen.setdefault(kind, ids):
                return False
    return True


def _have_one_name(one: Someone, other: Someone) -> bool:
    return any(is_same_name(name, another) for name in one.names for another in other.names)


def _why_not_linked(one: Someone, other: Someone) -> str:
    if not _have_one_name(one, other):
        return "Their names have the same words in another order, and no id links them."
    if EMAIL in one.ids and EMAIL in other.ids:
        return "They have the same name, but different addresses."
    return "They have the same name, which others have too, and no id links them."
