"""Makes the annotator's lexicon: the calibration of words, and the built-in concepts' heads.

    python -m scripts.fit_annotator DATA

It learns from the `train` split of `keywords` only.
"""

from dataclasses import asdict, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from benchmarks import harness, in_process
from picmesh import kernels, models
from picmesh.kernels import Floats
from picmesh.lessons import label_table
from picmesh.v1.service_pb2 import Example, Label, Subject
from picmesh.vectors import unpack_all
from picmesh_services.annotator import learning, lexicon
from picmesh_services.annotator.lexicon import Calibration, caption_for
from picmesh_services.annotator.names import Names
from picmesh_services.annotator.vocabulary import BUILT_IN, MAX_CONCEPTS, read_vocabulary

COMMON_SHARE = 0.85
THEMES = 64
THEME_VARIANCE = 0.003
LEAST_EXAMPLES = 5
# At 0.1 the heads do better on `keywords`, but worse on other people's photographs.
PENALTY = 0.3
MISLEADING = {"baby", "cat"}  # in `keywords`, these are chicks and tigers


def calibrate(
    vocabulary: Floats, captions: Floats, vectors: Floats, truth: NDArray[np.bool_]
) -> Calibration:
    """From the built-in captions' vectors, and from pictures with `truth` for other `captions`."""
    themes = kernels.nuisances(vocabulary, THEME_VARIANCE, THEMES)
    common = COMMON_SHARE * kernels.damped(vocabulary, themes).mean(axis=0)
    plain = Calibration(themes, common, vectors.mean(axis=0), line=np.zeros(3))
    directions = plain.directions(captions)
    fits = np.broadcast_arrays(vectors @ directions.T, directions @ plain.centre)
    line = LogisticRegression(C=1e6, solver="newton-cholesky")
    line.fit(np.stack(fits, axis=-1).reshape(-1, 2), truth.ravel())
    return replace(plain, line=np.append(line.coef_, line.intercept_))


def corrected(heads: Floats, centre: Floats, vectors: Floats, truth: NDArray[np.bool_]) -> Floats:
    """Captions name a picture's subject, so words alone miss the sky and grass behind it."""
    offsets = vectors - centre
    prior = lexicon.log_odds(heads, vectors)
    changes = learning.logistic(offsets @ offsets.T, prior, truth, PENALTY).T @ offsets
    return heads + np.column_stack([changes, -changes @ centre])


def main() -> None:
    examples = [
        Example(
            subject=Subject(vector=task.needs["embedder"].vector),
            labels=[Label(names=row["keywords"].split(";"))],
        )
        for row, task in in_process.tasks_of(harness.arguments(__doc__).parse_args(), "keywords")
        if row["split"] == "train"
    ]
    vectors = unpack_all(example.subject.vector for example in examples)
    keywords, truth = label_table(examples, MAX_CONCEPTS)
    known = (truth.sum(axis=0) >= LEAST_EXAMPLES) & ~np.isin(keywords, [*MISLEADING])
    keywords, truth = np.array(keywords)[known].tolist(), truth[:, known]

    concepts = read_vocabulary(BUILT_IN)
    texts = [*(caption_for(*concept) for concept in concepts.items()), *map(caption_for, keywords)]
    embedded = unpack_all(in_process.context().embed_text(texts))
    vocabulary, captions = np.split(embedded, [len(concepts)])
    calibration = calibrate(vocabulary, captions, vectors, truth)

    heads, names = calibration.heads(vocabulary), Names(list(concepts))
    columns = {row: n for n, word in enumerate(keywords) if (row := names.find(word)) is not None}
    rows, labels = [*columns], truth[:, [*columns.values()]]
    heads[rows] = corrected(heads[rows], calibration.centre, vectors, labels)

    arrays = {
        name: array.astype(np.float16)
        for name, array in (asdict(calibration) | {"heads": heads}).items()
    }
    space = examples[0].subject.vector.space
    lexicon.SHIPPED.write_bytes(models.dump(arrays, space=space, names=names.all))
    print(f"{len(heads)} concepts, {len(rows)} of them corrected; line {calibration.line}")


if __name__ == "__main__":
    main()
