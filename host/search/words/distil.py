"""Writes pieces.txt and vectors.bin: a vector of 256 two-bit numbers for each word piece of a small language model.

The model is sentence-transformers/all-MiniLM-L6-v2, under the Apache License 2.0, and so are the two files.
Usage, with numpy, torch and transformers installed: python3 distil.py
"""

import re
from pathlib import Path

import numpy
import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 256
# The first principal components tell how common a word is, and not what it means.
DROPPED = 3


def main() -> None:
    model, tokenizer = AutoModel.from_pretrained(MODEL).eval(), AutoTokenizer.from_pretrained(MODEL)
    vocabulary = tokenizer.get_vocab()
    pieces = sorted(piece for piece in vocabulary if re.fullmatch(r"(##)?[a-z0-9]+", piece))
    alone = torch.tensor([[tokenizer.cls_token_id, vocabulary[piece], tokenizer.sep_token_id] for piece in pieces])
    with torch.no_grad():
        outputs = torch.cat([model(input_ids=batch).last_hidden_state.mean(1) for batch in alone.split(1024)])
        inputs = model.embeddings.word_embeddings(alone[:, 1])
    vectors = torch.cat([torch.nn.functional.normalize(part - part.mean(0)) for part in (outputs, inputs)], 1).numpy()
    axes = numpy.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, DROPPED : DROPPED + DIMENSIONS]
    # A rotation keeps every angle, and gives each dimension the same spread to round.
    rotation = numpy.linalg.qr(numpy.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    vectors = vectors @ axes @ rotation
    levels = numpy.digitize(vectors / vectors.std(1, keepdims=True), [-1, 0, 1]).reshape(-1, 4)
    folder = Path(__file__).parent
    (folder / "pieces.txt").write_text("\n".join(pieces) + "\n")
    (folder / "vectors.bin").write_bytes((levels @ [1, 4, 16, 64]).astype("uint8").tobytes())


if __name__ == "__main__":
    main()
