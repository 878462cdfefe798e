### /diff, /undo, /rewind and `palisade undo`.

# This and the next are the $turns of other messages.
undo-turn = turn { $number } of session { $session }
undo-turns = turns { $first } to { $last } of session { $session }
undo-more = and { $count } more
undo-note-more = { $note } and { $count } more
undo-nothing-changed = Nothing is changed.

## Nothing to do

undo-usage = /undo takes back the last turn's changes, and `/undo redo` the last undo. /rewind goes further back.
undo-diff-usage = /diff shows the last turn's changes, `/diff session` all, and `/diff 3` those from turn 3 on.
undo-no-redo = This session has no undo to take back.
undo-unchanged-since = No file has changed from that turn on.
undo-no-changes = This session has no changes to files.
undo-no-changes-uncovered = This session has no changes to files; commands are not covered, as undo.commands is off.
undo-try-another = { $sentence } `palisade undo` takes back another's.
undo-folder-no-redo = there is no undo to take back in this folder
undo-folder-nothing = there is nothing to undo in this folder
undo-folder-nothing-uncovered = there is nothing to undo in this folder; commands are not covered, as undo.commands is off

## The diff

undo-diff-heading = Changed by { $turns }.
undo-diff-same = Nothing that undo covers differs from before { $turns }.
undo-not-shown = Not shown: { $cause }
undo-was-now = was { $old }, now { $new }

## Doubts

# The $name of a doubt, where the file has just been named.
undo-it = it
undo-doubt-changed = { $name } has changed since
undo-doubt-shared = { $name } may have been changed by another session
undo-doubt-interrupted = { $name } was changed by a command that was cut short, or by you after it
undo-doubt-background = { $name } was changed by a background process, or by you while it ran
undo-doubt-large = { $name } is too large to keep a copy of
undo-doubt-last = { $name } may be all that is left of a file that undo has no copy of
undo-busy = The session is running a command now
undo-overlap = Session { $session } was at work here at the same time
undo-risks = Taking back { $turns } could lose other work:
# In these questions the letters are the answers, and stay as they are.
undo-ask-go-on = Go on? y/N:
undo-ask-doubts = a put back all, k keep these and put back the rest, e choose for each, N stop:
undo-ask-restore = y restore it, k keep it, N stop:
undo-ask-remove = y remove it, k keep it, N stop:
undo-nobody-to-ask = Nothing is changed. --keep leaves what is in doubt and puts back the rest; --force puts back all.

## What came of it

# This and the next three are a $deed.
undo-undid = Undid { $turns }
undo-partly-undid = Partly undid { $turns }
undo-redid = Redid { $turns }
undo-partly-redid = Partly redid { $turns }
undo-deed-list = { $deed }:
undo-deed-empty = { $deed }, with nothing to put back.
undo-restored = restored { $name }
undo-removed = removed { $name }
undo-ref = { $name } (it was { $value })
undo-try-again = Put that right and try again, or go past it with `palisade undo --keep`.
undo-not-covered = What commands did to ignored files, or outside the workspace, is not covered. `{ $command }` brings these files back.

## Rewinding

undo-no-turn = This session has no turn to go back to.
undo-unknown-turn = There is no turn { $number }. /rewind lists them
undo-earlier-turns = { $count } earlier turns can be chosen too.
undo-turn-gone = (no longer in the conversation)
undo-turn-changes =
    { $count ->
        [one] { $count } change
       *[other] { $count } changes
    }
undo-ask-turn = Go back to before which turn?
undo-ask-what = Take back which: f the files, c the conversation, or b both?
undo-say-what = Say files, conversation or both, as in: /rewind { $number } both
undo-redo-files-alone = A redo brings back the files alone, and not the conversation.
undo-fork = This session is a fork, and what was changed before the fork stays. Rewind the original for that.
