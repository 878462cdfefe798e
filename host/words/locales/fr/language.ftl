# The language itself.

language-name = Français
# The model is told to answer in this.
language-english-name = French
language-decimal-mark = ,
