"""Gives every test a scripted model, and a binary with folders of its own."""

import pytest

pytest.register_assert_rewrite("harness", "scripted")

from fixtures import model, palisade  # noqa: F401
