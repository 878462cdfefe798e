import unittest

from settings import load


class Settings(unittest.TestCase):
    def test_production(self):
        settings = load("production")
        self.assertEqual(settings["database"], {"host": "db.internal", "timeout": "90"})
        self.assertEqual(settings["http"], {"port": "443", "timeout": "30"})

    def test_staging(self):
        self.assertEqual([section["timeout"] for section in load("staging").values()], ["30", "30"])
