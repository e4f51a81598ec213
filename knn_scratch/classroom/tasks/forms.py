"""Find the answer in what a student's code returns, even if it is not arranged as asked.

Each reader takes a case and a value. It raises ValueError if the value does not have its form.
"""

from typing import Any

from knn_scratch.classroom.tasks.judging import ANY
from knn_scratch.classroom.tasks.task import Case, Form, Mistake, Step


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _unwrapped(value: Any) -> Any:
    while isinstance(value, list) and len(value) == 1:
        (value,) = value
    return value


def _is_single(value: Any) -> bool:
    return isinstance(value, int | float | str)


def pair(value: Any) -> list[Any]:
    """Return a list of two."""
    _require(isinstance(value, list) and len(value) == 2)
    return list(value)


def flat_list(value: Any) -> list[Any]:
    """Return a list of one or more single values."""
    _require(isinstance(value, list) and bool(value) and all(map(_is_single, value)))
    return list(value)


def loose_list(value: Any) -> list[Any]:
    """Return a flat list, from one with extra brackets or from a single value."""
    inner = _unwrapped(value)
    return flat_list(list(map(_unwrapped, inner)) if isinstance(inner, list) else [inner])


def rows_of_numbers(_: Case, value: Any) -> list[Any]:
    """Read a table."""
    _require(isinstance(value, list))
    return list(map(flat_list, value))


def label(_: Case, value: Any) -> Any:
    """Read a single value."""
    _require(_is_single(value))
    return value


def loose_label(case: Case, value: Any) -> Any:
    """Read a label that may have brackets around it, or be a number written as text."""
    value = label(case, _unwrapped(value))
    if isinstance(value, str) and case.labels.dtype.kind in "iuf":
        try:
            return float(value) if "." in value else int(value)
        except ValueError:
            return value
    return value


def swapped(read: Step) -> Step:
    """Return a reader for a pair in the other order."""
    return lambda case, value: read(case, pair(value)[::-1])


def _part(place: int, read: Step) -> Step:
    """Return a reader for one of two or three parts, which must hold a label of the case."""

    def read_part(case: Case, value: Any) -> Any:
        parts = list(value.values()) if isinstance(value, dict) else value
        _require(isinstance(parts, list) and len(parts) in (2, 3))
        found = read(case, parts[place])
        _require(found in case.labels.tolist())
        return found

    return read_part


def label_among_queries(case: Case, value: Any) -> Any:
    """Read one label for each of the three queries, and return that of x."""
    labels = loose_list(value)
    _require(len(labels) == 3)
    return loose_label(case, labels[getattr(case, "place_of_x", 0)])


def _label_among_pairs(case: Case, value: Any) -> Any:
    """Read a pair such as (label, votes) for each query."""
    _require(isinstance(value, list) and len(value) == 3)
    return _part(0, loose_label)(case, _unwrapped(value[getattr(case, "place_of_x", 0)]))


def _with_extras(read: Step) -> list[Form]:
    """Accept a label alone, or beside something else, such as the neighbors."""
    beside = [Form(_part(place, read)) for place in (0, -1)]
    return [Form(read), *beside, Form(lambda case, value: _part(0, read)(case, _unwrapped(value)))]


LABEL_FORMS = _with_extras(loose_label)
LABELS_FORMS = [*_with_extras(label_among_queries), Form(_label_among_pairs)]


def _pair_of(read_label: Step, read_rows: Step) -> Step:
    def read(case: Case, value: Any) -> list[Any]:
        first, second = pair(value)
        return [read_label(case, first), read_rows(second)]

    return read


def _exact_label(case: Case, value: Any) -> Any:
    _require(not isinstance(value, str) or case.labels.dtype.kind not in "iuf")
    return label(case, value)


def _any_list(value: Any) -> list[Any]:
    """Return a list that may hold points or pairs, which a known mistake could explain."""
    _require(isinstance(value, list) and bool(value))
    return list(value)


def _no_rows(value: Any) -> Any:
    _require(not (isinstance(value, list) and value))
    return ANY


def _label_with_count(case: Case, value: Any) -> Any:
    return label(case, pair(_unwrapped(value))[0])


def _wrapped_label(case: Case, value: Any) -> Any:
    return _exact_label(case, _unwrapped(value))


_HALF = Mistake(
    "half an answer", "It returns only one of the two parts. End with: return label, neighbors"
)
_SWAPPED = Mistake("swapped return value", "It returns (neighbors, label). The label comes first.")
_BRACKETS = Mistake(
    "extra brackets",
    "A part is wrapped in a list or array of its own. Take it out, with [0] or .ravel().",
)
_COUNT = Mistake(
    "count with label",
    "The label comes with its number of votes. From most_common(1), take [0][0].",
)
_TEXT = Mistake(
    "label as text", "The label has turned into a string. Return it as it is among the labels."
)


def pair_forms(in_r: bool) -> list[Form]:
    """Return the ways to read (label, neighbors). R cannot tell a value from a list of one."""
    loosely = _pair_of(loose_label, loose_list)
    as_asked = loosely if in_r else _pair_of(_exact_label, flat_list)
    return [
        Form(as_asked),
        Form(swapped(as_asked), _SWAPPED),
        Form(_pair_of(loose_label, _no_rows), _HALF),
        Form(_pair_of(_wrapped_label, loose_list), _BRACKETS),
        Form(_pair_of(_label_with_count, flat_list), _COUNT),
        Form(loosely, _TEXT),
        Form(swapped(loosely), _SWAPPED),
        Form(_pair_of(_exact_label, _any_list)),
        Form(lambda case, value: [loose_label(case, value), ANY], _HALF),
        Form(lambda _, value: [ANY, loose_list(value)], _HALF),
    ]
