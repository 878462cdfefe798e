# The language itself.

language-name = 简体中文
# The model is told to answer in this.
language-english-name = Simplified Chinese
language-decimal-mark = {"."}
