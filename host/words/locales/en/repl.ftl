### The REPL: its greeting, its prompt, and what its commands answer.

repl-needs-terminal = the REPL needs a terminal; in a script or a pipe, use `palisade run`
repl-greeting = Palisade { $version } in { $folder }
repl-greeting-model = { $model }, { $profile } profile. /help lists the commands.
repl-continuing = Continuing after:
repl-takes-nothing = { $command } takes nothing after it.
repl-no-command = { $word } is not a command. /help lists them, and \{ $word } starts a message.
repl-did-you-mean = Did you mean { $command }?
repl-name-file = Name a file, as in: { $example }
repl-image-attached = { $name } goes with your next message.
repl-image-limit = A message can have { $count } images. Send it, and add the rest to the next.
repl-build-stays = The earlier build stays: { $cause }
repl-interrupted = Interrupted.

## Typing

repl-not-utf8 = That input was not UTF-8. Set the terminal to UTF-8, and type it again.
repl-how-to-leave = Ctrl-D or /exit leaves.
# Why a message comes back to the prompt.
repl-given-back = { $cause }.
repl-not-run = Not run, and in the history: { $line }
repl-not-sent = Not sent: { $text }
repl-not-sent-yet = Not sent yet: { $text }
repl-menu-more = Tab goes through the rest
repl-keys-take-back = Up takes it back · Esc stops
repl-keys-complete = Tab completes
repl-keys-steer = Enter steers · Tab queues for later · Esc stops
repl-keys-queue = Enter queues for later · Esc stops
repl-waiting-step = Next step: { $text }
repl-waiting-queued = Queued: { $text }
repl-waiting-more = { $count } more are waiting
# A long paste shows as [NAME: SIZE].
repl-paste-name = text { $number }
repl-paste-characters = { $count } characters
repl-paste-lines = { $count } lines
repl-paste-broken = A label has been changed. Remove it, or put it back as { $label }
repl-edit-failed = The message is as it was: { $cause }
repl-edit-not-utf8 = it is not UTF-8
repl-edit-kept = What you saved stays in { $path }, as { $cause }.
repl-keymap = The keymap is { $name }.
repl-keymap-unknown = There is no such keymap: use emacs or vi
repl-keymap-now = The keymap is now { $name }. To keep it: palisade config set keymap { $name }
repl-language-hint = /language CODE changes it, for the model's answers too. /language auto follows the locale.
repl-language-unknown = There is no such language. Use one of { $codes }, or auto to follow the locale.
repl-language-now = The language is now { $name }. To keep it: palisade config set language { $code }

## The user's own commands

repl-bang-note = Runs unconfined. With !! the model gets its output.
repl-bang-note-shared = Runs unconfined. The model gets its output.
repl-bang-name = Name a command, as in: !git status. With !! the model gets its output.
repl-bang-ask = Run these { $count } lines in your shell, unconfined?
repl-bang-no-shell = cannot run your shell, { $shell }
repl-bang-status = It ended with exit status { $code }.
repl-bang-signal = It ended with signal { $signal }.
repl-bang-cd = Each command starts in the workspace. /folder adds another folder to it.
repl-bang-shared = Its output goes with your next message.

## Sessions, profiles and folders

repl-session-new = This is a new session.
repl-session-same = That is this session.
repl-session-resumed = This is the session { $session }, with the { $profile } profile.
repl-session-empty = This session has no message yet.
repl-session-copy = This is a copy. `/resume { $id }` goes back.
repl-session-renamed = This session is now called { $name }.
repl-wrote = Wrote { $file }.
repl-profile = The profile is { $profile }.
repl-profile-unknown = There is no such profile: the profiles are restricted, standard and trusted.
repl-folder-name = Name a folder, as in: /folder { $verb } ../library
repl-folder-unknown = { $folder } is not a further folder of this session.
repl-folder-list = This session works in:
repl-init-exists = { $name } is there already, and /init leaves it alone. Ask for changes to it in a message.

## Modes, goals, checks, plans and the guard

repl-mode = The mode is { $mode }: { $meaning }.
repl-mode-now = The mode is now { $mode }: { $meaning }.
repl-mode-agent = it does the work
repl-mode-ask = it answers, and can change nothing
repl-mode-plan = it proposes, and can change nothing until you approve
repl-mode-unknown = There is no such mode: the modes are agent, ask and plan.
repl-goal-none = There is no goal. `/goal cargo test` keeps it working until that passes.
repl-goal = The goal is that `{ $goal }` passes. /goal off drops it.
repl-goal-dropped = The goal is dropped.
repl-goal-refused = That is no goal: { $cause }.
repl-goal-first = A goal has to change files: first { $command }.
repl-verify-refused = That is no check: { $cause }.
repl-verify = `{ $command }` runs after edits. /verify off stops that.
repl-verify-now = `{ $command }` runs after edits until you leave. To keep it, set verify.command in .palisade/config.toml.
repl-verify-none = Nothing runs after edits. `/verify { $command }` changes that.
repl-plan-ask = Carry out this plan?
# Each choice is shown after its letter, which is the same in every language.
repl-plan-yes = yes
repl-plan-revise = WORDS revise it
repl-plan-no = no
repl-plan-say-what = Say what to change, as in: r keep the old API
repl-plan-rejected = Nothing is changed. The mode is still plan; /mode agent leaves it.
repl-guard-paused = Paused, as { $cause }.
repl-guard-go-on = go on
repl-guard-stop = stop
repl-guard-instead = WORDS do that instead

## Models

repl-model-spent = This session: { $spending }.
repl-model-spent-of = This session: { $spending }. Its limit is ${ $limit }.
repl-model-cheaper = `/model { $name }` costs less.
repl-model-hint = /model NUMBER or NAME switches. /model failover goes on with others when one fails.
repl-model-no-number = That number is not in the list.
repl-model-unknown = { $provider } has no chat model named { $name }. /model lists them.
repl-model-now-free = The model is now { $name }, at { $address }. It is free.
repl-model-now-priced = The model is now { $name }, at { $address }. A million tokens cost ${ $input } in and ${ $output } out.
repl-model-now-unpriced = The model is now { $name }, at { $address }. It has no price in the table.
repl-failover-none = No other provider is at hand. Name models: /model failover NAME NAME
repl-failover-then = { $first }, then { $next }
repl-failover-ask = When a model fails, send this session to { $models }?
repl-failover-now = The failover list is now { $list }. To keep it: palisade config set failover '{ $list }'

## Jobs, tasks, notes, pages, tickets and skills

repl-job-name = Name a job, as in `/jobs stop web`, or use `/jobs stop all`.
repl-job-unknown = There is no job named { $name }. /jobs lists them.
repl-job-none = Nothing is running in the background.
repl-job-stopped = Stopped { $name }.
repl-job-exited = exited with status { $code }
repl-job-killed = killed by signal { $signal }
repl-job-seconds = running for { $seconds } s
repl-job-minutes = running for { $minutes } min
repl-job-shell = a shell
repl-job-silent = It has printed nothing.
repl-tasks-number = Name a task by its number, as in: /tasks { $verb } 3
repl-tasks-usage = Use /tasks, /tasks all, /tasks add TITLE, /tasks done ID or /tasks remove ID.
repl-tasks-added = Added { $task }
repl-tasks-updated = Updated { $task }
repl-tasks-removed = Removed { $task }
repl-queue-usage = Use /queue, /queue add PROMPT, /queue show|cancel|apply|approve|delete ID, /queue continue ID PROMPT or /queue deny ID REASON.
repl-queue-priorities = The priorities are user, scheduled and background.
repl-inbox-hint = /inbox NUMBER shows one, and /inbox all lists all.
repl-memory-usage = Use /memory, /memory search WORDS, /memory show|remove NAME, /memory add TEXT, /memory update NAME TEXT or /memory sync. Before a text can come --kind knowledge|rule|decision|experience, --scope project|user|local|shared and --tags A,B.
repl-read-name = Name a page, as in: /read fresh example.com/docs
repl-read-unknown = The history has no page { $number }. /read lists it.
repl-ticket-ask = Start which?
repl-ticket-started = You are on the branch { $branch }. The ticket goes with your next message.
repl-skill-lacks = { $skill } needs { $programs }, which this machine lacks.
repl-skill-lacks-install = { $skill } needs { $programs }, which this machine lacks. This installs it:
repl-skill-run-install = Run that here, outside the sandbox?

## Reviewing changes

repl-review-unknown = There is no such mode: review is off, each or set.
repl-review-off = Review is off. `/review each` asks about every change, and `/review set` about several together.
repl-review-each = Review is on: each change to a file waits for you, and so does each command.
repl-review-set = Review is on: changes to files wait for you as one set, and each command is asked about.
repl-review-ask-all = Accept the changes to these { $count } files?
repl-review-ask-file = Accept the change to { $name }?
repl-review-ask-hunk = Accept hunk { $number } of { $total } in { $name }?
repl-review-accept-all = accept all
repl-review-by-file = file by file
repl-review-reject-all = [reason] reject all
repl-review-accept = accept
repl-review-by-hunk = hunk by hunk
repl-review-edit = edit
repl-review-reject = [reason] reject
repl-review-binary = binary or in another encoding, from { $before } to { $after } bytes
repl-review-new-file = { $name } (new, { $size })
repl-review-removed-file = { $name } (removed, { $size })
repl-review-line = line { $number }
repl-review-more-lines = { $count } more lines, which are not shown. `e` opens the new text.
repl-review-more-bytes = { $count } more bytes
repl-review-no-newline = no newline at the end
repl-review-edit-unchanged = There is no edit: it was saved unchanged.
repl-review-edit-failed = There is no edit: { $cause }.
