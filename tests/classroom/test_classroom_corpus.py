"""Right solutions pass, wrong ones fail, and exactly their causes are named."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from classroom_helpers import checked

CORPUS = {
    f"{path.stem}/{name}": entry
    for path in Path(__file__).with_name("student_corpus").glob("*.toml")
    for entries in tomllib.loads(path.read_text("utf-8")).values()
    for name, entry in entries.items()
}


@pytest.mark.parametrize(
    "file",
    [
        pytest.param("work.py", marks=pytest.mark.slow),
        pytest.param("work.R", marks=pytest.mark.r),
    ],
)
def test_the_corpus(tmp_path, runner, file):
    expected = {
        name: ("causes" not in entry, set(entry.get("causes", [])))
        for name, entry in CORPUS.items()
        if entry.get("file", "work.py") == file
    }

    def outcome(name):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / file).write_text(CORPUS[name]["code"], "utf-8")
        report = checked(runner, tmp_path / name / file)
        return report.passed, {cause for each in report.exercises for cause in each.causes}

    with ThreadPoolExecutor(2) as pool:
        assert dict(zip(expected, pool.map(outcome, expected), strict=True)) == expected
    assert len(expected) > 20
