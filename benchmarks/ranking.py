"""Search quality on `captions`, through HTTP: each query is a caption of one of 1,000 pictures."""

import csv
import random
import shutil
from collections.abc import Mapping
from pathlib import Path

import httpx

from benchmarks.harness import Bench, arguments, embedded, read_rows

SURNAMES = [
    "Kowalski",
    "Okonkwo",
    "Lindqvist",
    "Nakamura",
    "Fitzgerald",
    "Baker",
    "Rossi",
    "Dubois",
]
GIVEN_NAMES = ["Rose", "Ingrid", "Mateo", "Yusuf", "Grace", "Henrik", "Amara", "Will"]


def recall_at_one(client: httpx.Client, queries: Mapping[str, str]) -> float:
    """The percentage of `queries`, which are by file name, whose first hit is that file."""

    def first(query: str) -> str:
        # The captions are prose: their quotation marks, dashes and colons are not operators.
        words = query.replace('"', " ").replace(" -", " ").replace(":", " ")
        answer = client.get("/search", params={"q": f"{words} copies:all", "limit": 1})
        return Path(answer.raise_for_status().json()["hits"][0]["locations"][0]).name

    return 100 * sum(first(query) == file for file, query in queries.items()) / len(queries)


def with_captions(bench: Bench, pictures: Path, captions: Mapping[str, str]) -> Bench:
    table = bench.folder / "captions.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("file", "caption"), *captions.items()])
    return bench.index(pictures, "--captions", table)


def planted_names(files: list[str]) -> dict[str, dict[str, str]]:
    """Invented names and numbers of three kinds, each for one picture."""
    chance = random.Random(0)
    chosen = iter(chance.sample(files, 3 * len(SURNAMES)))
    full = zip(
        GIVEN_NAMES,
        reversed(["Hill", "Stone", "Novak", "Demir", "Park", "Berg", "Cook", "Green"]),
        strict=True,
    )
    numbers = (
        chance.choice([f"1987.12.{n + 1}", f"NH {97340 + n}", f"LC-USF34-{n:03}"]) for n in range(8)
    )
    return {
        "surnames": {next(chosen): name for name in SURNAMES},
        "full names": {next(chosen): " ".join(name) for name in full},
        "catalogue numbers": {next(chosen): number for number in numbers},
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--query", default="0", help="which caption; tune only with 2, 3 or 4")
    parser.add_argument("--parts", nargs="+", default=["pictures", "captions", "names"])
    options = parser.parse_args()
    pictures = options.data / "captions" / "images"
    rows = read_rows(options.data / "captions" / "labels.csv")
    queries, indexed = (
        {Path(row["file"]).name: row["caption"] for row in rows if row["n"] == n}
        for n in (options.query, "1")
    )
    fast = embedded(options, "captions")
    if "pictures" in options.parts:
        with fast.serving() as client:
            print(f"pictures only:  R@1 {recall_at_one(client, queries):.1f}")

    # With every service that reads words or has a say in ranking them.
    bench = Bench(options.work / "captions-with-words", [*fast.services, "caption-parser"])
    if "captions" in options.parts:
        with with_captions(bench.copied_from(fast), pictures, indexed).serving() as client:
            print(f"with caption 1: R@1 {recall_at_one(client, queries):.1f}")
    if "names" in options.parts:
        planted = planted_names(sorted(indexed))
        named = {
            f: f"{indexed[f]} Credit: {n}" for each in planted.values() for f, n in each.items()
        }
        others = random.Random(1).sample(sorted(queries.values()), len(named))
        with with_captions(bench.copied_from(fast), pictures, indexed | named).serving() as client:
            for kind, names in planted.items():
                alone = {file: name.lower() for file, name in names.items()}
                inside = {file: f"{others.pop()} {name}" for file, name in alone.items()}
                scores = (f"{recall_at_one(client, each):.0f}%" for each in (alone, inside))
                print(
                    "{}: first for {} alone, {} after another picture's caption".format(
                        kind, *scores
                    )
                )
    shutil.rmtree(bench.folder, ignore_errors=True)


if __name__ == "__main__":
    main()
