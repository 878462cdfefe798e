### Notices and causes that lower layers word in English. Each English message is a pattern for one.

## Within approvals

said-loss-ignored = it removes ignored files, of which undo has no copies
said-loss-stash = it removes stashed work, and undo never changes the stash
said-loss-commits = it removes commits that no branch has, which undo would need
said-loss-files = undo has no copy of { $paths }
said-forced = forced: it overwrites { $commit }
said-protected = { $word } is protected
said-adds-secret = it adds the secret file { $path }
said-note-deleting = deleting { $part }
said-note-saving = saving { $part }, which says "{ $text }"
said-note-changing = changing { $part }, to say "{ $text }"
# Assembled.
said-note = the note { $word }
# Assembled.
said-rule = the rule { $word }
said-note-everywhere = { $part }, for all your projects
said-note-shared = { $part }, for your team
said-note-credential = { $part }, and seems to hold a credential
said-note-marked = { $part }, after reading untrusted text

## Folder trust, and keys

said-mcp-server = the MCP server { $word }
said-skill = the skill { $word }
said-untrusted-folder = This folder is not trusted, so it cannot set { $list }. `palisade trust` changes that.
said-users-key = { $file } cannot set { $key }; put it in your own config.toml.
said-in-keychain = It is in the keychain.
said-in-file = It is in { $path }, which only you can read, as { $cause }.

## Why a turn has ended

said-spent = the session has cost ${ $spent }, and its limit is ${ $limit }; go on with a free model, or --continue with a higher --spending-limit
said-cut-off = the reply was cut off at the model's output limit, or at the end of its context; tell it to go on
said-withheld = the provider refused to go on with the reply
said-empty = the model gave an empty reply
said-garbled = the model keeps writing tool calls in a form that cannot be read; try another, or its native calls
said-needs-approval = { $part } needs approval; { $cause }
said-key-grants = `{ $key }` in config.toml grants it
said-repl-asks = the REPL can ask for it
said-repl-asks-or-flag = the REPL can ask for it, and `{ $flag }` runs it unasked
said-denied-tools = { $tools } was denied or blocked, and did not succeed afterwards
said-check-still-fails = the check `{ $command }` still fails. What was tried:{ $tried }
said-hook-still-fails = the hook { $name } still fails after { $count } more tries

## Notices

said-secret-left-out = A secret's value is left out of the message.
said-unreadable-call = That was no readable call, and the model is told so.
said-near-limit = This session has cost ${ $spent } of its limit of ${ $limit }.
# Assembled.
said-near-limit-cheaper = This session has cost ${ $spent } of its limit of ${ $limit }. `/model { $name }` costs less.
said-filling = The session fills { $share }% of the model's { $window } tokens. At { $most }% it is compacted.
said-summarising = Summarising the earlier conversation.
said-summarising-part = { $part } It is too long to read whole, so a part near its start is left out.
said-not-summarised = Nothing is summarised: { $cause }.
said-no-summary = The model wrote no summary, so the earlier conversation is cut. The log keeps it.
said-long-results = The last results are too long for the model, and only the start is kept.
# Assembled.
said-long-message = The message is too long for the model, and only the start is kept.
said-without-images = The session goes on without its images, as { $cause }
said-marked = This session has read text from { $source }, so new hosts, and changes made by plugins or with secrets, now need approval.
# Assembled.
said-marked-screen = This session has read text from the screen, so new hosts, and changes made by plugins or with secrets, now need approval.
said-irreversible = This command cannot be undone ({ $cause }).
said-changing-service = Changing { $service }: { $change }
said-rules = Rules: { $list }
said-rules-changed = { $name } (changed)
said-rules-gone = { $name } (gone)
said-context = Context: { $paths }
# Assembled.
said-context-and-more = Context: { $paths } and { $count } more
said-recalled = Recalled: { $names }
said-remembered-fix = Remembered the fix: { $names }
said-formatted = The formatter { $formatter } changed { $path }.
said-hook-skipped = The hook { $name } does not run, as { $cause }.
said-hook-failed = The hook { $name } failed with exit status { $code }, and the model is told.
said-verify-hint = To check edits and have failures fixed: /verify { $command }
said-no-such-mention = No such file, so nothing is attached for { $mentions }.
said-partly-attached = { $mention } is attached up to line { $line }. The model can read on.
said-tried-again = { $model } is tried again.
said-plan-waits = That is a plan, and nothing has been changed. To carry it out: { $command }
said-goal-waits = The goal is not reached. To go on: { $command }

## Rules files

# Assembled.
said-rules-unused = The rules file { $path } is not used: { $cause }.
# Assembled.
said-rules-cut = The rules file { $path } is cut to { $kept } of its { $whole } bytes, to fit the budget of { $budget } for all rules; { $cause }.
said-too-large = it is larger than 1 MiB
said-not-plain = it is not a plain file
said-not-text = it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8
said-leads-out = it leads out of the project
said-leads-to-secret = it leads to a secret file
