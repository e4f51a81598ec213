"""Pickles hold only public names, and those of every release give the same predictions."""

import copy
import io
import pickle
from pathlib import Path

import numpy as np
import pytest

from knn_scratch import KNeighborsClassifier, load_model
from knn_scratch.errors import InputError
from knn_scratch.recipes import RecipeClassifier

FILES = sorted(Path(__file__).with_name("saved_models").glob("*.pickle"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_saved_models_give_the_answers_that_they_gave(path):
    saved = load_model(path)
    assert repr(saved["unfitted"]) == "KNeighborsRegressor(n_neighbors=7)"
    assert len(saved["fitted"]) == 13
    for name, (model, queries, answers) in saved["fitted"].items():
        for each in (model, pickle.loads(pickle.dumps(model))):
            assert type(each).__module__ in ("knn_scratch", "knn_scratch.recipes")
            for method, expected in answers.items():
                found = np.array(getattr(each, method)(queries))
                if found.dtype.kind == "f":  # the recipes' float32 rounds by the machine's BLAS
                    np.testing.assert_allclose(found, expected, 2e-3, 2e-3, err_msg=name)
                else:
                    assert found.tolist() == expected, name


@pytest.mark.parametrize("model", [KNeighborsClassifier(metric="cosine"), RecipeClassifier()])
def test_a_pickle_names_only_the_public_class(model):
    pixels = np.random.default_rng(0).integers(256, size=(300, 256)) / 255
    model.fit(pixels, np.arange(300) % 3).predict(pixels[:9])
    named = set()

    class Listing(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    Listing(io.BytesIO(pickle.dumps(model))).load()
    (ours,) = (name for name in named if not name.startswith("numpy"))
    assert ours in ("knn_scratch.KNeighborsClassifier", "knn_scratch.recipes.RecipeClassifier")


def test_a_copy_keeps_the_metric_that_it_was_fitted_with():
    model = KNeighborsClassifier(1).fit([[3, 3], [0, 5]], ["a", "b"]).set_params(p=1)
    assert copy.deepcopy(model).predict([[0, 0]]).tolist() == ["a"]


def test_files_that_cannot_be_opened_name_the_cause(tmp_path, monkeypatch):
    path = tmp_path / "model.pickle"
    path.write_bytes(pickle.dumps(KNeighborsClassifier())[:-9])
    with pytest.raises(InputError, match="not a whole pickle"):
        load_model(path)
    with monkeypatch.context() as later:
        later.setattr("knn_scratch.core.estimators.base.PICKLE_FORMAT", 99)
        path.write_bytes(pickle.dumps(KNeighborsClassifier()))
    with pytest.raises(InputError, match="upgrade knn-scratch"):
        load_model(path)
