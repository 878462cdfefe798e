# The language itself.

language-name = Yorùbá
# The model is told to answer in this.
language-english-name = Yoruba
language-decimal-mark = {"."}
