"""Makes the annotator's 500 visual words: k-means on the SIFT descriptors of 1,000 pictures.

    python scripts/fit_visual_words.py DATA

The pictures are drawn from the `train` splits of `tags` and `keywords`.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from picmesh_services.annotator import appearance

PICTURES = 1000
DESCRIPTORS_EACH = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the evaluation data")
    data = parser.parse_args().data
    files = [
        data / name / row["file"]
        for name in ("tags", "keywords")
        for row in csv.DictReader((data / name / "labels.csv").read_text("utf-8").splitlines())
        if row["split"] == "train"
    ]
    random = np.random.default_rng(0)
    samples = []
    for chosen in random.choice(len(files), PICTURES, replace=False):
        descriptors = appearance.sift_descriptors(appearance.reduced(files[chosen].read_bytes()))
        samples.append(random.permutation(descriptors)[:DESCRIPTORS_EACH])
    clusters = MiniBatchKMeans(appearance.VISUAL_WORDS, batch_size=4096, random_state=0)
    centres = clusters.fit(np.concatenate(samples)).cluster_centers_
    np.save(appearance.CODEBOOK, centres.round().astype(np.uint8))


if __name__ == "__main__":
    main()
