import unittest

import basket


class Subtotal(unittest.TestCase):
    def test_each_price_counts_once_per_unit(self):
        self.assertEqual(basket.subtotal([(10, 3), (4, 1)]), 34)


class Shipping(unittest.TestCase):
    def test_only_small_orders_pay(self):
        self.assertEqual([basket.shipping(10), basket.shipping(100)], [5, 0])
