### Questions: approvals and folder trust. The letters that answer them are the same in every language.

# Whole words that answer as `y` does, in lower case. None is one ASCII letter.
ask-yes-words = yes
# The same for `n`.
ask-no-words = no
# What stands before the cursor.
ask-prompt = { $question }:
# $need is one of need.ftl.
ask-allow = Allow { $need }?
ask-allow-and-rerun = Allow { $need }? The command then runs from its start.
ask-allow-change = Allow this change to { $service }?
# This and the next three follow the letters y, a, e and n.
ask-once = once
ask-always = always here
ask-edit = edit
ask-reject = [reason] no
ask-no-answer = That is no answer. Start with one of the letters; Up brings it back.

## Folder trust

ask-folder-wants = This folder asks for more than your config allows:
ask-trust = Trust it until it changes?
ask-trusted = This folder is trusted until its config changes, so these now apply:
ask-untrusted = This folder is not trusted.
ask-nothing-to-trust = Nothing in this folder needs trust.
