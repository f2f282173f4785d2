"""Derive the caption-parser's lexicon, and a list of given names, from WordNet 3.0.

Debian's `wordnet-base` puts the database in /usr/share/wordnet. The rows are described in
`picmesh_services.caption_parser.lexicon`, and the departures from WordNet are in lexicon.toml.
"""

import argparse
import gzip
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from picmesh.people import GIVEN_NAMES
from picmesh_services.caption_parser.lexicon import TABLE

CHOICES = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))

# WordNet's lexicographer files for nouns: see lexnames(5WN).
ANIMAL, ARTIFACT, BODY, FOOD, LOCATION, OBJECT, PERSON, PLANT, SUBSTANCE = (
    5, 6, 8, 13, 15, 17, 18, 20, 27,
)  # fmt: skip
VISIBLE_FILES = {ANIMAL, ARTIFACT, BODY, FOOD, OBJECT, PERSON, PLANT, SUBSTANCE}
PARTS_OF_SPEECH = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}  # their digits in sense keys

# WordNet's counts come from books and newspapers. A caption speaks of what can be seen.
UNSEEN_ODDS = 0.25
LEAST_SHARE = 0.02
MOST_SENSES = 4
FAMILIAR_GLOSSES = 12
MOST_GLOSSES = 400  # a word that is in more definitions than this tells no senses apart
WORD = re.compile(r"[a-z][a-z-]+( [a-z-]+){0,2}")


@dataclass(eq=False)
class Synset:
    file: int
    names: list[str]
    gloss: str
    pointers: list[tuple[str, str]]
    parents: list["Synset"] = field(default_factory=list)

    @property
    def is_instance(self) -> bool:
        return any(symbol == "@i" for symbol, _ in self.pointers)

    def lineage(self) -> list["Synset"]:
        return [self, *(above for parent in self.parents for above in parent.lineage())]


class WordNet:
    """The database, as wndb(5WN) describes it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.synsets = {row[0]: self._synset(row) for row in self.rows("data.noun")}
        for synset in self.synsets.values():
            synset.parents = [self.synsets[to] for kind, to in synset.pointers if kind[0] == "@"]
        self.senses = {
            _spelt(row[0]): [self.synsets[offset] for offset in row[-int(row[2]) :]]
            for row in self.rows("index.noun")
        }
        self.counts: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        for key, number, count in self.rows("cntlist.rev"):
            word, _, rest = key.partition("%")
            part = next(part for part, digits in PARTS_OF_SPEECH.items() if rest[0] in digits)
            self.counts[_spelt(word), part][int(number)] += int(count)

    def rows(self, name: str) -> Iterator[list[str]]:
        lines = (self._folder / name).read_text(encoding="latin-1").splitlines()
        return (line.split() for line in lines if not line.startswith(" "))

    def named(self, *senses: str) -> list[Synset]:
        """The second sense of the noun "plant" is written "plant.2"."""
        parts = (sense.rpartition(".") for sense in senses)
        return [self.senses[word][int(number) - 1] for word, _, number in parts]

    def sense_under(self, kind: str, word: str) -> Synset:
        for synset in self.senses[word]:
            if any(kind in above.names for above in synset.lineage()):
                return synset
        raise LookupError(f"WordNet has no {word} that is a {kind}.")

    @staticmethod
    def _synset(row: list[str]) -> Synset:
        end, bar = 4 + 2 * int(row[3], 16), row.index("|")
        pointers = [(row[at], row[at + 1]) for at in range(end + 1, bar, 4) if row[at + 2] == "n"]
        definition = " ".join(row[bar + 1 :]).partition('"')[0]
        return Synset(int(row[1]), [_spelt(name) for name in row[4:end:2]], definition, pointers)


class Senses:
    """Each noun's visible senses, how likely they are, and the names to search them by."""

    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self._chosen = {
            name: set(wordnet.named(*senses)) for name, senses in CHOICES["classes"].items()
        }
        meant: dict[str, list[Synset]] = defaultdict(list)
        for kind, words in CHOICES["meant"].items():
            for word in words.split():
                meant[word].append(wordnet.sense_under(kind, word))
        for child, parents in CHOICES["parents"].items():
            wordnet.named(child)[0].parents = wordnet.named(*parents)
        for sense, names in CHOICES["names"].items():
            wordnet.named(sense)[0].names[:0] = names
        self._topics = {wordnet.named(s)[0]: w.split() for s, w in CHOICES["topics"].items()}
        self._glosses = Counter(w for s in wordnet.synsets.values() for w in _words(s.gloss))
        self.of = {word: self._shares(word) for word in wordnet.senses if WORD.fullmatch(word)}
        self.of |= {word: dict.fromkeys(them, 1 / len(them)) for word, them in meant.items()}
        for sense, words in CHOICES["added"].items():
            self.of |= {word: {wordnet.named(sense)[0]: 1} for word in words}
        self.of |= {word: {} for word in CHOICES["shapeless"].split()}

    def is_a(self, synset: Synset, chosen: str) -> bool:
        return not self._chosen[chosen].isdisjoint(synset.lineage())

    def is_visible(self, synset: Synset) -> bool:
        seen = synset.file in VISIBLE_FILES or self.is_a(synset, "visible")
        return seen and not self.is_a(synset, "invisible")

    def names(self, synset: Synset) -> list[str]:
        """Its first name, and the others that usually mean it: a "machine" is seldom a car."""
        first, *others = dict.fromkeys(name.lower() for name in synset.names)
        return [first, *(name for name in others if self.of.get(name, {}).get(synset, 0) > 0.7)]

    def searchable(self, synset: Synset) -> list[str]:
        """The names by which somebody who searches would mean this, and little else."""
        for sense, names in CHOICES["names"].items():
            if synset in self._wordnet.named(sense):
                return list(names)
        if synset in self._chosen["vague"] or self.is_a(synset, "unsearched"):
            return []
        return [
            name
            for name in self.names(synset)
            # "Motor vehicle" would make every car a good match for "motor".
            if name.isalpha()
            and self._is_familiar(name, is_first=name == synset.names[0])
            and self.of.get(name, {}).get(synset, 0) > 0.7
            and self._count(name, "noun") >= self._count(name, "verb") + self._count(name, "adj")
        ]

    def clues(self, synset: Synset) -> list[str]:
        """Words that speak for this sense when they are in the same text (Lesk, 1986)."""
        defining = {w for w in _words(synset.gloss) if self._glosses[w] <= MOST_GLOSSES}
        topical = {word for above in synset.lineage() for word in self._topics.get(above, [])}
        return sorted((defining | topical) - set(synset.names))

    def _is_familiar(self, name: str, *, is_first: bool) -> bool:
        """Nobody looks for a "charabanc", and every such term would lengthen the picture's text."""
        uses = self._count(name, "noun")
        if is_first:
            return uses > 0 or self._glosses[name] >= FAMILIAR_GLOSSES
        return uses > 1 and not name.endswith("s")  # a stemmer makes "work" of "works"

    def _count(self, word: str, part: str) -> int:
        return self._wordnet.counts[word, part].total()

    def _shares(self, word: str) -> dict[Synset, float]:
        """The likely visible senses. What their shares lack of 1 belongs to the rest."""
        senses = [
            (rank, synset)
            for rank, synset in enumerate(self._wordnet.senses[word], 1)
            if not synset.is_instance and not self._is_abuse(synset) and _is_common(word, synset)
        ]
        counts = self._wordnet.counts[word, "noun"]
        files = {synset.file for _, synset in senses}
        odds = {
            synset: (counts[rank] + 1 / rank) ** 0.8 * self._bias(synset, rank, files)
            for rank, synset in senses
        }
        total = sum(odds.values())
        likely = sorted(filter(self.is_visible, odds), key=lambda synset: -odds[synset])
        shares = {synset: odds[synset] / total for synset in likely[:MOST_SENSES]}
        return {synset: share for synset, share in shares.items() if share >= LEAST_SHARE}

    def _bias(self, synset: Synset, rank: int, files: set[int]) -> float:
        if not self.is_visible(synset):
            return UNSEEN_ODDS
        derived = (
            # A "fox" who is sly, or a "whale" who is large.
            (synset.file == PERSON and (ANIMAL in files or (rank > 1 and len(files) > 1)))
            or (synset.file == FOOD and ANIMAL in files)  # the meat
            or (synset.file == PLANT and FOOD in files)  # the tree that bears the fruit
            or (self.is_a(synset, "products") and not files.isdisjoint({PLANT, ANIMAL}))
        )
        return 0.05 if derived else 1

    def _is_abuse(self, synset: Synset) -> bool:
        usages = (self._wordnet.synsets[to] for kind, to in synset.pointers if kind == ";u")
        return not self._chosen["abuse"].isdisjoint(usages)


def _spelt(lemma: str) -> str:
    return lemma.replace("_", " ")


def _words(gloss: str) -> set[str]:
    return set(re.findall(r"\b[a-z]{4,}\b", gloss))


def _is_common(word: str, synset: Synset) -> bool:
    """A breed or a brand counts, whatever its capitals. "Canis familiaris" does not."""
    if word in synset.names:
        return True
    if synset.file in (ANIMAL, PLANT):
        return word == synset.names[0].lower() and not word.startswith(("genus ", "family "))
    return synset.file in (ARTIFACT, FOOD)


def is_place(word: str, wordnet: WordNet) -> bool:
    """Whether it often names one, as "turkey" does. "Man" is an island too, but seldom."""
    senses = list(enumerate(wordnet.senses.get(word, []), 1))
    counts = wordnet.counts[word, "noun"]
    places = [n for n, s in senses if s.is_instance and s.file in (LOCATION, OBJECT)]
    is_often = counts.total() <= 2 * sum(counts[n] + 1 for n in places)
    return bool(places) and is_often and word not in CHOICES["not_places"].split()


def word_rows(wordnet: WordNet, senses: Senses, numbers: dict[Synset, int]) -> Iterator[list[str]]:
    parts = {
        part: {_spelt(row[0]) for row in wordnet.rows(f"index.{part}")} for part in PARTS_OF_SPEECH
    }
    parts["noun"] = {
        word
        for word in senses.of
        if senses.of[word] or any(word in synset.names for synset in wordnet.senses.get(word, []))
    }
    irregular = [
        {_spelt(form): _spelt(base) for form, base, *_ in wordnet.rows(f"{part}.exc")}
        for part in ("noun", "verb")
    ]
    irregular[0] |= CHOICES["plurals"]
    for word in set(senses.of).union(*parts.values(), *irregular):
        shares, place = senses.of.get(word, {}), is_place(word, wordnet)
        if " " in word and not (shares or place or word in CHOICES["shapeless_compounds"]):
            continue
        counts = [
            str(wordnet.counts[word, part].total() + 1) if word in words else ""
            for part, words in parts.items()
        ]
        meanings = " ".join(f"{numbers[s]}:{round(100 * share)}" for s, share in shares.items())
        values = [meanings, *counts, "place" * place, *(bases.get(word, "") for bases in irregular)]
        if any(values) and (shares or WORD.fullmatch(word)):
            yield [word, *values]


def sense_rows(senses: Senses, numbers: dict[Synset, int]) -> Iterator[list[str]]:
    rivals = {synset for shares in senses.of.values() if len(shares) > 1 for synset in shares}
    for synset, number in numbers.items():
        searchable = senses.searchable(synset)
        names = dict.fromkeys([*searchable, *senses.names(synset)])
        yield [
            f"#{number}",
            ",".join(name + "*" * (name in searchable) for name in names),
            " ".join(str(numbers[parent]) for parent in synset.parents if parent in numbers),
            " ".join(senses.clues(synset) if synset in rivals else []),
        ]


def given_names(wordnet: WordNet) -> list[str]:
    """The words before a surname that are not, far more often, ordinary words."""
    people = (s for s in wordnet.synsets.values() if s.is_instance and s.file == PERSON)
    bearers = Counter(
        first
        for person in people
        for first in {name.split()[0].lower() for name in person.names if " " in name}
        if first.isalpha() and len(first) > 2
    )
    uses = {n: sum(wordnet.counts[n, part].total() for part in PARTS_OF_SPEECH) for n in bearers}
    nouns = {name for synset in wordnet.synsets.values() for name in synset.names}
    names = {name for name in bearers if uses[name] + (name in nouns) < bearers[name]}
    names -= set(CHOICES["not_given_names"].split())
    return sorted(names | set(CHOICES["given_names"].split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, nargs="?", default=Path("/usr/share/wordnet"))
    wordnet = WordNet(parser.parse_args().wordnet)
    senses = Senses(wordnet)
    used = {above for shares in senses.of.values() for s in shares for above in s.lineage()}
    used -= set(wordnet.named(*CHOICES["classes"]["empty"]))
    numbers = {s: n for n, s in enumerate(s for s in wordnet.synsets.values() if s in used)}
    rows = sorted([*word_rows(wordnet, senses, numbers), *sense_rows(senses, numbers)])
    text = "".join("\t".join(row).rstrip("\t") + "\n" for row in rows)
    TABLE.write_bytes(gzip.compress(text.encode(), mtime=0))
    GIVEN_NAMES.write_text("\n".join(given_names(wordnet)) + "\n", encoding="utf-8")
    print(f"{len(rows) - len(numbers):,} words and {len(numbers):,} senses in {TABLE}")


if __name__ == "__main__":
    main()
