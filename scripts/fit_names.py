"""Fits the embedder's classifier of names, and prints its scores on words that it has not seen.

    uv run --with faker,wordfreq,scikit-learn scripts/fit_names.py /usr/share/dict/american-english

Names in many languages come from Faker, and ordinary words from Faker and wordfreq. The English
word list (SCOWL; Debian's wamerican) adds uncommon words and, by their capitals, more names.
"""

import argparse
import importlib
import pkgutil
import random
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import wordfreq
from sklearn.linear_model import LogisticRegression

from picmesh.plugin import Context
from picmesh_services.embedder.encoders import prepare
from picmesh_services.embedder.names import CLASSIFIER, features, words
from picmesh_services.embedder.vocabulary import Vocabulary

Lists = dict[str, set[str]]


def faker_lists(provider: str, attributes: Iterable[str]) -> Lists:
    """The lower-cased words in these attributes of a Faker provider, by language."""
    package = importlib.import_module(f"faker.providers.{provider}")
    lists: Lists = {}
    for locale in pkgutil.iter_modules(package.__path__):
        source = importlib.import_module(f"{package.__name__}.{locale.name}").Provider(None)
        text = " ".join(entry for name in attributes for entry in getattr(source, name, ()))
        lists.setdefault(locale.name.split("_")[0], set()).update(words(text.lower()))
    return lists


def held_out(word: str) -> bool:
    return zlib.crc32(word.encode()) % 5 == 0


def sample(pool: Iterable[str], count: int) -> list[str]:
    ordered = sorted(pool)
    return random.Random(0).sample(ordered, min(count, len(ordered)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path)
    arguments = parser.parse_args()
    vocabulary = Vocabulary(prepare("fast", Context.bare()))

    names = faker_lists("person", ["first_names", "last_names"])
    ordinary = faker_lists("lorem", ["word_list"])
    del ordinary["la"]  # Lorem ipsum.
    english = set(words(arguments.english.read_text()))
    ordinary["SCOWL"] = {word for word in english if word.islower()}
    names["SCOWL"] = {word.lower() for word in english if word.istitle()}
    # "Brown" and "Hope" are both, and count as ordinary.
    every_ordinary = set().union(*ordinary.values())
    names = {source: pool - every_ordinary for source, pool in names.items()}
    # Lists by frequency hold names too. Those that are known are taken out.
    known = set().union(*names.values(), ordinary["SCOWL"])
    for language in wordfreq.available_languages().keys() - {"en"}:
        frequent = set(words(" ".join(wordfreq.top_n_list(language, 8000))))
        ordinary.setdefault(language, set()).update(frequent - known)

    examples = [
        (word, is_name)
        for is_name, lists in ((True, names), (False, ordinary))
        for source, pool in sorted(lists.items())
        for word in sample(pool, 12_000 if source == "SCOWL" else 3000 if source == "en" else 700)
        if not held_out(word)
    ]
    # The words that queries are mostly made of count several times.
    common = ordinary["SCOWL"].intersection(wordfreq.top_n_list("en", 8000))
    examples += [(word, False) for word in sorted(common) if not held_out(word)] * 3
    model = LogisticRegression(C=30, fit_intercept=False, max_iter=1000).fit(
        [features(word, vocabulary) for word, _ in examples], [label for _, label in examples]
    )
    weights = model.coef_[0].astype(np.float32)
    np.save(CLASSIFIER, weights)

    for title, lists in (("names", names), ("ordinary words", ordinary)):
        print(f"Share of unseen {title} taken for names:")
        for source, pool in sorted(lists.items()):
            if len(unseen := sample(filter(held_out, pool), 500)) >= 10:
                share = np.mean([features(word, vocabulary) @ weights > 0 for word in unseen])
                print(f"  {source} {share:.0%} of {len(unseen)}")


if __name__ == "__main__":
    main()
