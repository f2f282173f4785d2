"""The command line of a benchmark whose parts can be run alone."""

from argparse import Namespace
from collections.abc import Callable

from benchmarks.harness import arguments


def run_parts(description: str | None, *parts: Callable[[Namespace], None]) -> None:
    """All of them in turn, or the one whose name `--only` gives."""
    parser = arguments(description)
    parser.add_argument("--only", choices=[part.__name__ for part in parts])
    options = parser.parse_args()
    for part in parts:
        if options.only in (None, part.__name__):
            part(options)
