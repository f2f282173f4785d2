"""The crawler as a process of its own, with the frontier in PostgreSQL."""

from benchmarks.rig import servers
from benchmarks.rig.cluster import Cluster
from tests.crawler.web import images, links, redirect
from tests.support import wait_for


def test_a_site_is_crawled_widened_recrawled_and_pruned(tmp_path, serve):
    site = serve({f"/{n}.jpg": n for n in range(3)})
    site.files |= {
        "/": links("a", "2020/01/"),
        "/a": redirect("/a/"),
        "/a/": images("/0.jpg", "/1.jpg") + links("b"),
        "/a/b": '<img src="/2.jpg" alt="Owl">',
        "/2020/01/": links("../02/"),
    }
    with (
        servers.postgres() as postgres,
        Cluster(tmp_path, "decoder,crawler", PICMESH_SITES_PRIVATE_HOSTS=site.url) as cluster,
    ):
        cluster.variables["PICMESH_CATALOG_URL"] = postgres.new_database()
        cluster.nats()
        for name in ("decoder", "crawler"):
            cluster.service(name)
        api = cluster.gateway().ready()

        def crawl(path):
            api.post("/sites", json={"url": site.url + path, "max_bytes": "3GB"}).raise_for_status()
            wait_for(lambda: api.read("/status")["sites"][0]["state"] == "done")
            return api.settled()

        assert crawl("/a/")["images"] == 3
        assert len(api.found("owl")) == 1

        del site.files["/a/b"]
        api.delete("/sites", params={"url": f"{site.url}/0.jpg"}).raise_for_status()
        status = crawl("/")
        assert (status["images"], [each["unchanged"] for each in status["sites"]]) == (1, [2])
        assert "/2020/02/" in site.asked
