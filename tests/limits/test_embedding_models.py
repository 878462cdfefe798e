"""The limits of a local embedding model's files."""

import json
import os

import pytest
from edges import MIB
from fixtures import configure

SIZES = {"vocab_size": 1, "hidden_size": 4, "num_hidden_layers": 0, "num_attention_heads": 1, "intermediate_size": 4, "max_position_embeddings": 64}
FILES = {"config.json": SIZES, "tokenizer.json": {"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0}}}, "model.safetensors": {}}


@pytest.mark.parametrize(("name", "mib"), [("config.json", 1), ("tokenizer.json", 64), ("model.safetensors", 1024)])
def test_each_file_has_its_limit_and_search_goes_on_by_words(palisade, name, mib):
    for file, content in FILES.items():
        (palisade.base / file).write_text(json.dumps(content))
    configure(palisade, f'[index]\nembedding_model = "{palisade.base}"')
    palisade.write("shop.py", "def redeem():\n    pass\n")
    for size in (mib * MIB, mib * MIB + 1, 10 * mib * MIB):
        os.truncate(palisade.base / name, size)
        ran = palisade.run("index")
        assert (f"{name} is larger than {mib} MiB" in ran.text) == (size > mib * MIB), ran.text
        # At the edge it is read, and is found to be padded, or not to fit under the cap.
        assert name in ran.text, ran.text
        assert "shop.py" in palisade.call("code.search", query="redeem")
