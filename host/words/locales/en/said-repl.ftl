### What the REPL's commands pass on from layers that word it in English. Each English message is a pattern.


## The guard

# Assembled.
said-repl-guard-calls = the turn reached its limit of { $count } tool calls (--max-tool-calls)
# Assembled.
said-repl-guard-tool = the turn reached its limit of { $count } calls of { $tool } (guard.tools)
# Assembled.
said-repl-guard-events = the turn reached its limit of { $count } events (guard.events)
# Assembled.
said-repl-guard-time = the turn reached its limit of { $count } s without the user (guard.time_s)
said-repl-guard-stuck = the turn seems stuck: { $cause } came { $count } times with no progress (guard.repeats)
said-repl-guard-same-edit = the same edit of { $path }
said-repl-guard-same-error = the same error from { $word }
said-repl-guard-same-call = the same { $word } call
said-repl-guard-unread-call = a call that could not be read
said-repl-guard-same-answer = an answer that settled nothing
# Assembled.
said-repl-guard-say-go-on = { $cause }; say "go on" to continue
# Assembled.
said-repl-guard-continue = { $cause }; --continue goes on from here

## What has happened to a file, and why its diff is not shown

# Assembled.
said-repl-new-file = new file
# Assembled.
said-repl-new-folder = new folder
# Assembled.
said-repl-new-link = new link to { $path }
said-repl-new-ref = new, { $part }
said-repl-removed-ref = removed, was { $part }
said-repl-ref-at = at { $word }
said-repl-ref-on = on { $word }
said-repl-file = file
said-repl-folder = folder
said-repl-link = link to { $path }
said-repl-removed = removed
said-repl-changed = changed
said-repl-mode = mode { $word } to { $new }
# Assembled.
said-repl-changed-mode = changed, mode { $word } to { $new }
said-repl-large-or-special = too large, or no regular file
said-repl-cannot-be-read = cannot be read
said-repl-secret = secret

## A file's flaws, for the index too

said-repl-large = too large
said-repl-binary = binary
said-repl-generated = generated
said-repl-minified = minified
said-repl-syntax-errors = syntax errors
said-repl-too-deep = nested too deeply
said-repl-too-slow = too slow to parse
said-repl-unreadable = unreadable

## What undo leaves as it is

said-repl-why-ignored = ignored
said-repl-why-git = git's own
said-repl-why-large = over undo.max_file_mb
said-repl-why-full = past the snapshot's limits
said-repl-why-special = no regular file
# Assembled.
said-repl-left-moved = Moved and { $cause }, so move it back yourself: { $names }
# Assembled.
said-repl-left-removed = Removed and { $cause }, so not restored: { $names }
# Assembled.
said-repl-left-changed = Changed and { $cause }, so not restored: { $names }
# Assembled.
said-repl-left-new = New and { $cause }, so left in place: { $names }
# Assembled.
said-repl-left-unread = Cannot be read ({ $cause }), so left as it is: { $names }
# Assembled.
said-repl-left-stash = Undo never changes the stash. To get back the entry that was on top: { $command }
# Assembled.
said-repl-left-stash-grown = Undo never changes the stash, which has gained an entry: { $names }
# Assembled.
said-repl-left-remote = A push or a fetch is not taken back: { $names }
# Assembled.
said-repl-left-no-commit = Not restored, as git no longer has the commit: { $names }
# Assembled.
said-repl-left-no-copy = Not restored, as the copy has gone to keep within undo.max_history_mb: { $names }
# Assembled.
said-repl-left-protected = Not restored, as it could run outside the sandbox: { $names }
said-repl-left-kept = Kept as it is now: { $names }
said-repl-left-occupied = New, but left in place as other files are in it: { $names }
said-repl-left-index = Git's index is untouched. If `git status` shows staged changes, `git reset -q` clears them.
said-repl-left-just-changed = { $name } changed just now, so it is left as it is.
said-repl-put-back = Cannot put back { $name }: { $cause }.
said-repl-file-in-the-way = a file or a link stands where one of its folders was
said-repl-folder-in-the-way = a folder with other files in it stands there
said-repl-model-not-told = That session's model is not told of this, so say it in your next message there ({ $cause }).

## /rules

said-repl-rules-none = There are no rules so far. /init drafts AGENTS.md.
# Assembled.
said-repl-rules-loaded = { $path } is loaded: { $count } bytes
# Assembled.
said-repl-rules-named = { $path } is named to the model, which reads it if it needs to
# Assembled.
said-repl-rules-same = { $word } is the same as { $other }
# Assembled.
said-repl-rules-waits = { $path } waits for work on { $paths }
# Assembled.
said-repl-rules-off = { $word } is turned off
# Assembled.
said-repl-rules-empty = { $path } has no text of its own
# Assembled.
said-repl-rules-unused = { $word } is not used: { $cause }
# Assembled.
said-repl-rules-cut = { $word } is cut to { $kept } of its { $whole } bytes, to fit the budget of { $budget } for all rules; { $cause }
said-repl-rules-total = In all, { $used } of { $budget } bytes. A subfolder's come with the first work there.

## Sessions

said-repl-no-session = this folder has no session { $name }; `palisade session list` shows them
said-repl-no-sessions = this folder has no session
said-repl-many-sessions = { $count } sessions match { $name }; give more of the id
said-repl-bad-name = a name is one line of up to { $count } characters
said-repl-name-taken = { $word } is called { $name } already; choose another name
said-repl-session-open = { $word } is open in another Palisade; close that first
# Assembled.
said-repl-cannot-resume = cannot resume { $name }: { $cause }
# Assembled.
said-repl-cannot-write = cannot write { $path }: { $cause }
said-repl-name-in-use = it is there already; choose another name
said-repl-stays-with = The session stays with { $model }. --model, or /model, names another.
# Assembled.
said-repl-was-with = this session was with { $model }; to go on with another model, resume it with --model NAME: { $cause }
said-repl-no-provider = its provider is not set up
said-repl-unreadable-session = { $path } holds no readable session, so this is the one before.

## Review, folders and pictures

said-repl-waits-elsewhere = Changes wait for review in another session: /resume { $id }, and then /review.
said-repl-waits-here = Changes from before wait for review: /review shows them.
said-repl-waits-for-repl = Changes from before wait for review, which takes the REPL.
said-repl-waits-still = Changes still wait for review, off the disk: `palisade --resume { $id }`, and then /review.
# Assembled.
said-repl-cannot-send = cannot send { $path }: { $cause }
said-repl-not-a-file = it is not a file
said-repl-not-a-picture = it is no PNG, JPEG, GIF or WebP
said-repl-picture-damaged = it is damaged or cut short
said-repl-picture-bytes = it has { $size } bytes, and the limit is { $limit }
said-repl-picture-pixels = it has { $width } by { $height } pixels, and a side can have { $limit }
# Assembled.
said-repl-cannot-add-folder = cannot add the folder { $path }: { $cause }
said-repl-not-a-folder = it is not a folder
said-repl-path-not-utf8 = its path is not UTF-8
said-repl-many-folders = a session can have { $count } further folders
said-repl-folder-within = the session has it already, in { $path }
said-repl-folder-around = it holds { $path }, which the session has; start Palisade there instead
said-repl-folder-runs = what is in it would later run outside the sandbox
said-repl-folder-lost = The session goes on without a folder: { $cause }
said-repl-folder-elsewhere = { $path } now leads elsewhere
# Assembled.
said-repl-own-files = This folder holds Palisade's own files, such as { $path }. To keep them closed, commands cannot create or remove files in the folders that lead to them, this one included. Start in a project's folder to avoid that.

## Messages, commands and the editor

said-repl-long-message = A message has at most 1 MiB. Save the text in a file, and name that
said-repl-empty-range = { $mention } names no lines: they count from 1, and the first comes before the last, as in @{ $path }:10-40
said-repl-long-command = a command has at most 16 KiB; put it in a script
# Assembled.
said-repl-no-editor = cannot run { $program }; set EDITOR: { $cause }
# Assembled.
said-repl-editor-failed = { $word } ended with exit status: { $count }
# Assembled.
said-repl-os-missing = No such file or directory (os error 2)
# Assembled.
said-repl-os-denied = Permission denied (os error 13)
# Assembled.
said-repl-os-exists = File exists (os error 17)

## Roles, notes, tasks, pages and tickets

said-repl-role-left-out = The role in { $path } is left out: { $cause }.
said-repl-role-name-taken = its name is taken; give it another
said-repl-role-no-description = it needs a `description` in its front matter
said-repl-role-no-instructions = it has no instructions
# Assembled.
said-repl-no-note = There is no note named { $name }. A search gives the names.
# Assembled.
said-repl-which-note = Say which: { $one } or { $other }.
said-repl-not-a-note = { $path } is not used as a note: { $cause }.
said-repl-no-shared-store = There is no shared store. [memory.postgres] in your config.toml names one.
said-repl-not-synced = The shared notes are not synced: { $cause }.
# Assembled.
said-repl-no-open-tasks = There are no open tasks.
# Assembled.
said-repl-finished-tasks = [{ $count } finished, which `all` shows.]
# Assembled.
said-repl-no-page = No page has been read in this project.
# Assembled.
said-repl-pages-cleared = The history and the cache are empty.
said-repl-no-task = there is no task { $id }; `palisade task list` shows those that there are
said-repl-many-tasks = { $count } tasks start with { $id }; give more of the id
said-repl-no-tracker = no tracker is connected; `palisade connect jira`, gitlab, github or linear connects one
said-repl-no-ticket = No open ticket is assigned to you. You can name any by its key.
said-repl-ticket-number = Give a number from 1 to { $count }, or nothing to leave.
said-repl-two-tickets = both { $other } and { $one } have { $key }; name one, as in { $example }
said-repl-said-no = you said no, so nothing has changed
said-repl-nobody-to-ask = there is nobody to ask, so nothing has changed; --yes agrees
# Assembled.
said-repl-no-such-to-do = There is no task #{ $id }. List them.
said-repl-no-repository = a task works in a git worktree, and { $path } is in no repository; run `git init`, and commit
said-repl-no-commit = a task starts from a commit, and this repository has none; commit first
said-repl-shorten-or-window = shorten it, or use a model with a larger window
said-repl-shorten-or-budget = shorten it, or raise `rules.budget_kib`
# Assembled.
said-repl-cannot-read = cannot read { $path }: { $cause }
