"""Work out how to call a k-NN that was not written for any course.

The names of its parameters suggest some calls. Each is tried on a few cases, and the one that gets
the most right answers is taken.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product
from typing import NamedTuple

from knn_scratch.classroom import scoring
from knn_scratch.classroom.definitions import Definition, Parameter
from knn_scratch.classroom.evidence import by_symptom
from knn_scratch.classroom.examiner import Examiner, Trial
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.running import Session, Target
from knn_scratch.classroom.tasks.task import Inputs, Task

MOST_GUESSES = 48  # for one function or class
MOST_SCORED = 4  # of the guesses, if none is right
_K = re.compile(
    r"(?i)(\w+[_.])?k+([_.]\w+|\d|val\w*|n+|num\w*)?|n|nn|(n|num\w*|no)[_.]?\w*neigh\w*"
)
_NEIGHBORS = re.compile(r"(?i)(k[_.]?)?(nearest[_.]?)?neigh\w*")
_METRIC = re.compile(r"(?i)(dist(ance)?[_.]?)?(metric|method|type|measure)|dist(ance)?")
_HINTS = {
    "labels": re.compile(r"(?i)label|target|class|answer|response|^cl$|(^|[_.])y|y$"),
    "query": re.compile(
        r"(?i)test|quer|new|point|inx|input|sample|pred|instance|unknown|^(?-i:[qzux])$"
    ),
    "data": re.compile(r"(?i)train|data|feature|group|^x"),
}
_FITS = re.compile(r"(?i)fit|train|learn")
_PREDICTS = re.compile(r"(?i)predict|classif|__call__|knn")
# Without a statement, nobody promised large labels, or that k may be the number of rows.
_USUAL_LABELS = (0, 1, 2, 3, 4)
_NOT_PROMISED = ("labels above 9", "words as labels", "every row a neighbor")


class _Step(NamedTuple):
    """A function or method in a chain of calls."""

    name: str
    parameters: Sequence[Parameter]


def free_exercise(definition: Definition, file: str, call: str) -> Exercise:
    """Return an exercise in which a label alone is a full answer."""
    name, language = definition.name, definition.language
    return Exercise(
        *(name, file, language, call, name, "label"),
        parameters=definition.parameter_names,
        inputs=Inputs(labels=_USUAL_LABELS),
    ).with_default_points(_NOT_PROMISED)


def recognize(
    definitions: Sequence[Definition], target: Target, session: Session
) -> Exercise | None:
    """Return an exercise with the call that works best, or None if no call can be trusted."""
    code = "\n".join(cell.text for cell in target.cells)
    guesses: list[tuple[float, Definition, Exercise]] = []
    for definition in sorted(definitions, key=_promise):
        for call in islice(_calls(definition, code), MOST_GUESSES):
            exercise = free_exercise(definition, target.file, call)
            cases = exercise.task.ordinary.cases(exercise.inputs)
            trials = Examiner(exercise, target, session).run(cases[1::2])
            if not any(trial.objection for trial in trials):
                return exercise
            if plausibility := _plausibility(definition, exercise.task, trials):
                guesses.append((plausibility, definition, exercise))
            if trials[-1].reply.stopped:
                break
    best, best_rank = None, (False, -1.0)
    guesses.sort(key=lambda guess: -guess[0])
    # If some call gives labels, those that give none are not worth a full check.
    likely = [guess for guess in guesses if guess[0] >= 1] or guesses
    for _, definition, exercise in likely[:MOST_SCORED]:
        result, _ = scoring.score(Examiner(exercise, target, session), target.file)
        failures = [check.failure for check in result.checks if check.failure]
        is_explained = bool(failures and failures[0].causes)
        # A function that fails for no known cause may just have been called the wrong way.
        rank = (
            is_explained,
            sum(each.score for each in result.checks[: len(exercise.task.abilities)]),
        )
        if (is_explained or definition.methods) and rank > best_rank:
            best, best_rank = exercise, rank
        if result.score and (is_explained or definition.methods):
            break
    return best


def _promise(definition: Definition) -> tuple[bool, bool]:
    """Put classes first, and then what is named like a classifier."""
    return definition.methods is None, not _PREDICTS.search(definition.name)


def _plausibility(definition: Definition, task: Task, trials: list[Trial]) -> float:
    """Return more than 0 if the failures are the code's own, and not those of a wrong guess."""
    labels = sum(t.is_readable and t.answer in t.case.labels.tolist() for t in trials) / len(trials)
    is_named_so = definition.methods is not None or bool(_PREDICTS.search(definition.name))
    numbers = sum(trial.is_readable for trial in trials) / len(trials)
    if labels > 0.8 or (is_named_so and numbers > 0.2):
        return 1 + sum(not trial.objection for trial in trials) / len(trials)
    # Code that never answers is taken only if its names leave little doubt about the call.
    roles = {_role(name) for name in definition.parameter_names}
    if definition.methods is None and not roles >= {"data", "query"}:
        return 0
    causes = by_symptom(task, trials[0])
    if is_named_so and causes and causes[0].name != "wrong parameters":
        return 0.5
    return 0.1 if is_named_so else 0


def _calls(definition: Definition, code: str) -> Iterator[str]:
    """Yield calls that might fit, the likeliest first."""
    if definition.is_alias or not definition.is_started:
        return
    if definition.methods is None:
        parameters = list(definition.parameters or ())
        is_complete = len(parameters) == 4 and _PREDICTS.search(definition.name)
        if is_complete and not any(map(_is_k, parameters)):  # then k usually comes last
            parameters[-1] = Parameter("k", is_required=True)
        if any(map(_is_k, parameters)):
            yield from _wirings([_Step(definition.name, parameters)], definition, code)
        return
    methods = [_Step(*each) for each in definition.methods.items()]
    methods.sort(
        key=lambda method: (
            method.name not in ("fit", "train", "predict"),
            method.name[0] == "_",
            len(method.name),
        )
    )
    predicts = [method for method in methods if _PREDICTS.search(method.name)]
    predicts = [each for each in predicts if "predict" in each.name.lower()] or predicts
    fits = [[method] for method in methods if _FITS.search(method.name) and method not in predicts]
    if definition.parameters is None and predicts:  # it does not parse, which any call will show
        yield f"{definition.name}(k).fit(data, labels).predict(queries)"
    for fit, predict in product([*fits[:1], []], predicts[:3]):
        start = _Step(definition.name, definition.parameters or ())
        yield from _wirings([start, *fit, predict], definition, code)


def _role(name: str) -> str:
    """Return what a parameter's name suggests that it takes, if anything."""
    return next((role for role, hint in _HINTS.items() if hint.search(name)), "")


def _is_k(parameter: Parameter) -> bool:
    return bool(_K.fullmatch(parameter.name) or _NEIGHBORS.fullmatch(parameter.name))


def _setting(parameter: Parameter) -> str:
    """Return the argument for k, or for a required choice of distance, if this is either."""
    if _is_k(parameter):
        return "k"
    return '"euclidean"' if parameter.is_required and _METRIC.fullmatch(parameter.name) else ""


def _wirings(steps: list[_Step], definition: Definition, code: str) -> Iterator[str]:
    """Yield the ways to hand the rows, their labels and the query to the required parameters."""
    open_places = [
        (number, parameter.name)
        for number, step in enumerate(steps)
        for parameter in step.parameters
        if parameter.is_required and not _setting(parameter)
    ]
    roles = {2: ("data", "query"), 3: ("data", "labels", "query")}.get(len(open_places), ())
    if not roles:
        return

    def misfits(order: tuple[str, ...]) -> int:
        hinted = [_role(name) for _, name in open_places]
        return sum(hint != role for hint, role in zip(hinted, order, strict=True))

    last = len(steps) - 1
    takes_query_last = any(number == last for number, _ in open_places)
    orders = [
        order
        for order in sorted(permutations(roles), key=misfits)
        if not takes_query_last or open_places[order.index("query")][0] == last
    ]
    for order in orders:
        for values in _arguments(definition, len(roles) == 3, code):
            given = {place: values[role] for place, role in zip(open_places, order, strict=True)}
            yield _written(steps, given)


def _arguments(definition: Definition, has_labels: bool, code: str) -> Iterator[dict[str, str]]:
    """Yield the usual types of arguments. Without a place for labels, they are the last column."""
    if definition.language == "r":
        rows = "data" if has_labels else "cbind(data, labels)"
        queries = ["x", "queries"] + ["c(x, 0)", "cbind(queries, 0)"] * (not has_labels)
        tables = ["{}", "as.data.frame({})"]
    else:
        rows = "data" if has_labels else "np.c_[data, labels]"
        queries = ["x", "queries"] if definition.methods is None else ["queries", "x"]
        queries += ["np.r_[x, 0]", "np.c_[queries, [0, 0, 0]]"] * (not has_labels)
        uses_pandas = re.search(r"\.(iloc|loc|values\b(?!\()|iterrows|to_numpy|columns)", code)
        tables = ["{}", *["pd.DataFrame({})"] * bool(uses_pandas), "{}.tolist()"]
    for table, query in product(tables, queries):
        is_table = "queries" in query or table.endswith("tolist()")
        labels = {"{}.tolist()": "labels.tolist()", "pd.DataFrame({})": "pd.Series(labels)"}
        yield {
            "data": table.format(rows),
            "labels": labels.get(table, "labels"),
            "query": table.format(query) if is_table else query,
        }


def _written(steps: list[_Step], given: dict[tuple[int, str], str]) -> str:
    def arguments(number: int) -> str:
        listed, is_positional = [], True
        for parameter in steps[number].parameters:
            value = _setting(parameter) or given.get((number, parameter.name))
            if value:
                listed.append(value if is_positional else f"{parameter.name}={value}")
            is_positional &= bool(value)
        return ", ".join(listed)

    first, *methods = (f"{step.name}({arguments(number)})" for number, step in enumerate(steps))
    return "; model.".join([f"model = {first}", *methods]) if methods else first
