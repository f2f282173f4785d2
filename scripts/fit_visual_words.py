"""Makes the annotator's 500 visual words: k-means on the SIFT descriptors of 1,000 pictures.

    python -m scripts.fit_visual_words DATA

The pictures are drawn from the `train` splits of `tags` and `keywords`.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from picmesh_services.annotator import appearance
from scripts.training import train_files

PICTURES = 1000
DESCRIPTORS_EACH = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the evaluation data")
    data = parser.parse_args().data
    files = train_files(data, "tags") + train_files(data, "keywords")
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
