"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
from pathlib import Path

import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[1]
each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)


@pytest.mark.slow
@each_page
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    request.addfinalizer(lambda: pyplot.close("all"))
    names = {"__name__": "__main__"}
    for block in re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
            blank_lines_kept(example, block)
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs
        else:
            exec(block, names)


def blank_lines_kept(test, block):
    """Expect everything up to the next prompt; doctest alone stops at a blank line."""
    outputs = re.split(r"^>>> .*\n(?:\.\.\..*\n)*", block, flags=re.M)[1:]
    for example, output in zip(test.examples, outputs, strict=True):
        example.want = output


@each_page
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
