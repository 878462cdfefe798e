"""The counting."""

import re
from collections import Counter


def frequencies(text):
    """(word, count) pairs, the most frequent first."""
    return Counter(re.findall(r"[a-z']+", text.lower())).most_common()
