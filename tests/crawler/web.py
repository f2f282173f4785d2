"""Web sites that tests serve to themselves on loopback, and a library that crawls them."""

import hashlib
import mimetypes
import ssl
import threading
import time
from collections import namedtuple
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from picmesh.discovery import describe_enabled
from picmesh.host import ServiceHost
from picmesh.settings import Settings
from picmesh.urls import host_of
from picmesh_gateway.catalog import occurrences, services
from picmesh_gateway.catalog.services import Known, State
from picmesh_gateway.crawl import sites
from picmesh_gateway.crawl.driver import Driver
from picmesh_gateway.crawl.progress import site_problems, site_status
from picmesh_gateway.crawl.registering import SiteRequest, register
from picmesh_gateway.library import Library
from tests.support import PATIENCE, picture

Request = namedtuple("Request", "path headers at")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.requests.append(Request(self.path, self.headers, time.monotonic()))
        found = site.files.get(self.path, site.otherwise)
        with suppress(ConnectionError):
            if callable(found):
                found = found(self)
            if found is not None:
                self._send(*(found if isinstance(found, tuple) else (200, {}, found)))

    def _send(self, status, headers, body=b""):
        body = picture(body) if isinstance(body, int) else body
        body = body.encode() if isinstance(body, str) else body
        kind = mimetypes.guess_type(self.path.partition("?")[0])[0] or "text/html"
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        if status == 200 and self.headers["if-none-match"] == etag:
            status, body = 304, b""
        self.server.statuses.append((self.path, status))
        self.begin(
            status, {"content-type": kind, "etag": etag, "content-length": len(body)} | headers
        )
        self.wfile.write(body)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class WebSite(ThreadingHTTPServer):
    """`files` maps a path to a body, to (status, headers, body), or to a function that gives one.

    An int stands for `picture(int)`. A function gets the handler; None means that it has answered.
    """

    def __init__(self, files=None, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.files, self.otherwise = dict(files or {}), (404, {})
        self.requests, self.statuses = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def asked(self):
        return [request.path for request in self.requests]

    def close(self):
        self.shutdown()
        self.server_close()


def links(*targets):
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def images(*sources):
    return "".join(f'<img src="{source}">' for source in sources)


def redirect(target, status=301):
    return status, {"location": target}


class InThisProcess:
    """A `Caller` that spares each test the start of a worker."""

    def __init__(self, settings, **_):
        self._host = ServiceHost("crawler", settings)
        self._host.load(frozenset({"analyze"}), 1, print, None)

    def call(self, _service, method, request):
        return getattr(self._host, method)(request)

    def close(self):
        pass


class Crawls:
    """A library in which only the crawl runs. What it finds is read from the catalog."""

    def __init__(self, folder):
        self.library = Library(Settings(library=folder, services=frozenset({"crawler"})))
        self.catalog = self.library.catalog
        (description,) = describe_enabled(self.library.settings).values()
        with self.catalog.write() as connection:
            services.save(connection, [Known(description, State.READY)])

    def add(self, url, named=(), **options):
        request = SiteRequest(url=url, **options)
        with self.catalog.write() as connection:
            return register(connection, request, [host_of(request.start), *named]).root

    def run(self, until=None):
        def ended():
            return all(status.state != "crawling" for status in self.statuses().values())

        deadline = time.monotonic() + PATIENCE
        with closing(Driver(self.library)) as driver:
            while not (until or ended)():
                assert time.monotonic() < deadline, self.statuses()
                time.sleep(min(driver.step(), 0.05))

    def crawl(self, url, named=(), **options):
        root = self.add(url, named, **options)
        self.run()
        return self.statuses()[root]

    def statuses(self):
        with self.catalog.read() as connection:
            return {site.root: site_status(connection, site) for site in sites.load(connection)}

    def problems(self):
        """By path."""
        with self.catalog.read() as connection:
            found = [p for site in sites.load(connection) for p in site_problems(connection, site)]
        return {_path(problem.url): problem.cause for problem in found}

    def occurrences(self):
        with self.catalog.read() as connection:
            return list(occurrences.at(connection, occurrences.every_file(connection)).values())

    def found(self):
        """The paths of the pages that show each picture, by its path."""
        pages = {}
        for occurrence in self.occurrences():
            pages.setdefault(_path(occurrence.place), []).append(_path(occurrence.page))
        return pages

    def words(self, path):
        there = (o for o in self.occurrences() if _path(o.place) == path)
        return {(text.field, text.value) for occurrence in there for text in occurrence.texts}


def _path(url):
    return "/" + url.split("/", 3)[3]
