# The language itself.

language-name = Español
# The model is told to answer in this.
language-english-name = Spanish
language-decimal-mark = ,
