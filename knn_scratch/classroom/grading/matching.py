"""Match each submission to a student's row in an exported gradebook, or to none if in doubt."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from knn_scratch.classroom.grading.downloads import BLACKBOARD, MOODLE, Student


@dataclass(eq=False)
class Person:
    """A row of the gradebook. `id` is the one that the platform also puts in files' names."""

    cells: list[str]
    first_name: str
    last_name: str
    id: str
    logins: list[str]  # usernames, student numbers and email addresses, in lower case

    @property
    def spellings(self) -> set[str]:
        """The letters of the name, with the first name first and with it last."""
        first, last = letters(self.first_name), letters(self.last_name)
        return {first + last, last + first} - {""}

    def __str__(self) -> str:
        name = f"{self.first_name} {self.last_name}".strip()
        login = self.logins[0] if self.logins else self.id
        return f"{name} ({login})" if name else login


@dataclass
class Matches:
    """The row of each submission that has one, and what is left over on either side."""

    rows: dict[str, Person] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    absent: list[Person] = field(default_factory=list)


def match(students: Sequence[Student], people: Sequence[Person], platform: str) -> Matches:
    """Pair a submission with a row if it fits no other row, and no other submission fits it."""
    directory = _Directory(people, platform)
    candidates = {student.name: directory.look_up(student) for student in students}
    claims = Counter(person for found in candidates.values() for person in found)
    matches = Matches(absent=[person for person in people if not claims[person]])
    for name, found in candidates.items():
        if not found:
            matches.unmatched.append(name)
        elif len(found) > 1:
            matches.unmatched.append(f"{name}: {len(found)} students fit this name")
        elif claims[found[0]] > 1:
            matches.unmatched.append(f"{name}: other work fits {found[0]} as well")
        else:
            matches.rows[name] = found[0]
    return matches


class _Directory:
    """The rows of one platform's gradebook, by id, by login and by name."""

    def __init__(self, people: Sequence[Person], platform: str) -> None:
        self.platform = platform
        self.by_id: dict[str, list[Person]] = defaultdict(list)
        self.by_login: dict[str, list[Person]] = defaultdict(list)
        self.by_name: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            if person.id:
                self.by_id[person.id].append(person)
            for login in {*person.logins, *(each.partition("@")[0] for each in person.logins)}:
                self.by_login[login].append(person)
            for spelling in person.spellings:
                self.by_name[spelling].append(person)

    def look_up(self, student: Student) -> list[Person]:
        """Return the rows that fit. An id outweighs a login, and a login outweighs a name."""
        name, ids = letters(student.full_name), [each.lower() for each in student.ids]
        if student.platform == self.platform and self.by_id:
            found = _first_found(self.by_id, ids)
            if student.platform == MOODLE:  # the number of a group can equal a participant's
                return [each for each in found if name in each.spellings or not each.spellings]
            return found
        # Blackboard's ids are usernames. Brightspace can write a login in front of the name.
        logins = ids if student.platform == BLACKBOARD else student.full_name.lower().split(" - ")
        return _first_found(self.by_login, logins) or _first_found(self.by_name, [name])


def _first_found(table: dict[str, list[Person]], keys: Sequence[str]) -> list[Person]:
    return next((table[key] for key in keys if key in table), [])


def letters(name: str) -> str:
    """Reduce a name to what every platform keeps of it.

    >>> letters("O'Neil, Zoë")
    'oneilzoe'
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
