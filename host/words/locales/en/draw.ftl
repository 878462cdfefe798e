### What a turn shows.

## Calls

draw-no-name = (no name)
# It ends a list of names, after a comma.
draw-and-more = and { $count } more
draw-left-out = … { $count } more
draw-lines = { $count } lines
draw-lines-so-far = … { $count } lines so far
draw-no-diff = { $path } is binary or too large for a diff
draw-rejected = Rejected: { $text }
draw-failed = Failed: { $text }
draw-denied = Denied by policy: { $text }
draw-blocked = Blocked by the sandbox: { $text }
draw-timed-out = Timed out: { $text }
draw-limited = Stopped by a limit: { $text }
draw-cut-short = Interrupted: { $text }

## The spinner

draw-spinner = { $seconds } s: { $doing }
draw-waiting = waiting for the model
draw-thinking = thinking
draw-writing = writing
draw-writing-call = writing a call, { $bytes } bytes
draw-running = running { $tool }
draw-stop-hint = (Ctrl-C stops)
draw-typing-hint = type to steer

## The course of a turn

draw-silent = The model has been silent for { $seconds } s.
draw-retry = Retry { $attempt } in { $seconds } s: { $cause }
draw-failover = { $from } failed, so { $to } is asked: { $cause }
draw-prefix-reset = The prompt cache starts afresh ({ $reason }).
draw-not-compacted = The session stays at about { $after } tokens.
draw-compacted = Compacted from about { $before } tokens to { $after }. The log keeps everything.
draw-profile = The profile is now { $profile }.
draw-wrote = Wrote { $paths }.
draw-changes-wait = Changes still wait, and are not on disk. /review shows them.
draw-rewound = The conversation is as it was before turn { $turn }. The log keeps everything.
draw-turn-done = The turn is done.
draw-turn-stopped = The turn has stopped: { $cause }.
draw-refused = Refused: { $cause }.
draw-stopped = Stopped: { $cause }.
draw-interrupted = Interrupted.

## Spending

draw-dollars = ${ $amount }
draw-tokens = { $input } tokens in ({ $cached } cached), { $output } out
draw-tokens-and-cost = { $tokens }, { $cost }
draw-turn-and-session = { $turn }; this session: { $session }

## Checks

# The kind of failure, which English shows by its name.
draw-check-class = { $class }
draw-check-failed = The check failed ({ $class }): { $detail }
draw-goal-missed = The goal is not reached ({ $class }): { $detail }
# This and the next two are the $result of the four after them.
draw-check-passed = The check passed
draw-goal-reached = The goal is reached
draw-command-passes = `{ $command }` now passes
draw-passed = { $result }.
draw-passed-changed = { $result }, but after its tests were changed: { $changed }.
draw-passed-removed = { $result }, but after its tests were removed: { $removed }.
draw-passed-changed-and-removed = { $result }, but after its tests were changed: { $changed }; and removed: { $removed }.
draw-passed-piped = That is the status of { $filter }, which hides a failure before it. Start the command with `set -o pipefail;`
draw-names-and-more = { $names } and { $count } more
