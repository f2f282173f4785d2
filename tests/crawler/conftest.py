from contextlib import ExitStack, closing

import pytest

from picmesh_gateway.crawl import driver, hosts
from tests.crawler.web import Crawls, InThisProcess, WebSite


@pytest.fixture
def serve():
    """Starts a `WebSite`."""
    with ExitStack() as stack:
        yield lambda *given, **named: stack.enter_context(closing(WebSite(*given, **named)))


@pytest.fixture
def crawls(tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "open_caller", InThisProcess)
    monkeypatch.setattr(hosts, "FIRST_PAUSE", 0.01)
    opened = Crawls(tmp_path / "library")
    with opened.library:
        yield opened
