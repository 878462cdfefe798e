import unittest

import averages


class Averages(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(averages.mean([1, 2, 6]), 3)

    def test_median_of_an_odd_count(self):
        self.assertEqual(averages.median([9, 1, 4]), 4)

    def test_median_of_an_even_count(self):
        self.assertEqual(averages.median([8, 1, 2, 3]), 2.5)

    def test_median_of_nothing(self):
        self.assertRaises(ValueError, averages.median, [])
