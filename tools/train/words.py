"""Text to words, as `src/index/fulltext/words.rs` splits it."""

import re

# A capital run keeps its plural `s`, and gives its last letter to a word that follows.
PART = re.compile(r"[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


def split_words(text: str) -> list[str]:
    return [part.lower() for part in PART.findall(text)]


def split_pieces(word: str, numbers: dict[str, int], continues: str) -> list[int]:
    """The longest piece first. Every letter and digit is a piece, and `continues` marks all but the first."""
    pieces, mark = [], ""
    while word:
        length = next(length for length in range(len(word), 0, -1) if mark + word[:length] in numbers)
        pieces.append(numbers[mark + word[:length]])
        word, mark = word[length:], continues
    return pieces
