#!/usr/bin/env python3
"""Fits the scorer to judged queries, so that a softmax over each query's candidates favours the accepted ones.

Each argument is what `tools/signals.rs` printed, with an optional weight: `people.jsonl:3`.
"""

import argparse
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adam import Adam, Floats

ROOT = Path(__file__).resolve().parents[2]
# The scorer is the mean of a few small networks, which varies less than one large one.
MEMBERS, UNITS = 4, 12
STEPS, BATCH, RATE = 500, 64, 0.01
DIRECT_DECAY, HIDDEN_DECAY = 0.004, 0.004
NOISE = 0.1
FOLDS = 4


@dataclass
class Case:
    source: str
    query: str
    weight: float
    signals: Floats
    accepted: NDArray[np.bool_]
    # Whether each hit that comes before any score is accepted.
    pinned: list[bool]
    # Where a search put the answer, if names settled it.
    settled_place: float | None

    def place(self, scores: Floats) -> float:
        """Of the first accepted page, counted from 1."""
        if self.settled_place is not None:
            return self.settled_place
        hits = self.pinned + self.accepted[np.argsort(-scores)].tolist()
        return hits.index(True) + 1 if True in hits else np.inf

    def fold(self) -> int:
        return zlib.crc32(self.query.encode()) % FOLDS


def load(argument: str) -> tuple[list[str], list[Case]]:
    path, _, weight = argument.partition(":")
    names, *lines = map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())
    cases = []
    for line in lines:
        signals = np.array(line["signals"], dtype=np.float32).reshape(-1, len(names)) / np.float32(1000)
        place = np.inf if line["place"] is None else line["place"] + 1
        settled = place if line["only_names"] else None
        accepted = np.array(line["accepted"], dtype=np.bool_)
        cases.append(
            Case(Path(path).stem, line["query"], float(weight or 1), signals, accepted, line["pinned"], settled)
        )
    return names, cases


@dataclass
class Network:
    direct: Floats
    inputs: Floats
    biases: Floats
    outputs: Floats

    def score(self, signals: Floats) -> Floats:
        return signals @ self.direct + np.maximum(signals @ self.inputs + self.biases, 0) @ self.outputs

    def gradients(self, signals: Floats, accepted: NDArray[np.bool_], sizes: list[int]) -> list[Floats]:
        """`sizes` says how many of the rows each query has."""
        starts = np.cumsum([0, *sizes[:-1]])
        hidden = np.maximum(signals @ self.inputs + self.biases, 0)
        scores = signals @ self.direct + hidden @ self.outputs
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + np.float32(1e-20)
        belief, wanted = (part / np.repeat(np.add.reduceat(part, starts), sizes) for part in (odds, odds * accepted))
        pull = (belief - wanted) / np.float32(len(sizes))
        into_hidden = (hidden > 0) * pull[:, None] * self.outputs
        return [
            pull @ signals + DIRECT_DECAY * self.direct,
            signals.T @ into_hidden + HIDDEN_DECAY * self.inputs,
            into_hidden.sum(axis=0),
            pull @ hidden + HIDDEN_DECAY * self.outputs,
        ]


def fit_member(cases: list[Case], standard: list[Floats], chance: np.random.Generator) -> Network:
    width = standard[0].shape[1]
    shapes = [(width,), (width, UNITS), (UNITS,), (UNITS,)]
    arrays = [chance.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
    network, optimisers = Network(*arrays), [Adam(array) for array in arrays]
    weights = np.array([case.weight for case in cases])
    noise = chance.normal(0, NOISE, (1000 * BATCH, width)).astype(np.float32)
    for step in range(STEPS):
        batch = chance.choice(len(cases), BATCH, p=weights / weights.sum())
        signals = np.concatenate([standard[at] for at in batch])
        signals += noise[chance.integers(len(noise) - len(signals)) :][: len(signals)]
        accepted = np.concatenate([cases[at].accepted for at in batch])
        gradients = network.gradients(signals, accepted, [len(standard[at]) for at in batch])
        for optimiser, gradient in zip(optimisers, gradients, strict=True):
            optimiser.step(gradient, RATE * (1 - step / STEPS))
    return network


def fit(cases: list[Case], seed: int) -> Network:
    """It learns on standardised signals, and the result takes them raw."""
    cases = [case for case in cases if case.weight and case.accepted.any() and case.settled_place is None]
    every = np.concatenate([case.signals for case in cases])
    mean, spread = every.mean(axis=0), np.maximum(every.std(axis=0), np.float32(0.1))
    standard = [(case.signals - mean) / spread for case in cases]
    chance = np.random.default_rng(seed)
    members = [fit_member(cases, standard, chance) for _ in range(MEMBERS)]
    inputs = np.hstack([member.inputs for member in members]) / spread[:, None]
    return Network(
        direct=np.mean([member.direct for member in members], axis=0) / spread,
        inputs=inputs,
        biases=np.hstack([member.biases for member in members]) - mean @ inputs,
        outputs=np.hstack([member.outputs for member in members]) / np.float32(MEMBERS),
    )


def cross_validate(cases: list[Case], seed: int) -> None:
    networks = [fit([case for case in cases if case.fold() != fold], seed) for fold in range(FOLDS)]
    for source in dict.fromkeys(case.source for case in cases):
        own = [case for case in cases if case.source == source]
        places = np.array([case.place(networks[case.fold()].score(case.signals)) for case in own])
        recall, mrr = (places <= 5).mean(), ((places <= 5) / places).mean()
        print(f"{source:20} @5 {recall:.3f}  MRR {mrr:.3f}  gathered {(places < np.inf).mean():.3f}")


def encode(names: list[str], network: Network) -> str:
    def numbers(values: Floats) -> str:
        return f"[{','.join(f'{value:.4g}' for value in values)}]"

    rows = np.column_stack([network.direct, network.inputs])
    signals = ",\n".join(f'"{name}":{numbers(row)}' for name, row in zip(names, rows, strict=True))
    return (
        f'{{"signals":{{\n{signals}\n}},\n"biases":{numbers(network.biases)},\n"outputs":{numbers(network.outputs)}}}\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("signals", nargs="+")
    parser.add_argument("--out", type=Path, default=ROOT / "src/query/search/scorer.json")
    parser.add_argument("--cross-validate", action="store_true", help="score each file, and write nothing")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    loaded = [load(argument) for argument in arguments.signals]
    cases = [case for _, cases in loaded for case in cases]
    if arguments.cross_validate:
        cross_validate(cases, arguments.seed)
    else:
        arguments.out.write_text(encode(loaded[0][0], fit(cases, arguments.seed)), encoding="utf-8")


if __name__ == "__main__":
    main()
