"""The exported pages and the vocabulary's phrases, as the texts and pairs that the table learns from."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from words import split_words

PROSE_KINDS = {"Article", "Sample", "Framework", "Collection"}
TYPE_KINDS = {"Class", "Protocol", "Type"}


@dataclass
class Page:
    """A line of `tools/export.rs`."""

    uri: str
    paths: list[str]
    family: int
    is_head: bool
    kind: str
    framework: str
    owner: str
    name: str
    title: str
    is_deprecated: bool
    summary: str
    opening: str
    sections: list[str]
    prose: list[str]

    def full_name(self) -> str:
        return " ".join(split_words(self.title if self.title.startswith(self.owner) else f"{self.owner} {self.title}"))

    def headline(self) -> str:
        return f"{self.full_name()}. {self.summary}"

    def passage(self) -> str:
        return f"{self.headline()} {' '.join(self.opening.split()[:24])}"

    def sentences(self) -> Iterator[str]:
        for paragraph in self.prose:
            for sentence in re.split(r"(?<=[.:])\s+", paragraph):
                if 30 < len(sentence) < 200:
                    yield sentence


class Corpus:
    def __init__(self, pages: Path, vocabulary: Path, hidden: set[str]) -> None:
        """`hidden` holds the URIs of the pages whose phrases are left out."""
        with pages.open(encoding="utf-8") as lines:
            self.pages = [Page(**json.loads(line)) for line in lines]
        self.heads = {page.family: page for page in self.pages if page.is_head}
        lists = defaultdict[str, list[str]](list)
        for file in sorted(vocabulary.rglob("*.tsv")):
            for line in file.read_text(encoding="utf-8").splitlines():
                path, _, phrases = line.partition("\t")
                lists[path] += [phrase.strip() for phrase in phrases.split(";") if phrase.strip()]
        hidden_families = {page.family for page in self.pages if page.uri in hidden}
        self.phrases: dict[int, list[str]] = {}
        for page in self.pages:
            found = [phrase for path in page.paths for phrase in lists.get(path, [])]
            if found and page.family in self.heads and page.family not in hidden_families:
                self.phrases[page.family] = list(dict.fromkeys(self.phrases.get(page.family, []) + found))
        used = defaultdict[str, int](int)
        for family in self.phrases:
            used[self.heads[family].framework] += 1
        self.framework_use = used

    def main_pages(self) -> list[Page]:
        """Those that people may ask about: described, current, and of a framework that they use."""
        return [
            page
            for page in self.heads.values()
            if page.family in self.phrases
            or (page.summary and not page.is_deprecated and self.framework_use[page.framework] >= 3)
        ]


def random_span(text: str, chance: random.Random) -> str:
    words = split_words(text)
    length = chance.randint(2, 7)
    start = chance.randint(0, max(0, len(words) - length))
    return " ".join(words[start : start + length])
