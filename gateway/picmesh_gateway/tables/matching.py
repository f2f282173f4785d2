"""Which pictures a table's rows are about. A wrong match is worse than none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from picmesh_gateway.tables.finding import Claim, Finder
from picmesh_gateway.tables.names import stem_of
from picmesh_gateway.tables.paths import fold, normal
from picmesh_gateway.tables.reading import Row


@dataclass(frozen=True)
class Matching:
    matched: dict[str, list[Row]]  # each file's rows, in the table's order
    unmatched_rows: list[tuple[Row, str]]  # with the reason
    unmatched_files: list[str]


def match_rows(rows: Sequence[Row], files: Iterable[str], bases: Sequence[str]) -> Matching:
    """Match by path, then by name, stem and catalogue number, in time linear in the input.

    `files` are absolute POSIX-style paths or `s3://` URIs. `bases` are the folders that a row may
    be relative to: the table's own, which is preferred, and then the indexed ones.
    """
    files = list(dict.fromkeys(files))
    names = list(dict.fromkeys(row.file for row in rows))
    finder = Finder(files, bases, names)
    outcomes = _without_rivals({name: finder.find(name) for name in names})
    matched: dict[str, list[Row]] = {}
    unmatched: list[tuple[Row, str]] = []
    for row in rows:
        outcome = outcomes[row.file]
        if isinstance(outcome, str):
            unmatched.append((row, outcome))
        else:
            for file in outcome.files:
                matched.setdefault(file, []).append(row)
    return Matching(matched, unmatched, [file for file in files if file not in matched])


def _without_rivals(outcomes: dict[str, Claim | str]) -> dict[str, Claim | str]:
    """Withdraw a guess at a file that another name claims: `box1/7.jpg` beside `box2/7.jpg`."""
    claims = {name: claim for name, claim in outcomes.items() if isinstance(claim, Claim)}
    guessed = {file for claim in claims.values() if claim.guess for file in claim.files}
    # For each such file, the names that claim it. Spellings of one name count once.
    claimants: dict[str, dict[str, str]] = defaultdict(dict)
    for name, claim in claims.items():
        for file in guessed.intersection(claim.files) if stem_of(name) != name else ():
            claimants[file][fold(normal(name))] = name
    for name, claim in claims.items():
        for file in claim.files if claim.guess else ():
            own = fold(normal(name))
            if rival := next((row for key, row in claimants[file].items() if key != own), None):
                outcomes[name] = f"the nearest picture, {file}, also fits the row for {rival}"
    return outcomes
