"""What nearly every test starts from."""

import tempfile
from pathlib import Path

import pytest
from harness.palisade import Palisade
from scripted import Model


@pytest.fixture
def model():
    model = Model()
    yield model
    model.close()


@pytest.fixture
def palisade(model):
    """A workspace and a home folder, whose config names the scripted model."""
    # A short path, as sockets are made under it.
    with tempfile.TemporaryDirectory() as base:
        palisade = Palisade(Path(base).resolve())
        settings = f'provider = "openai-compatible"\nmodel = "scripted"\nbase_url = "{model.origin}"\nretries = 0\n'
        (palisade.home / "config.toml").write_text(settings)
        yield palisade
        palisade.close()


def configure(palisade, text):
    """Adds to the user's config."""
    with (palisade.home / "config.toml").open("a") as config:
        config.write(text + "\n")


def restrict(palisade, text):
    """Writes the admin policy, whole, as a running Palisade can be reading it."""
    (palisade.base / "policy.new").write_text(f"version = 1\n{text}\n")
    palisade.environment["PALISADE_EXTRA_POLICY"] = str((palisade.base / "policy.new").replace(palisade.base / "policy.toml"))
