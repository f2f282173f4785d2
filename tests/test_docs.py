"""The manual is complete, and its links, commands and names of code lead somewhere."""

import pkgutil
import re
import shlex
import tomllib
from importlib.metadata import entry_points
from pathlib import Path

import pytest
import typer

from picmesh.settings import Settings
from picmesh_gateway.cli import app

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = {
    page: page.read_text("utf-8") for page in sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])
}
MANUAL = "\n".join(PAGES.values())
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
COMMANDS = typer.main.get_command(app).commands


def links(page):
    """Each link that stays in the project, as the file and the anchor that it names."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page])
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"\]\(.*?\)|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def command_lines():
    """The arguments of each `picmesh` command, in a shell block or in a sentence."""
    blocks = (code for language, code in FENCED.findall(MANUAL) if language == "sh")
    lines = "".join(blocks).splitlines() + re.findall(r"`([^`]+)`", FENCED.sub("", MANUAL))
    calls = (re.search(r"(?:^|-- |=\S+ )picmesh\s(\w.*?)(?: &.*)?$", line, re.S) for line in lines)
    return sorted({tuple(shlex.split(call[1], comments=True)) for call in calls if call})


def test_every_command_is_listed():
    assert [name for name in COMMANDS if f"`{name}" not in PAGES[DOCS / "commands.md"]] == []


@pytest.mark.parametrize("line", command_lines(), ids=" ".join)
def test_a_command_line_parses(line):
    name, *arguments = line
    command = COMMANDS[name]
    if arguments:  # a sentence may mention a command by its name alone
        query = command.make_context(name, arguments).params.get("query") or ()
        assert [word for word in query if word.startswith("--")] == []


def test_every_setting_is_named():
    variables = [f"PICMESH_{name}" for name in Settings.model_fields]
    for point in entry_points(group="picmesh.services"):
        variables += [f"PICMESH_{point.name}_{name}" for name in point.load().model_fields]
    assert [name for name in variables if name.upper().replace("-", "_") not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file, name) for file, name in links(page) if name and name not in anchors(file)] == []


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert PAGES.keys() - linked == set()


def test_the_scripts_and_benchmarks_that_are_named_exist():
    paths = re.findall(r"\bscripts/[\w.-]*\w", MANUAL)
    modules = re.findall(r"python -m ((?:benchmarks|scripts)[\w.]+)", MANUAL)
    paths += [f"{module.replace('.', '/')}.py" for module in modules]
    assert modules
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_code_that_the_papers_are_mapped_to_exists():
    tables = re.findall(r"\| Part \| Code \|\n((?:\|.*\n)+)", PAGES[DOCS / "papers.md"])
    assert len(tables) == 5
    for row in "".join(tables).splitlines():
        for name in re.findall(r"`(.+?)`", row.split("|")[-2]):
            pkgutil.resolve_name(name if name.startswith("picmesh") else f"picmesh_services.{name}")


def test_every_fitted_file_has_its_origin_stated():
    shipped = (ROOT / "services").glob("*/*/data/*")
    fitted = {file.name for file in shipped if file.suffix in (".npy", ".npz", ".safetensors")}
    listed = re.findall(r"`(\w+\.(?:npy|npz|safetensors))`", PAGES[DOCS / "licences.md"])
    assert fitted == set(listed)


def test_the_changelog_has_this_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert f"\n## {project['version']}\n" in PAGES[ROOT / "CHANGELOG.md"]
