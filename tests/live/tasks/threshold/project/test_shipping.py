import unittest

from shipping import cost


class Cost(unittest.TestCase):
    def test_a_small_order_pays(self):
        self.assertEqual(cost(79), 5)

    def test_a_large_order_is_free(self):
        self.assertEqual(cost(80), 0)
