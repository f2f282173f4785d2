"""Results go to standard output and all else to standard error. Users' text stays text in both."""

import json
import re
import sys

SHOWN = 10  # lines of a list, where the whole is to be had elsewhere

# Control characters could move the cursor or retitle the window; direction marks reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(
        lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text
    )


def say(line: str = "") -> None:
    print(_encodable(printable(line), sys.stdout.encoding))


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def note(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def start_logging() -> None:
    import logging

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%X")
    for package in ("picmesh", "picmesh_gateway", "picmesh_services"):
        logging.getLogger(package).setLevel(logging.INFO)


def _encodable(text: str, encoding: str) -> str:
    return text.encode(encoding, errors="backslashreplace").decode(encoding)
