"""The three sizes that a limit is tried at."""

import pytest

KIB, MIB = 2**10, 2**20


def edges(limit):
    """The parameters `size` and `fits`: at a limit, one past it, and at ten times."""
    return pytest.mark.parametrize(("size", "fits"), [(limit, True), (limit + 1, False), (10 * limit, False)])
