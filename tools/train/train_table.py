#!/usr/bin/env python3
"""Trains the table of token vectors. A text's vector is the sum of its tokens' rows, normalised.

First the table copies the teacher's vectors of many texts. Then it learns which texts belong together, while it goes
on copying, so that it keeps what the teacher knows of everyday words.
"""

import argparse
import json
import struct
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

import lessons
import teacher
import tokens
from adam import Adam, Floats
from corpus import Corpus

ROOT = Path(__file__).resolve().parents[2]
WIDTH = 128
# The teacher's words that are kept though the documentation lacks them, since people use them.
COMMON_WORDS = 8000
# A token's first weight is halved at about this frequency.
RARITY = 0.001
DROPPED_TOKENS = 0.1
COPY_STEPS, COPY_BATCH, COPY_RATE = 800, 4096, 0.005
PAIR_STEPS, PAIR_BATCH, PAIR_RATE = 900, 1024, 0.004
PAIR_SCALE = 20.0
COPY_WEIGHT = 5.0
# Of the batches of pairs: those of phrases, and those whose pages are neighbours.
PHRASE_SHARE = 0.4
NEIGHBOUR_SHARE = 0.5
NEIGHBOURS = 32

Bags: TypeAlias = "csr_array[np.float32]"
Backward = Callable[[Floats], Floats]


def bags_of(texts: list[str], vocabulary: tokens.Tokens) -> Bags:
    """A row of token counts for each text."""
    lists = [vocabulary.of(text) for text in texts]
    columns = np.array([token for tokens_ in lists for token in tokens_], dtype=np.int32)
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(texts), vocabulary.row_count()))


def unit(vectors: Floats) -> tuple[Floats, Floats]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-6)
    return vectors / lengths, lengths


class Pairs:
    def __init__(self, pairs: list[lessons.Pair], vocabulary: tokens.Tokens) -> None:
        self.questions = bags_of([pair.question for pair in pairs], vocabulary)
        self.answers = bags_of([pair.answer for pair in pairs], vocabulary)
        self.families = np.array([pair.family for pair in pairs])

    def batch(self, chance: np.random.Generator) -> NDArray[np.int64]:
        if chance.random() > NEIGHBOUR_SHARE:
            return chance.integers(len(self.families), size=PAIR_BATCH)
        starts = chance.integers(len(self.families), size=(PAIR_BATCH // NEIGHBOURS, 1))
        return (starts + chance.integers(16 * NEIGHBOURS, size=(len(starts), NEIGHBOURS))).ravel() % len(self.families)

    def siblings(self, batch: NDArray[np.int64], chance: np.random.Generator) -> NDArray[np.int64]:
        """For each pair, another of its family where one is near."""
        found = batch.copy()
        for _ in range(6):
            near = (batch + chance.integers(-8, 9, size=len(batch))) % len(self.families)
            found = np.where((self.families[near] == self.families[batch]) & (near != batch), near, found)
        return found


class Student:
    def __init__(self, rows: Floats, texts: Bags, targets: Floats, seed: int) -> None:
        self.rows, self.texts, self.targets = rows, texts, targets
        self.chance = np.random.default_rng(seed)

    def embed(self, bags: Bags) -> tuple[Floats, Backward]:
        """Unit vectors, and the function from a gradient of those to the gradient of the rows."""
        bags.data = (self.chance.random(bags.nnz) > DROPPED_TOKENS).astype(np.float32)
        vectors, lengths = unit(bags @ self.rows)

        def backward(gradient: Floats) -> Floats:
            across = gradient - vectors * (gradient * vectors).sum(axis=1, keepdims=True)
            return np.asarray(bags.T @ (across / np.maximum(lengths, 0.05)), dtype=np.float32)

        return vectors, backward

    def copy_gradient(self, size: int) -> Floats:
        batch = self.chance.integers(len(self.targets), size=size)
        return self.embed(self.texts[batch])[1](-self.targets[batch] / np.float32(size))

    def pair_gradient(self, left: Bags, right: Bags, families: NDArray[np.int64]) -> Floats:
        """Of a softmax over the batch, in both directions."""
        (lefts, left_backward), (rights, right_backward) = self.embed(left), self.embed(right)
        odds = np.exp(PAIR_SCALE * (lefts @ rights.T - 1))
        is_own = np.eye(len(families), dtype=np.float32)
        odds *= (families[:, None] != families[None, :]) + is_own
        pull = odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0, keepdims=True) - 2 * is_own
        pull *= PAIR_SCALE / (2 * len(families))
        return left_backward(pull @ rights) + right_backward(pull.T @ lefts)

    def copy_teacher(self) -> None:
        adam = Adam(self.rows)
        for step in range(COPY_STEPS):
            gradient = self.copy_gradient(COPY_BATCH)
            # The couples learn only what their tokens cannot.
            if step < COPY_STEPS * 0.6:
                gradient[-tokens.COUPLES :] = 0
            adam.step(gradient, COPY_RATE * min(1, 1.6 - 1.6 * step / COPY_STEPS))

    def learn_pairs(self, phrases: Pairs, pages: Pairs) -> None:
        adam = Adam(self.rows)
        for step in range(PAIR_STEPS):
            pairs = phrases if self.chance.random() < PHRASE_SHARE else pages
            batch = pairs.batch(self.chance)
            families = pairs.families[batch]
            gradient = self.pair_gradient(pairs.questions[batch], pairs.answers[batch], families)
            if pairs is phrases:
                others = pairs.questions[pairs.siblings(batch, self.chance)]
                gradient += 0.5 * self.pair_gradient(pairs.questions[batch], others, families)
            gradient += COPY_WEIGHT * self.copy_gradient(2 * PAIR_BATCH)
            adam.step(gradient, PAIR_RATE * min(1, 2 - 2 * step / PAIR_STEPS))


def new_student(corpus: Corpus, vocabulary: tokens.Tokens, store: Path, seed: int) -> Student:
    """Each row starts as the teacher's vector of its token, in the principal components of the texts' vectors."""
    texts = lessons.texts_to_copy(corpus, seed)
    words = [text.removeprefix(tokens.CONTINUES) for text in vocabulary.texts]
    vectors = teacher.embed(texts + words, store)
    vectors -= vectors[: len(texts)].mean(axis=0)
    components = np.linalg.eigh(vectors[: len(texts)].T @ vectors[: len(texts)])[1][:, : -WIDTH - 1 : -1]
    targets = unit(vectors @ components)[0]
    bags = bags_of(texts + words, vocabulary)
    frequency = np.bincount(bags.indices, minlength=len(words))[: len(words)] / bags.nnz
    rows = targets[len(texts) :] * np.sqrt(RARITY / (RARITY + frequency), dtype=np.float32)[:, None]
    rows[list(vocabulary.silent)] = 0
    return Student(np.vstack([rows, np.zeros((len(vocabulary.couples), WIDTH), np.float32)]), bags, targets, seed)


def encode(vocabulary: tokens.Tokens, rows: Floats) -> bytes:
    """As `src/index/embeddings/table.rs` reads it."""
    directions, weights = unit(rows)
    peaks = np.abs(directions).max(axis=1, keepdims=True) + 1e-9
    values = np.rint(directions / peaks * 127).astype(np.int8)
    scales = 1 / np.maximum(np.linalg.norm(values.astype(np.float32), axis=1), 1)
    weights = np.where(np.abs(rows).any(axis=1), weights[:, 0], 0)
    texts = b"".join(text.encode().ljust(16, b"\0") for text in vocabulary.texts)
    factors = np.stack([weights, scales], axis=1).astype("<f4").tobytes()
    firsts, seconds = np.array(list(vocabulary.couples)).T
    starts = np.searchsorted(firsts, np.arange(len(vocabulary.texts) + 1))
    couples = np.concatenate([starts, seconds]).astype("<u2").tobytes()
    return b"".join([values.tobytes(), texts, factors, couples, struct.pack("<II", len(vocabulary.texts), len(rows))])


def choose_tokens(corpus: Corpus) -> tokens.Tokens:
    texts = [text for page in corpus.pages for text in (page.title, page.summary, page.opening, *page.sections)]
    # People's words are rare in the documentation, so they count twice.
    texts += [phrase for phrases in corpus.phrases.values() for phrase in phrases * 2]
    vocabulary = tokens.choose(teacher.word_pieces(), texts, COMMON_WORDS)
    phrases = [phrase for phrases in corpus.phrases.values() for phrase in phrases]
    vocabulary.choose_couples([page.passage() for page in corpus.main_pages()] + phrases * 4)
    return vocabulary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pages", type=Path, help="what tools/export.rs printed; the teacher's vectors are kept beside it"
    )
    parser.add_argument("--out", type=Path, default=ROOT / "src/index/embeddings/table.bin")
    parser.add_argument("--hide", type=Path, help="judged queries whose accepted pages' phrases are left out")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    cases = arguments.hide.read_text(encoding="utf-8").splitlines() if arguments.hide else []
    corpus = Corpus(arguments.pages, ROOT / "vocabulary", {uri for case in cases for uri in json.loads(case)["accept"]})
    vocabulary = choose_tokens(corpus)
    student = new_student(corpus, vocabulary, arguments.pages.with_name("teacher.pkl"), arguments.seed)
    student.copy_teacher()
    student.learn_pairs(Pairs(lessons.phrase_pairs(corpus), vocabulary), Pairs(lessons.page_pairs(corpus), vocabulary))
    arguments.out.write_bytes(encode(vocabulary, student.rows))
    print(f"{len(vocabulary.texts)} tokens in {arguments.out}")


if __name__ == "__main__":
    main()
