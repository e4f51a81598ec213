"""What scikit-learn's tools expect of a model, provided without importing scikit-learn."""

import inspect
import sys
from functools import cache
from typing import Any, ClassVar, Self

from knn_scratch.errors import InputError, NotFittedError


class Estimator:
    """Makes `clone`, `Pipeline` and `GridSearchCV` work, if the constructor only stores."""

    _kind: ClassVar[str | None] = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments."""
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise InputError(
                    f"{type(self).__name__} has no {name!r}; it has {', '.join(known)}."
                )
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        metric = getattr(self, "metric", None)
        return Tags(
            self._kind,
            TargetTags(required=self._kind is not None, multi_output=self._kind is not None),
            classifier_tags=ClassifierTags(multi_label=True)
            if self._kind == "classifier"
            else None,
            regressor_tags=RegressorTags() if self._kind == "regressor" else None,
            input_tags=InputTags(
                sparse=True,
                allow_nan=metric == "nan_euclidean",
                # Cross-validation must then cut the columns of X as it cuts the rows.
                pairwise=metric == "precomputed",
                positive_only=metric == "precomputed",
            ),
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def _not_fitted(self) -> NotFittedError:
        """Return our error; in a program that uses scikit-learn, one that is also theirs."""
        theirs = sys.modules.get("sklearn.exceptions")
        error = _also(theirs.NotFittedError) if theirs else NotFittedError
        return error(f"This {type(self).__name__} has no training data yet; call fit first.")


@cache
def _also(base: type[Exception]) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, base), {})
