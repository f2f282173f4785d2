"""The pictures that shipped models may learn from: the `train` splits of the evaluation data."""

from pathlib import Path

from benchmarks.harness import read_rows


def train_split(data: Path, data_set: str) -> dict[Path, dict[str, str]]:
    """Each picture's file, with its row of labels, in the order of the table."""
    rows = read_rows(data / data_set / "labels.csv")
    return {data / data_set / row["file"]: row for row in rows if row["split"] == "train"}


def train_files(data: Path, data_set: str) -> list[Path]:
    return list(train_split(data, data_set))
