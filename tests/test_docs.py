"""The docs' examples run, and print what the docs show."""

import contextlib
import io
import re
import runpy
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from fourfold.api.reference import Reference
from fourfold.cli.running import run
from fourfold.render.locale import sentences

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"(<!-- not run -->\n)?```(\w+)\n(.*?)```", re.S)
LINK = re.compile(r"(?<!\\)\]\((?!http)([^)#]*)#?([^)]*)\)")


@pytest.mark.filterwarnings("ignore:No installed font")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    """An `output` block is an excerpt of what the block before it prints."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names, printed, absent = {}, io.StringIO(), []
    for skipped, kind, code in BLOCK.findall(page.read_text("utf-8")):
        if kind == "output":
            assert code.strip("\n") in printed.getvalue()
        elif missing := [x for x in re.findall(r"^(?:import|from) (\w+)", code, re.M) if not find_spec(x)]:
            absent += missing * (not skipped)
        elif not skipped:
            with contextlib.redirect_stdout(printed := io.StringIO()):
                if kind == "python":
                    exec(code, names)
                for line in re.findall(r"^fourfold (.*examples/.*|explain --counts .*)", code, re.M):
                    assert run(shlex.split(line, comments=True)) in (0, 3), line
    plt.close("all")
    if absent:  # the rest of the page has run
        pytest.skip(f"some examples need {', '.join(absent)}")


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """The names that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("name", ["README", "docs/tutorial"])
def test_a_translation_has_the_same_sections_and_links(name):
    def outline(page):
        links = {path.replace(".zh-TW", "") for path, _ in LINK.findall(prose(page))}
        return re.findall(r"^#+ ", prose(page), re.M), links

    assert outline(ROOT / f"{name}.zh-TW.md") == outline(ROOT / f"{name}.md")


def test_the_metric_reference_is_current():
    assert (ROOT / "docs/metrics.md").read_text("utf-8").strip() == Reference().to_markdown()


def test_every_finding_is_documented():
    text = (ROOT / "docs/findings.md").read_text("utf-8")
    codes = [key.removeprefix("finding.") for key in sentences("en") if key.startswith("finding.")]
    assert codes and [code for code in codes if f"`{code}`" not in text] == []


def test_the_api_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs" / "generate_api.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"](), "run python docs/generate_api.py"
