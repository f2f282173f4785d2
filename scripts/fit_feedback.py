"""Makes the feedback service's nuisances: the ways in which pictures of one theme differ.

    python -m scripts.fit_feedback DATA

It learns from the `train` split of `keywords` only, and keeps nothing of any one theme.
"""

import numpy as np

from benchmarks import harness, in_process
from benchmarks.feedback import nuisances_of
from picmesh import models
from picmesh_services.feedback import rounds
from picmesh_services.feedback.plugin import FeedbackPlugin


def main() -> None:
    pictures = in_process.tasks_of(harness.arguments(__doc__).parse_args(), "keywords")
    rows, tasks = zip(
        *((row, task) for row, task in pictures if row["split"] == "train"), strict=True
    )
    subjects, _ = in_process.analysed(in_process.load(FeedbackPlugin()), "feedback", tasks)
    nuisances = nuisances_of(subjects, np.array([row["theme"] for row in rows]))
    arrays = {"nuisances": nuisances.astype(np.float16)}
    rounds.NUISANCES.write_bytes(models.dump(arrays, space=subjects[0].vector.space))


if __name__ == "__main__":
    main()
