"""Tells names from ordinary words."""

import regex
from sentencepiece import SentencePieceProcessor


def find_names(text: str, vocabulary: SentencePieceProcessor) -> list[str]:
    return [
        word
        for word in regex.findall(r"[\p{L}\p{M}]+", text)
        if vocabulary.piece_to_id("▁" + word.lower()) == vocabulary.unk_id()
    ]
