"""The one function behind the page, from a request to a reply.

A request is a JSON object, whose "ask" says what is wanted:

    ask       other fields                      the reply holds
    ping      none                              nothing
    sample    name, n_points, n_classes, seed   a ready-made scene
    open      scene                             the same scene, checked
    scene     scene                             the vote, the errors, and a draft or the curve
    errors    scene                             the errors, which "scene" omits for many points
    vote      scene                             the vote at the star
    band      scene, band                       one band of the fine grid of regions
    digits    none                              a description of the digit models
    drawing   strokes                           each model's vote
    example   row                               each model's vote on a test image

The reply to a wrong request is {"error": message}. Nothing is remembered between requests.
"""

import json
from collections.abc import Callable
from typing import Any

from knn_scratch.errors import InputError
from knn_scratch.playground import fields, plane, samples
from knn_scratch.playground.digits import DigitReader
from knn_scratch.playground.scene import MOST_K, MOST_POINTS, Scene

MOST_BYTES = 2**20
TOO_LARGE = f"The request is too large; send at most {MOST_BYTES:,} bytes."
# With more points than these, scoring every k or every radius would slow down a drag.
LIVE_ERRORS_BY_K, LIVE_ERRORS_BY_RADIUS = 300, 120
MOST_STROKES = 200
MOST_PEN_POINTS = 5000  # in all strokes together

ABOUT_POINTS = ("ping", "sample", "open", "scene", "errors", "vote", "band")
ABOUT_DIGITS = ("digits", "drawing", "example")
LIMITS = {"k": MOST_K, "points": MOST_POINTS}

Message = dict[str, Any]
ReaderSource = Callable[[], DigitReader]


def answer(request: str | bytes, reader: ReaderSource | None = None) -> str:
    """Return the reply to `request`, both as JSON. Only digits need a `reader`.

    >>> answer('{"ask": "sample", "name": "moons", "n_points": 0}')
    '{"error": "n_points is 0; use a whole number from 1 to 1,000."}'
    """
    try:
        message = _parse(request)
        ask = fields.choice(message.get("ask"), "ask", ABOUT_POINTS + ABOUT_DIGITS)
        if ask in ABOUT_POINTS:
            reply = _about_points(ask, message)
        elif reader is None:
            raise InputError("This playground has no digits.")
        else:
            reply = _about_digits(ask, message, reader())
    except InputError as error:
        reply = {"error": str(error)}
    return json.dumps(reply, allow_nan=False)


def _parse(request: str | bytes) -> Message:
    if len(request) > MOST_BYTES:
        raise InputError(TOO_LARGE)
    try:
        value = json.loads(request)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request is not valid JSON: {error}.") from error
    return fields.record(value, "The request")


def _about_points(ask: str, request: Message) -> Message:
    if ask == "ping":
        return {}
    if ask == "sample":
        recipe: list[Any] = [
            request.get(name) for name in ("name", "n_points", "n_classes", "seed")
        ]
        return {"scene": samples.make(*recipe).as_json()}
    scene = Scene.from_json(request.get("scene"))
    if ask == "open":
        return {"scene": scene.as_json(), "limits": LIMITS}
    ranges = {"radii": plane.radii(scene).tolist(), "equalizing": plane.equalizing_stretch(scene)}
    if len(scene.points) == 0:
        return ranges
    answers = plane.Plane(scene)
    if ask == "vote":
        return {"vote": answers.vote()}
    if ask == "errors":
        return {"errors": answers.errors()}
    if ask == "band":
        if scene.is_regression:
            raise InputError("A regression has a curve, and no bands; ask for the scene.")
        band = fields.integer(request.get("band"), "band", 0, plane.BANDS - 1)
        return {"regions": answers.regions(band)}
    picture = {"curve": answers.curve()} if scene.is_regression else {"regions": answers.regions()}
    most = LIVE_ERRORS_BY_K if scene.radius is None else LIVE_ERRORS_BY_RADIUS
    errors = answers.errors() if len(scene.points) <= most else None
    return ranges | picture | {"vote": answers.vote(), "errors": errors}


def _about_digits(ask: str, request: Message, reader: DigitReader) -> Message:
    if ask == "digits":
        return reader.describe()
    if ask == "example":
        last = len(reader.dataset.test_data) - 1
        return reader.read_example(fields.integer(request.get("row"), "row", 0, last))
    strokes = [
        fields.places(stroke, "A stroke", 1, MOST_PEN_POINTS)
        for stroke in fields.items(request.get("strokes"), "strokes", 1, MOST_STROKES)
    ]
    if sum(map(len, strokes)) > MOST_PEN_POINTS:
        raise InputError("The drawing is too long; clear it, and draw one character.")
    return reader.read_strokes(strokes)
