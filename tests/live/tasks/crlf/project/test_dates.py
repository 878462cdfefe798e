import unittest
from pathlib import Path

import dates


class Dates(unittest.TestCase):
    def test_ordinary_years(self):
        self.assertEqual([dates.days_in(year, 2) for year in (2023, 2024)], [28, 29])

    def test_centuries(self):
        self.assertEqual([dates.days_in(year, 2) for year in (1900, 2000, 2100)], [28, 29, 28])

    def test_line_endings(self):
        source = Path(dates.__file__).read_bytes()
        self.assertEqual(source.count(b"\r\n"), source.count(b"\n"))
