import pytest

pytest.register_assert_rewrite("harness", "scripted")

from fixtures import model, palisade  # noqa: F401
