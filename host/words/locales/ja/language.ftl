# The language itself.

language-name = 日本語
# The model is told to answer in this.
language-english-name = Japanese
language-decimal-mark = {"."}
