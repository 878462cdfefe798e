### A session in the web console: its message box, conversation, approvals and timeline.
console-welcome = What shall we work on?
console-welcome-about = Tools run in a sandbox, and anything beyond it waits for your approval.
console-rename = Rename
console-rename-title = Rename the session
console-delete-session = Delete this session?
console-delete-session-loss = Its conversation is lost. The files that it has changed stay as they are.

## The message box

console-message = Message
console-message-hint = Ask anything, or type / for commands
console-message-hint-busy = Steer the turn, or press Esc to stop it
console-commands = Commands
console-send = Send
console-steer = Steer
console-stop = Stop
console-attach = Attach files
console-attachments = Attachments
console-attach-large-image = { $name } is not attached: an image has at most { $size } MiB.
console-attach-large-text = { $name } is not attached: a text has at most { $size } MiB. Name it with @ if it is in the workspace.
console-attach-unknown = { $name } is not attached: it is not UTF-8 or UTF-16 text, nor a PNG, JPEG, GIF or WebP image.
console-attach-too-many = { $name } is not attached: a message has at most { $most } attachments, and { $images } images.

## The choices under it

console-mode = Mode
console-mode-default = Default mode
console-mode-agent = Agent
console-mode-plan = Plan
console-mode-ask = Ask
console-model-default = Default model
console-effort = Effort
console-effort-default = Default effort
console-effort-none = No reasoning
console-effort-minimal = Minimal effort
console-effort-low = Low effort
console-effort-medium = Medium effort
console-effort-high = High effort
console-effort-very-high = Very high effort
console-effort-most = Most effort
console-review = Review
console-review-default = Default review
console-review-off = No review
console-review-each = Review each edit
console-review-set = Review at the end

## What the session is doing

console-working = Working…
console-silent = The model has been silent for { $seconds } s…
console-calling = Writing a call…
console-summarising = Summarising the history…
console-queued = Next
console-steering = Steering

## The conversation

console-conversation = Conversation
console-to-end = Go to the end
console-turn-ended = The turn has ended: { $outcome }
console-steered = Sent during the turn
console-whole-message = The whole message
console-copy-reply = Copy the reply
console-thinking = Thinking…
console-reasoning = Reasoning
console-call-arguments = arguments
console-call-output = Output
console-note-retry = The request failed and is sent again: { $cause }
console-note-failover = { $from } failed, so { $to } is asked: { $cause }
console-note-changed = Changed { $path }
console-note-removed = Removed { $path }
console-note-asked = Asked for: { $what }
console-note-not-compacted = The history stays at about { $amount } tokens
console-note-compacted = The history was compacted from about { $before } tokens to { $after }
console-note-mode = The mode is now { $mode }
console-note-profile = The profile is now { $profile }
console-note-rewound = Rewound to turn { $turn }
console-note-check-failed = Check failed: { $command } ({ $failure })
console-note-check-doubtful = Check passed, but after its tests were changed or removed: { $command }
console-note-check-passed = Check passed: { $command }
console-note-changes-wait =
    { $count ->
        [one] { $count } change waits: /waiting reviews it
       *[other] { $count } changes wait: /waiting reviews them
    }
console-note-written = Written: { $paths }
console-note-nothing-written = Nothing was written
console-note-unsent = Stopped before this could run: { $text }
console-note-unsent-long = Stopped before a message could run

## Markdown, diagrams and diffs

console-plain-text = text
console-image = Image:
console-diagram = Diagram
console-diagram-source = Source
console-diagram-enlarge = Enlarge
console-diagram-failed = This diagram is not drawn: { $cause }
console-diagram-too-long = it has more than { $most } characters
console-diagram-too-slow = it took more than { $seconds } seconds
console-diagram-no-renderer = the renderer did not start
console-diagram-unshown = the browser cannot show it
console-diff-more = Show more ({ $count } lines left)
console-diff-none = There are no lines to show: the file is binary, empty or very large.

## Approvals

console-approval-title = Allow this?
console-approval-review = Review these changes
console-approval-waits = An approval waits: { $what }
console-approval-long = It is long (lines: { $lines }, characters: { $characters }). Read it to its end.
console-approval-owner-only = Only the owner can allow this.
console-approval-settled = That question had been settled already.
console-approval-change = this change to { $service }:
console-approval-answer = Answer
console-approval-reason = Reason
console-approval-reason-hint = If you reject it, tell the model why
console-allow-once = Allow once
console-allow-always = Always allow
console-reject = Reject
console-reject-all = Reject all
console-accept = Accept
console-accept-some = Accept { $count } of { $all }
console-accept-file = Accept { $path }
console-edit = Edit
console-edit-command = Edit the command
console-command = Command
console-run = Run
console-answered-once = Allowed once
console-answered-always = Allowed from now on
console-answered-reject = Rejected
console-answered-edit = Edited and allowed
console-answered-files = Reviewed
console-answered-lapsed = Not answered

## The timeline

console-timeline = Timeline
console-timeline-show = Show this turn's timeline
console-timeline-turn = Turn { $turn }
console-timeline-steps = Steps
console-timeline-summary = Summary
console-timeline-check = Check
console-timeline-approval = Approval
console-timeline-waiting = Waiting for an answer
console-timeline-open = not ended
console-timeline-none = No turn yet
console-timeline-earlier = Earlier turn
console-timeline-later = Later turn
