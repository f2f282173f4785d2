"""Text to tokens, and tokens to their rows in the model's table."""

import mmap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from picmesh_services.embedder.model import TEXT_LENGTH, TOKEN_TABLE, VOCABULARY, WIDTH


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = SentencePieceProcessor(model_file=str(folder / VOCABULARY))
        # Mapped, since a query touches a few rows of its 390 MB.
        with (folder / TOKEN_TABLE).open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if hasattr(mapped, "madvise"):  # not on Windows
            mapped.madvise(mmap.MADV_RANDOM)
        self._table = np.frombuffer(mapped, "<f2").reshape(-1, WIDTH)

    def pieces(self, text: str) -> list[int]:
        """The ids of the pieces that spell `text`. Commoner pieces have lower ids."""
        return list(self._tokenizer.encode(text))

    def sequence(self, text: str) -> list[int]:
        """The model's input: `text` in lower case, cut to fit, its end mark, and padding."""
        ids = [*self.pieces(text.lower())[: TEXT_LENGTH - 1], self._tokenizer.eos_id()]
        return ids + [self._tokenizer.pad_id()] * (TEXT_LENGTH - len(ids))

    def rows(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """Shape (len(ids), WIDTH)."""
        return np.array(self._table[list(ids)], np.float32)
