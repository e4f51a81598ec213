"""Causes that an exception reveals, and the rules that hold for every exercise."""

import re

from knn_scratch.classroom.tasks.task import Mistake

_TABLE = [
    (
        "unfinished",
        r"^NotImplementedError|^Not written yet",
        "This line is left from a stub. Write that function first.",
    ),
    (
        "Python 2",
        r"Missing parentheses in call to 'print'"
        r"|name '(xrange|raw_input|unicode|long)' is not defined"
        r"|has no attribute '(iteritems|itervalues|iterkeys|has_key|maxint)'"
        r"|'(dict_keys|dict_values|dict_items|zip|map)' object is not subscriptable"
        r"|^SyntaxError.* @ .*line \d+: print [^(]",
        "This line is Python 2. Write print(...), range, .items() and list(...) as Python 3 does.",
    ),
    (
        "syntax error",
        r"^(Syntax|Indentation|Tab)Error|:\d+:\d+: unexpected",
        "The code cannot be read. The fault is on this line or just before it.",
    ),
    (
        "endless loop",
        r"^Stopped: it (was still|gave no answer)",
        "Look for a loop whose condition never changes, or for something that it waits for.",
    ),
    ("too much memory", r"^Stopped: it took|MemoryError", "Does an array or a list keep growing?"),
    ("crash", r"^The process ended", "It crashed or quit. Return the answer instead."),
    ("exit", r"^SystemExit", "It calls exit(). Return the answer instead."),
    # On Windows, input() raises its EOFError without a message.
    ("input", r"^EOFError(: EOF when| @ )", "Nobody answers input(). Use the arguments."),
    (
        "no return",
        r"(?m)^returned (None|NULL|\[None, None, None\])$",
        "It returns nothing. Printing an answer is not returning it.",
    ),
    (
        "wrong parameters",
        r"required positional argument|takes \d+ positional argument|^unused argument",
        "A call does not fit the function's parameters. If there is a stub, keep its parameters.",
    ),
    (
        "^ for a power",
        r"ufunc 'bitwise_xor' not supported|unsupported operand type\(s\) for \^",
        "In Python a square is d ** 2. The operator ^ compares bits.",
    ),
    (
        "R's mode()",
        r'(?m)^returned "numeric"$',
        "R's mode() gives the type of a vector. Count the labels with table().",
    ),
    (
        "old scipy mode",
        r"invalid index to scalar variable.* @ .*\bmode\b",
        "Since scipy 1.11, stats.mode(labels)[0] is the label itself. Drop the second [0].",
    ),
    (
        "array for a number",
        r"^ValueError: setting an array element with a sequence"
        r"|only 0-dimensional arrays can be converted",
        "This line uses an array where one number belongs, which today's numpy refuses even for "
        "an array of one. Take the number out, with [0] or .item().",
    ),
    ("endless recursion", r"^RecursionError", "A function keeps calling itself."),
    (
        "removed alias",
        r"module 'numpy' has no attribute '(int|float|bool|object|str|asscalar|product)'"
        r"|was removed in the NumPy 2",
        "This name was removed from numpy. Write int, float, np.inf or np.asmatrix in place of "
        "np.int, np.float, np.Inf or np.mat.",
    ),
    (
        "missing library",
        r"^ModuleNotFoundError|^(could not find function.*)?there is no package called",
        "It needs a library or file that is not here. Install it, or do without.",
    ),
    (
        "undefined name",
        r"^NameError|^object '.*' not found|^could not find function",
        "This name has no value here. Is it misspelled, or is an import or a helper missing?",
    ),
    (
        "reads a file",
        r"^FileNotFoundError",
        "The function depends on a data file. It must work on its arguments alone.",
    ),
    (
        "not float32",
        r"samples\.type\(\) == CV_32F|responses\.type\(\) == CV_32F",
        "OpenCV's k-NN takes only float32. Convert with .astype(np.float32).",
    ),
]
SYMPTOMS = [Mistake(name, advice, symptom=symptom) for name, symptom, advice in _TABLE]

CHANGED_INPUTS = Mistake(
    "changed inputs",
    "The caller's data are different afterward, so the next call goes wrong. "
    "Operators such as -= and methods such as .sort() work in place; make a new array instead.",
)
GLOBAL_DATA = Mistake(
    "global for argument",
    "It reads a global variable that has the name of an argument. Pass the argument on to "
    "the helper that needs it.",
)
SAME_ANSWER = Mistake(
    "same answer every time",
    "Whatever the input is, the answer holds the same value. Is a part still unwritten?",
)
LABEL_AS_INDEX = Mistake(
    "label as index",
    "The index that is out of bounds is always one of the labels. A label is a name, not a "
    "position among the neighbors.",
)
READY_MADE = Mistake(
    "ready-made k-NN", "The exercise is to write this from scratch, with numpy or base R."
)
NO_OPENCV = Mistake("OpenCV not used", "This exercise is to let cv2.ml.KNearest do the search.")

OPENCV_KNN = re.compile(r"KNearest|findNearest")
OTHER_KNN = re.compile(
    r"\b(faiss|annoy|hnswlib|pynndescent|mlpack|pykdtree|idx2numpy)[. ]"
    r"|\bsklearn\.(neighbors|model_selection)|pairwise_distances_argmin|\bscipy\..*KDTree"
    r"|\bknn_scratch\.(?!classroom\.running)"  # which loads a student's other files
    r"|BFMatcher|FlannBasedMatcher"
    r"|\b(class|FNN|RANN|kknn|caret|dbscan|nabor):::?"
)
