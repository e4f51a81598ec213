import os
import shutil
import subprocess

import pytest

from knn_scratch.resources import bundled

pytestmark = pytest.mark.r


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(bundled("r_port"), tmp_path / "r_port")


def r(*arguments, cwd):
    # A local, empty repository keeps R CMD check off the network.
    (cwd / "src" / "contrib").mkdir(parents=True, exist_ok=True)
    (cwd / "src" / "contrib" / "PACKAGES").touch()
    (cwd / "profile.R").write_text(f'options(repos = c(CRAN = "{cwd.as_uri()}"))\n')
    environment = os.environ | {"R_PROFILE_USER": str(cwd / "profile.R")}
    result = subprocess.run(
        [shutil.which("R"), *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_r_cmd_check_and_testthat_are_clean(package):
    r("CMD", "build", package.name, cwd=package.parent)
    (archive,) = package.parent.glob("*.tar.gz")
    log = r("CMD", "check", "--no-manual", archive.name, cwd=package.parent)
    assert "Status: OK" in log, log


def test_lintr_is_clean(package):
    code = (
        "pkgload::load_all('r_port');"  # so that lintr knows the functions of the other files
        "found <- lintr::lint_package('r_port'); print(found); stopifnot(length(found) == 0)"
    )
    r("--no-echo", "-e", code, cwd=package.parent)


def test_source_alone_is_enough(package):
    code = "source('r_port/R/knn.R'); cat(my_knn(1, cbind(0, 5), c('a', 'b'), 4))"
    assert r("--no-echo", "-e", code, cwd=package.parent) == "b"
