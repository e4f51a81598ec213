"""A backend that cannot run says why, and gives the command that mends it."""

import sys
import types
from contextlib import nullcontext

import pytest

from knn_scratch.crosscheck import IMPLEMENTATIONS, UnavailableError
from knn_scratch.crosscheck.adapters import r_session


def message_of(load):
    with pytest.raises(UnavailableError) as error:
        load()
    return str(error.value)


@pytest.mark.parametrize(
    ("name", "module", "remedy"),
    [
        ("opencv", "cv2", 'pip install "opencv-python>='),
        ("sklearn", "sklearn.neighbors", "pip install scikit-learn"),
    ],
)
def test_a_missing_library(monkeypatch, name, module, remedy):
    monkeypatch.setitem(sys.modules, module, None)
    assert remedy in message_of(IMPLEMENTATIONS[name].load)


@pytest.mark.parametrize("left_over", [{}, {"ml": types.ModuleType("ml")}])
def test_opencv_5_without_ml(monkeypatch, left_over):
    monkeypatch.setitem(sys.modules, "cv2", types.SimpleNamespace(__version__="5.0.0", **left_over))
    message = message_of(IMPLEMENTATIONS["opencv"].load)
    assert "OpenCV 5.0.0 has no cv2.ml" in message
    assert message.index("pip uninstall") < message.index("pip install opencv-contrib-python")


def test_no_r(monkeypatch, tmp_path):
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "winreg", registry({}))
    assert r_session.INSTALL_R in message_of(r_session.start.__wrapped__)


def registry(homes):
    """Stand in for winreg, with R's InstallPath under each of the given roots."""

    def open_key(root, path):
        if root not in homes or path != r"Software\R-core\R":
            raise FileNotFoundError(path)
        return nullcontext({"InstallPath": str(homes[root])})

    return types.SimpleNamespace(
        HKEY_CURRENT_USER="user",
        HKEY_LOCAL_MACHINE="machine",
        OpenKey=open_key,
        QueryValueEx=lambda key, name: (key[name], 1),
    )


@pytest.mark.parametrize(
    "homes", [{"user": "R 4.5"}, {"machine": "R 4.5"}, {"user": "deleted", "machine": "R 4.5"}]
)
def test_r_is_found_in_the_windows_registry(monkeypatch, tmp_path, homes):
    program = tmp_path / "R 4.5" / "bin" / ("Rscript.exe" if sys.platform == "win32" else "Rscript")
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    folders = {root: tmp_path / name for root, name in homes.items()}
    monkeypatch.setitem(sys.modules, "winreg", registry(folders))
    assert program.samefile(r_session.find_program("Rscript"))


@pytest.mark.parametrize(
    ("version", "installed", "cause", "remedy"),
    [
        ((4, 2), True, "R 4.2 is too old", '"rpy2==3.5.17"'),
        ((4, 2), False, "rpy2 is not installed", '"rpy2==3.5.17"'),
        ((4, 6), False, "rpy2 is not installed", '"rpy2>=3.6"'),
    ],
)
def test_r_without_a_working_rpy2(monkeypatch, version, installed, cause, remedy):
    monkeypatch.setattr(r_session, "r_version", lambda: version)
    monkeypatch.setattr(r_session, "find_spec", lambda _: installed or None)
    monkeypatch.setitem(sys.modules, "rpy2", None)
    message = message_of(r_session.start.__wrapped__)
    assert cause in message
    assert message.endswith(remedy)
