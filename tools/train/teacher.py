"""The sentence model that the table is distilled from, with its vectors kept between runs."""

import pickle
import re
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from words import PART, split_pieces

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 48
BATCH = 64
WORD_OR_MARK = re.compile(PART.pattern + r"|[.,:?]")


def model_file(name: str) -> str:
    return hf_hub_download(REPOSITORY, name, revision=REVISION)


def word_pieces() -> list[str]:
    return Path(model_file("vocab.txt")).read_text(encoding="utf-8").splitlines()


def embed(texts: list[str], store: Path) -> NDArray[np.float32]:
    """Unit vectors. Only the texts that `store` lacks are computed."""
    known: dict[str, bytes] = pickle.loads(store.read_bytes()) if store.exists() else {}
    missing = sorted(set(texts) - known.keys())
    if missing:
        known.update(zip(missing, compute(missing), strict=True))
        store.write_bytes(pickle.dumps(known))
    vectors = np.frombuffer(b"".join(known[text] for text in texts), dtype=np.float16)
    return vectors.reshape(len(texts), -1).astype(np.float32)


def tokenize(texts: list[str]) -> list[list[int]]:
    """With identifiers split into words, which the teacher reads better."""
    numbers = {piece: number for number, piece in enumerate(word_pieces())}
    of_word = cache(lambda word: split_pieces(word, numbers, "##"))
    words = (WORD_OR_MARK.findall(text) for text in texts)
    bodies = ([token for word in text for token in of_word(word.lower())] for text in words)
    return [[numbers["[CLS]"], *body[: MAX_TOKENS - 2], numbers["[SEP]"]] for body in bodies]


def compute(texts: list[str]) -> list[bytes]:
    session = onnxruntime.InferenceSession(model_file("onnx/model_quantized.onnx"))
    tokens = tokenize(texts)
    vectors = [b""] * len(texts)
    # Texts of one length need no padding.
    for length in range(MAX_TOKENS + 1):
        places = [at for at, ids in enumerate(tokens) if len(ids) == length]
        for start in range(0, len(places), BATCH):
            batch = places[start : start + BATCH]
            ids = np.array([tokens[at] for at in batch], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            pooled = np.asarray(session.run(None, inputs)[0]).mean(axis=1)
            pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
            for at, vector in zip(batch, pooled.astype(np.float16), strict=True):
                vectors[at] = vector.tobytes()
    return vectors
