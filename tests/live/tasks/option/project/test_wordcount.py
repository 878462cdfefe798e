import subprocess
import sys
import unittest


def wordcount(*options):
    command = [sys.executable, "-m", "wordcount", *options]
    return subprocess.check_output(command, input="a a a cat cat sat", text=True).splitlines()


class Options(unittest.TestCase):
    def test_every_word_is_printed_by_default(self):
        self.assertEqual(wordcount(), ["3 a", "2 cat", "1 sat"])

    def test_top_counts_only_the_words_that_are_printed(self):
        self.assertEqual(wordcount("--top", "2"), ["3 a", "2 cat"])
        self.assertEqual(wordcount("--top", "1", "--min-length", "2"), ["2 cat"])
