"""Web sites as sources. The crawler service fetches; what to fetch next is decided here.

`registering` adds a site and `rounds` starts each crawl of it. `driver` then loops: `leasing`
takes URLs from the `frontier`, the service visits their `hosts`, `recording` notes what it found,
and `publishing` turns that into occurrences.
"""
