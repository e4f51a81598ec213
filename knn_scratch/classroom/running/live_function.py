"""Send a live function, as from a notebook, with the helpers and variables that it uses."""

import io
import linecache
import marshal
import pickle
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from knn_scratch.classroom.symptoms import OTHER_KNN
from knn_scratch.errors import InputError


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        """Keep the file names in code, which cloudpickle would drop."""
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(thing),)
        return super().reducer_override(thing)


def pack(function: Callable[..., Any], name: str, others: Collection[str] = ()) -> bytes:
    """Return what `unpack` needs: the function as `name`, and any `others` defined beside it."""
    home = str(getattr(function, "__module__", ""))
    if OTHER_KNN.search(f"{home}."):
        home = "__main__"  # a library's function is not the student's own
    # Send the function as it is now: importing its file again would run all of that file.
    module = sys.modules.get(home) or sys.modules["__main__"]
    beside = getattr(function, "__globals__", vars(module))
    things = {other: beside[other] for other in others if other in beside} | {name: function}
    cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(pickled := io.BytesIO()).dump(things)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"The function uses a global variable that cannot be copied ({error}); "
            "create that inside the function."
        ) from error
    finally:
        cloudpickle.unregister_pickle_by_value(module)
    # A notebook's cells exist only in this process, which has them in its line cache.
    cells = {name: entry for name, entry in linecache.cache.items() if entry[1:2] == (None,)}
    search_path = [str(Path(folder).resolve()) for folder in sys.path]
    return pickle.dumps((home.partition(".")[0], search_path, cells, pickled.getvalue()))


def unpack(payload: bytes) -> tuple[dict[str, Any], str]:
    """Return the functions by name, and the package that they come from."""
    package, search_path, cells, pickled = pickle.loads(payload)
    sys.path += search_path
    linecache.cache.update(cells)
    return pickle.loads(pickled), package
