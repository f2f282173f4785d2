"""The embedder by itself: the speed and fidelity of `fast`, its thresholds, and its names.

    python -m benchmarks.encoder DATA

Vectors are kept in the work folder under the embedder's version. The first run takes about a
quarter of an hour on one core.
"""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.harness import arguments, read_rows
from picmesh.plugin import Context
from picmesh_services.embedder.encoders import ImageEncoder, TextEncoder, prepare
from picmesh_services.embedder.model import REVISIONS, Precision
from picmesh_services.embedder.names import NameFinder
from picmesh_services.embedder.thresholds import ALIKE, good

Vectors = NDArray[np.float32]
Figures = dict[str, float]


class Encoders:
    """Both towers of one precision, on one core."""

    def __init__(self, precision: Precision, work: Path) -> None:
        folder = prepare(precision, Context.bare())
        self.image, self.text = ImageEncoder(folder, 1), TextEncoder(folder, 1)
        self._kept = work / f"encoder-{precision}-{REVISIONS[precision]}"
        self._kept.mkdir(parents=True, exist_ok=True)

    def pictures(self, name: str, files: Sequence[Path]) -> Vectors:
        return self._keep(name, lambda file: self.image(Image.open(file)), files)

    def texts(self, name: str, texts: Sequence[str]) -> Vectors:
        return self._keep(name, self.text, texts)

    def _keep(self, name: str, encode: Callable[[Any], Vectors], inputs: Sequence[Any]) -> Vectors:
        path = self._kept / f"{name}.npy"
        if not path.exists():
            np.save(path, [encode(each) for each in inputs])
        return np.asarray(np.load(path), np.float32)


def speed(
    fast: Callable[[Any], Any], exact: Callable[[Any], Any], inputs: Sequence[Any]
) -> Figures:
    """Median processor time, taken in turns so that a busy machine slows both alike."""

    def milliseconds(encode: Callable[[Any], Any], value: Any) -> float:
        start = time.process_time()
        encode(value)
        return 1000 * (time.process_time() - start)

    times = np.median([[milliseconds(fast, x), milliseconds(exact, x)] for x in inputs], axis=0)
    return {"fast ms": times[0], "exact ms": times[1], "ratio": times[0] / times[1]}


def thresholds(texts: Sequence[str]) -> NDArray[np.float64]:
    return np.array([good(text) for text in texts])


def fidelity(fast: Vectors, exact: Vectors) -> Figures:
    cosines = np.sum(fast * exact, axis=1)
    return {"mean cosine": cosines.mean(), "least cosine": cosines.min()}


def score_captions(
    data: Path, fast: Encoders, exact: Encoders, others: Vectors
) -> dict[str, Figures]:
    """`others` is a library of pictures that the captions do not describe."""
    rows = read_rows(data / "captions" / "labels.csv")
    names = sorted({row["file"] for row in rows})
    files = [data / "captions" / name for name in names]
    texts = [row["caption"] for row in rows]
    wanted = np.array([names.index(row["file"]) for row in rows])
    number = np.array([int(row["n"]) for row in rows])
    first = number == 0
    first_texts = [row["caption"] for row in rows if row["n"] == "0"]

    pictures, exact_pictures = (each.pictures("captions", files) for each in (fast, exact))
    queries, exact_queries = fast.texts("queries", texts), exact.texts("first", first_texts)
    scores, bars = queries @ pictures.T, thresholds(texts)
    hit = scores.argmax(axis=1) == wanted
    finder = NameFinder(fast.text.vocabulary)
    return {
        "speed, pictures": speed(fast.image, exact.image, [Image.open(f) for f in files[:20]]),
        "speed, texts": speed(fast.text, exact.text, texts[:20]),
        "fidelity, captions' pictures": fidelity(pictures, exact_pictures),
        "fidelity, texts": fidelity(queries[first], exact_queries),
        "R@1, caption 0": {
            "fast": hit[first].mean(),
            "exact": np.mean((exact_queries @ exact_pictures.T).argmax(axis=1) == wanted[first]),
        },
        "R@1, all five captions, fast text tower": {
            "fast": hit.mean(),
            "exact": np.mean((queries @ exact_pictures.T).argmax(axis=1) == wanted),
        },
        "good, caption 0": {
            "own picture passes": np.mean((scores[np.arange(len(rows)), wanted] >= bars)[first]),
            "any of another library passes": np.mean(((queries @ others.T).max(1) >= bars)[first]),
        },
        "names, caption 0": {"with a name": np.mean([bool(finder(text)) for text in first_texts])},
    }


def score_concepts(fast: Encoders, pictures: Vectors, labels: list[set[str]]) -> dict[str, Figures]:
    concepts = sorted(set().union(*labels))
    shows = np.array([[concept in each for each in labels] for concept in concepts])
    passes = fast.texts("concepts", concepts) @ pictures.T >= thresholds(concepts)[:, None]
    apart = ~np.eye(len(pictures), dtype=bool)
    related, alike = shows.T @ shows, pictures @ pictures.T >= ALIKE
    return {
        "good, one word": {"hits": passes[shows].mean(), "false alarms": passes[~shows].mean()},
        "alike": {"hits": alike[related & apart].mean(), "false alarms": alike[~related].mean()},
    }


def main() -> None:
    options = arguments(__doc__).parse_args()
    data: Path = options.data
    fast, exact = (Encoders(precision, options.work) for precision in get_args(Precision))
    tags, kinds = (
        [row for row in read_rows(data / name / "labels.csv") if row["split"] == "test"]
        for name in ("tags", "kinds")
    )
    tagged = fast.pictures("tags", [data / "tags" / row["file"] for row in tags])
    graphics = [data / "kinds" / row["file"] for row in kinds if row["kind"] != "photo"][:60]
    figures = {
        **score_captions(data, fast, exact, tagged),
        "fidelity, graphics": fidelity(
            *(each.pictures("kinds", graphics) for each in (fast, exact))
        ),
        **score_concepts(fast, tagged, [set(row["concepts"].split(";")) for row in tags]),
    }
    for title, values in figures.items():
        print(title, json.dumps({name: round(float(value), 4) for name, value in values.items()}))


if __name__ == "__main__":
    main()
