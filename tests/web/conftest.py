from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from benchmarks.rig.probes import install_plugins
from tests.support import PATIENCE, Command, wait_for
from tests.web.studio import READ, WRITE, fill

expect.set_options(timeout=1000 * PATIENCE / 4)


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """A server that asks for a token, with the `palette` plug-in and no model."""
    root = tmp_path_factory.mktemp("studio")
    table = fill(root / "pictures")
    command = Command(
        root / "library",
        services="decoder,palette",
        PYTHONPATH=install_plugins(root / "plugins", palette="tests.web.palette:Palette"),
        PICMESH_READ_TOKEN=READ,
        PICMESH_WRITE_TOKEN=WRITE,
        PICMESH_WORKERS="1",
    )
    command.run("index", root / "pictures", "--captions", table)
    with command.serving() as server:
        server.headers["authorization"] = f"Bearer {WRITE}"
        wait_for(lambda: server.read("/status")["services"]["palette"]["state"] == "ready")
        yield server


@pytest.fixture
def visit(browser):
    """Opens a path in a new tab. A script's error or a breach of the CSP fails the test."""
    faults = []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def open_tab(server, path="/", token=WRITE, **options):
        options = {"base_url": str(server.base_url), "reduced_motion": "reduce"} | options
        context = stack.enter_context(closing(browser.new_context(**options)))
        context.set_default_timeout(1000 * PATIENCE / 4)
        if token:
            context.request.post("/sign-in", form={"token": token}, max_redirects=0)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", faults.append)
        page.goto(path)
        return page

    with ExitStack() as stack:
        yield open_tab
    assert not faults
