### What the REPL's commands list: sessions, roles, notes, the index, models, tasks and the inbox.

listing-deleted = Deleted { $names }.
listing-and-more = { $names } and { $count } more
listing-roles-more = Add your own as Markdown files in { $user } or { $project }.

## Sessions

listing-session-none = This folder has no session.
# It follows a column of numbers.
listing-session-turns =
    { $count ->
        [one] turn
       *[other] turns
    }
listing-session-renamed = { $id } is now called { $name }.
listing-session-copied = The copy is { $id }. `palisade --resume { $id }` opens it.
listing-session-ask-delete = Delete { $names } for good?
listing-session-ask-delete-waiting = Delete { $names } for good, with the changes that wait for review?

## Notes

listing-notes-none = There are no notes. `memory add TEXT` saves one.
listing-notes-no-match = No note matches.
listing-note-saved = Saved { $note }.
listing-note-updated = Updated { $note }.
listing-note-deleted = Deleted { $note }.
listing-note-moved = Moved { $old } to { $new }.
listing-note-known = { $note } says that already.

## The index

listing-index = Files: { $files }. Symbols: { $symbols }. Parsed now: { $parsed }, in { $seconds } s.
listing-index-embedded = Embedded: { $done } of { $total } files.
listing-index-progress = Indexing in the background: { $done } of { $total } files.
listing-index-busy = Indexing in the background.

## Models: the table's six headings, and its cells

listing-model-name = MODEL
listing-model-use = USED AS
listing-model-window = WINDOW
listing-model-calls = CALLS
listing-model-price = $/M IN, OUT
listing-model-health = HEALTH
listing-model-prices = { $input }, { $output }
listing-model-free = free
listing-model-ready = ready
listing-model-cooling = cooling after { $cause }, { $seconds } s left
listing-model-probing = probing after { $cause }, { $seconds } s left

## The queue's tasks. The first seven are a $state.

listing-task-queued = queued
listing-task-running = running
listing-task-waiting = waiting
listing-task-done = done
listing-task-failed = failed
listing-task-cancelled = cancelled
listing-task-applied = applied
listing-task-none = There is no task. `palisade task add PROMPT` queues one.
listing-task-files =
    { $count ->
        [one] { $count } file +{ $added } -{ $removed }
       *[other] { $count } files +{ $added } -{ $removed }
    }
listing-task-many-files = { $count } files or more
listing-task-summary = { $id } is { $state } ({ $facts })
listing-task-priority = { $priority } priority
listing-task-base = from { $commit }
listing-task-profile = { $profile } profile
listing-task-offline = offline
listing-task-round = round { $round }
listing-task-user = for { $user }
listing-task-worker = on { $worker }
listing-task-cause = Cause: { $cause }
listing-task-webhook = A webhook has failed: { $cause }
listing-task-no-change = It has changed no file.
listing-task-apply = { $files }. `palisade task apply { $id }` takes it.
listing-task-show-apply = { $files }. `palisade task show { $id }` has the diff, and `palisade task apply { $id }` takes it.
listing-task-question = Allow { $what }?
listing-task-no-diff = (binary, or too large for a diff)
listing-task-how-to-answer = Answer with `palisade task approve { $task }`, or `palisade task deny { $task }`.
listing-task-asks-nothing = the task { $id } is { $state }, and asks nothing
listing-task-allowed = Allowed { $what }
listing-task-refused = Refused { $what }
listing-task-added = Queued. `palisade task follow { $id }` shows it at work.
listing-task-uncommitted = It starts from the commit { $commit }, without your uncommitted changes.
listing-task-is-cancelled = { $id } is cancelled.
listing-task-is-stopping = { $id } is stopping.
listing-task-continued = { $id } is queued for round { $round }.
listing-task-was-applied = Applied { $id }: { $paths }
listing-task-ask-delete = Delete { $id } for good, with a diff that has not been applied?

## The inbox

listing-inbox-unread =
    { $count ->
        [one] The inbox has { $count } unread result. /inbox lists them.
       *[other] The inbox has { $count } unread results. /inbox lists them.
    }
listing-inbox-failed = { $source } (failed)
listing-inbox-unknown =
    { $count ->
        [one] the inbox has { $count } item, and none is { $wanted }; give a number from its list
       *[other] the inbox has { $count } items, and none is { $wanted }; give a number from its list
    }
listing-inbox-empty = The inbox is empty. `palisade automation list` shows what can fill it.
listing-inbox-all-read = Nothing is unread.
listing-inbox-all-read-hint = Nothing is unread. { $hint }
listing-inbox-cleared =
    { $count ->
        [one] Removed { $count } item. Those that are unread stay.
       *[other] Removed { $count } items. Those that are unread stay.
    }
