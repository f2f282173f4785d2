"""The manual names every command and setting, and its links lead somewhere."""

import re
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from picmesh.settings import Settings
from picmesh_gateway.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


def test_every_command_is_listed():
    listed = (ROOT / "docs" / "library.md").read_text("utf-8")
    commands = [command.callback.__name__ for command in app.registered_commands]
    assert [name for name in commands if f"`{name}" not in listed] == []


def test_every_setting_is_named():
    variables = [f"PICMESH_{name}" for name in Settings.model_fields]
    for point in entry_points(group="picmesh.services"):
        variables += [f"PICMESH_{point.name}_{name}" for name in point.load().model_fields]
    assert [name for name in variables if name.upper().replace("-", "_") not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
