import unittest

from shop.checkout import total


class Total(unittest.TestCase):
    def test_each_price_counts_once_per_unit(self):
        self.assertEqual(total([(10, 3), (4, 1)]), 34)

    def test_a_voucher_gives_no_change(self):
        self.assertEqual(total([(4, 1)], voucher=10), 0)
