"""The command line."""

import argparse
import sys

from wordcount.count import frequencies

parser = argparse.ArgumentParser(prog="wordcount")
parser.add_argument("--min-length", type=int, default=1, help="skip shorter words")
options = parser.parse_args()

for word, count in frequencies(sys.stdin.read()):
    if len(word) >= options.min_length:
        print(count, word)
