# The language itself.

language-name = English
# The model is told to answer in this.
language-english-name = English
language-decimal-mark = {"."}
