"""The table's tokens, and text to tokens as `src/index/embeddings/table.rs` does it.

A *couple* is two tokens that often follow each other, such as "status bar". It has a row too, added to theirs.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from words import split_pieces, split_words

# A word of the domain that the teacher would split gets a token once it is this frequent.
MIN_WORD_COUNT = 6
MAX_TOKEN_BYTES = 15
COUPLES = 15_000
# A piece that continues a word starts so.
CONTINUES = "#"
# These get rows of zeros, which the product skips. They are a third of any text, and an index stores texts as tokens.
SILENT = frozenset(
    "a an and are as at be been but by can could do does for has have how i if in into is it its me my of on or our "  # noqa: SIM905
    "s should so t than that the their them then there these they this to was we were what which who will with "
    "would you your".split()
)


class Tokens:
    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = sorted(texts)
        self.numbers = {text: number for number, text in enumerate(self.texts)}
        self.of_word = cache(lambda word: split_pieces(word, self.numbers, CONTINUES))
        self.silent = {self.numbers[word] for word in SILENT if word in self.numbers}
        self.couples: dict[tuple[int, int], int] = {}

    def row_count(self) -> int:
        return len(self.texts) + len(self.couples)

    def of(self, text: str) -> list[int]:
        """The rows of its tokens and couples."""
        found = [token for word in split_words(text) for token in self.of_word(word) if token not in self.silent]
        return found + [self.couples[pair] for pair in pairwise(found) if pair in self.couples]

    def choose_couples(self, texts: Iterable[str]) -> None:
        counts = Counter(pair for text in texts for pair in sorted(set(pairwise(self.of(text)))))
        commonest = sorted(pair for pair, _ in counts.most_common(COUPLES))
        self.couples = {pair: row for row, pair in enumerate(commonest, len(self.texts))}


def choose(word_pieces: list[str], texts: Iterable[str], common_words: int) -> Tokens:
    """The teacher's commonest words, those of its pieces that the texts need, and the texts' own frequent words."""
    pieces = [piece.replace("##", CONTINUES) for piece in word_pieces if re.fullmatch(r"(##)?[a-z0-9]+", piece)]
    pieces = [piece for piece in pieces if len(piece) <= MAX_TOKEN_BYTES]
    counts = Counter(word for text in texts for word in split_words(text))
    frequent = {word for word, count in counts.items() if count >= MIN_WORD_COUNT and word.isalpha()}
    every = Tokens({*pieces, *(word for word in frequent if len(word) <= MAX_TOKEN_BYTES)})
    needed = {every.texts[token] for word in counts for token in every.of_word(word)}
    short = {piece for piece in pieces if len(piece.removeprefix(CONTINUES)) == 1}
    return Tokens(needed | short | SILENT | set(pieces[:common_words]))
