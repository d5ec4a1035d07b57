"""Texts as vectors, from a pretrained sentence model in ONNX form."""

import os
from functools import cache, lru_cache
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix
from untaught.core.messages import Message
from untaught.core.pool import run_blocks
from untaught.features.pretrained import ModelKind, Pretrained

TEXT = ModelKind(
    extra="text",
    noun="text",
    default="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files=("tokenizer.json", "onnx/model.onnx"),
    quantised="onnx/model_quantized.onnx",
    or_else=Message(", or pass {text:words}"),
)
MOST_TOKENS = 256
MOST_CHARACTERS = 16 * MOST_TOKENS
TOKENS_AT_A_TIME = 256


@lru_cache(4)  # grouping and the search for anomalies ask for the same texts
def embed_texts(model: Pretrained, texts: tuple[str, ...]) -> Matrix:
    """The average of the model's vectors for each text's first tokens."""
    tokenizer, session, takes_batches = _load(model)
    if not texts:
        return embed_texts(model, ("",))[:0]
    tokens = [np.array(tokenizer.encode(text[:MOST_CHARACTERS]).ids, np.int64) for text in texts]
    # A batch holds one length only: padding would cost time, and let a text's vector depend on its batch.
    lengths = np.array([len(ids) for ids in tokens])
    batches = [
        batch
        for length in np.unique(lengths)
        for alike in [np.flatnonzero(lengths == length)]
        for batch in np.array_split(alike, -(-len(alike) * length // TOKENS_AT_A_TIME) if takes_batches else len(alike))
    ]
    vectors = run_blocks(
        lambda at, _: _run(session, np.array([tokens[row] for row in batches[at]])), len(batches), "Reading the texts"
    )
    return np.concatenate(vectors)[np.concatenate(batches).argsort()]


def _run(session: Any, ids: np.ndarray) -> Matrix:
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0].mean(axis=1)


def _takes_batches(session: Any, ids: list[int]) -> bool:
    """Whether texts get together what they get alone. Dynamic quantisation takes its scales from the whole batch."""
    pair = np.array([ids, ids[::-1]], np.int64)
    alone = np.concatenate([_run(session, one[None]) for one in pair])
    if alone.ndim != 2:
        raise ValueError("it gives no vector for each token")
    return np.allclose(_run(session, pair), alone, atol=1e-5)


@cache
def _load(model: Pretrained) -> tuple[Any, Any, bool]:
    vocabulary, weights = TEXT.paths(model)
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or importing it starts an uploader
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side on our pool
    options.log_severity_level = 4
    try:
        settings = Tokenizer.from_file(vocabulary)
        settings.padding = None
        settings.truncation = Truncation(MOST_TOKENS)
        tokenizer = settings.compile()
        session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        return tokenizer, session, _takes_batches(session, tokenizer.encode("One short text.").ids)
    except Exception as error:  # both libraries raise plain exceptions
        raise TEXT.unusable(error) from error
