"""Tests that need no build. There is no host here, so they stand in for what it does."""

import unittest
from unittest.mock import patch

from plugin import todos


class Todos(unittest.TestCase):
    def test_marked_lines_are_numbered(self) -> None:
        with patch("palisade.read_text", return_value="done\n  TODO: rest\n"):
            self.assertEqual(todos("a.txt"), "2: TODO: rest")
