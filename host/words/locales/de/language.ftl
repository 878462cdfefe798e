# The language itself.

language-name = Deutsch
# The model is told to answer in this.
language-english-name = German
language-decimal-mark = ,
