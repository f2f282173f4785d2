"""Private addresses are reached only where the operator named the host."""

import socket
import subprocess
from ipaddress import ip_address

import pytest

from picmesh_gateway.crawl.registering import SiteRequest, register
from picmesh_services.crawler import addresses
from picmesh_services.crawler.addresses import is_public, may_connect
from tests.crawler.web import images, redirect


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.8.9.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1"),
        *("169.254.1.1", "100.64.0.1", "192.0.0.192", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "::10.0.0.1", "2001::1"),
        *("::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize(
    "address", ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"]
)
def test_addresses_that_are_public(address):
    assert is_public(ip_address(address))


def test_naming_a_host_does_not_open_its_other_ports():
    named = ["intranet", "[::1]:8080"]
    assert may_connect("intranet", 443, "10.0.0.5", named)
    assert may_connect("::1", 8080, "::1", named)
    assert not may_connect("intranet", 5432, "10.0.0.5", named)
    assert not may_connect("::1", 80, "::1", named)


def test_a_link_local_address_is_not_reached_by_a_name():
    named = ["site.test", "169.254.1.1"]
    assert may_connect("169.254.1.1", 80, "169.254.1.1", named)
    assert not may_connect("site.test", 80, "169.254.1.1", named)
    assert not may_connect("site.test", 80, "::ffff:169.254.1.1", named)


def test_a_site_cannot_lead_the_crawler_to_a_private_host_that_was_not_named(serve, crawls):
    inner = serve({"/secret.jpg": 1})
    port = inner.server_port
    spellings = (
        f"http://{host}:{port}/secret.jpg" for host in ("127.0.0.1", "localhost", "0x7f.1")
    )
    site = serve(
        {
            "/robots.txt": f"Sitemap: {inner.url}/sitemap.xml",
            "/": images(*spellings, "via.jpg"),
            "/via.jpg": redirect(f"{inner.url}/secret.jpg", 302),
        }
    )
    crawls.crawl(site.url)
    assert (inner.requests, crawls.found()) == ([], {})
    assert crawls.problems().keys() == {"/secret.jpg", "/via.jpg", "/sitemap.xml"}
    assert all("private address" in cause for cause in crawls.problems().values())


def test_nor_can_its_robots_txt(serve, crawls):
    inner = serve()
    site = serve({"/robots.txt": redirect(f"{inner.url}/robots.txt"), "/": ""})
    assert crawls.crawl(site.url).state == "failed"
    assert inner.requests == []


def test_a_host_that_was_named_for_one_site_is_closed_to_another(serve, crawls):
    inner = serve({"/": "", "/secret.jpg": 1})
    crawls.crawl(inner.url)
    crawls.crawl(serve({"/": images(f"{inner.url}/secret.jpg")}).url)
    assert "/secret.jpg" not in inner.asked


def test_the_setting_names_a_host_for_every_site(serve, crawls, monkeypatch):
    site = serve({"/": images("a.jpg"), "/a.jpg": 1})

    def crawl_without_naming():
        with crawls.catalog.write() as connection:
            register(connection, SiteRequest(url=site.url))
        crawls.run()

    crawl_without_naming()
    assert site.requests == []
    monkeypatch.setenv("PICMESH_SITES_PRIVATE_HOSTS", f"intranet, {site.url[7:]}")
    crawl_without_naming()
    assert crawls.found().keys() == {"/a.jpg"}


def test_the_address_that_was_checked_is_the_one_connected_to(serve, crawls, monkeypatch):
    """The name leads to the site at first, and on a second look-up to where nothing listens."""
    site, look_up = serve({"/": ""}), socket.getaddrinfo
    answers, checked = [], []

    def fickle(host, *rest, **options):
        if host in ("fickle.test", b"fickle.test"):
            answers.append(host := "127.0.0.2" if len(answers) > len(checked) else "127.0.0.1")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", fickle)
    monkeypatch.setattr(addresses, "is_public", lambda a: not checked.append(str(a)))
    with crawls.catalog.write() as connection:
        register(connection, SiteRequest(url=f"http://fickle.test:{site.server_port}/", delay=0))
    crawls.run()
    assert answers == checked
    assert site.requests[-1].path == "/"
    assert site.requests[-1].headers["host"] == f"fickle.test:{site.server_port}"


def test_a_certificate_is_checked_against_the_name(serve, crawls, tmp_path, monkeypatch):
    pem = tmp_path / "localhost.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*command.split(), *names, "-keyout", pem, "-out", pem], check=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    port = serve({"/": images("a.jpg"), "/a.jpg": 1}, certificate=pem).server_port

    crawls.add(f"https://127.0.0.1:{port}/")
    assert crawls.crawl(f"https://localhost:{port}/").pictures == 1
    assert "CERTIFICATE_VERIFY_FAILED" in crawls.problems()["/"]
