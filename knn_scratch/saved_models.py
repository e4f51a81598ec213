"""Open a model that this release, or any earlier one, has pickled.

Today's pickles hold only public names and plain data. Those of release 0.1.0 have no format
number, and hold the objects of that release's search, so they are translated while they load.
"""

import pickle
from os import PathLike
from pathlib import Path
from typing import Any

from knn_scratch.core import estimators
from knn_scratch.core.estimators.base import PICKLE_FORMAT, Model
from knn_scratch.errors import InputError


def load_model(path: str | PathLike[str]) -> Any:
    """Return the model in the pickle at `path`, or the pipeline or list that holds models.

    A pickle can run any code while it loads, so open only files that you trust.
    """
    with Path(path).expanduser().open("rb") as file:
        try:
            return _Translator(file).load()
        except (pickle.UnpicklingError, EOFError) as error:
            raise InputError(
                f"{path} is not a whole pickle ({error}); save the model with pickle.dump."
            ) from error
        except (AttributeError, ImportError) as error:
            raise InputError(
                f"{path} needs code that is not here ({error}); "
                "install it, or define your own metric or weights function first."
            ) from error


class _Translator(pickle.Unpickler):
    """Gives a stand-in for each name of release 0.1.0 that no longer exists."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("knn_scratch.estimators."):
            return _upgrading(getattr(estimators, name))
        if (module, name) == ("knn_scratch.recipes.classifier", "RecipeClassifier"):
            return _upgrading(super().find_class("knn_scratch.recipes", name))
        if module.startswith(
            ("knn_scratch.search.", "knn_scratch.metrics", "knn_scratch.distances")
        ):
            return _OldObject
        return super().find_class(module, name)


class _OldObject:
    """Keeps the arguments and attributes that an object of release 0.1.0 was made from."""

    arguments: tuple[Any, ...]

    def __new__(cls, *arguments: Any) -> "_OldObject":
        self = super().__new__(cls)
        self.arguments = arguments
        return self


def _upgrading(model_class: type[Model]) -> type:
    """Return a class whose objects turn into `model_class` when they get their old state."""

    def upgrade(self: Any, old: dict[str, Any]) -> None:
        self.__class__ = model_class
        self.__setstate__(_upgraded(old, model_class))

    return type(model_class.__name__, (model_class,), {"__setstate__": upgrade})


def _upgraded(old: dict[str, Any], model_class: type[Model]) -> dict[str, Any]:
    """Turn the attributes of a model of release 0.1.0 into today's state."""
    dropped = (*model_class._DERIVED, "_columns", "_codes", "_targets")
    parameters = {name: value for name, value in old.items() if name not in dropped}
    if "_index" not in old:
        return {"format": PICKLE_FORMAT, "parameters": parameters, "training": None}

    data, *metric = old["_index"].arguments  # the index for cosine distance had no metric
    if isinstance(data, _OldObject):  # bytes that stood for pixels divided by 255
        pixels, dtype = vars(data)["fetch"].args
        data = {"pixels": pixels, "divided_by_255_in": dtype}
    training = {"X": data, "columns": old["_columns"], "algorithm": "auto", "metric_params": None}
    training |= _metric_settings(*metric[0].arguments) if metric else {"metric": "cosine", "p": 2}
    if "_codes" in old:
        training["classes_and_codes"] = [(old["classes_"], old["_codes"])]
    if "_targets" in old:
        training["targets"] = old["_targets"]
    if "_recipe" in old:  # it kept the images only as its recipe had redrawn them
        images = old["_images"]
        training["X"] = images.reshape(len(images), -1) if images.size else data
        training |= {"recipe": old["_recipe"], "prepared_shape": images.shape[1:]}
        training |= {"image_shape": old["_shape"], "dark_ink": old["_dark_ink"]}
    return {"format": PICKLE_FORMAT, "parameters": parameters, "training": training}


def _metric_settings(name: str, measure: Any, p: float | None) -> dict[str, Any]:
    """Return the settings for a metric of release 0.1.0, given its three fields."""
    if name == "function":
        return {"metric": measure.args[0], "p": 2}
    return {"metric": name, "p": 2} if p is None else {"metric": "minkowski", "p": p}
