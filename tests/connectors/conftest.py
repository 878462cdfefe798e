"""Gives every test a binary with folders of its own, and stand-ins for the services."""

import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness.palisade import Palisade
from harness.standin import StandIn


@pytest.fixture
def palisade():
    # A short path, as sockets are made under it.
    with tempfile.TemporaryDirectory() as base:
        palisade = Palisade(Path(base).resolve())
        yield palisade
        palisade.close()


@pytest.fixture
def stand_in():
    """Starts a StandIn for a vendor's schema. When the test ends, all that it has heard and said is checked."""
    started = []

    def start(vendor):
        started.append(StandIn(vendor))
        return started[-1]

    yield start
    for server in started:
        server.close()
