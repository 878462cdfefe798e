### What is around every page of the web console, and the parts that all pages use.

## Before a script runs

console-needs-script = The console needs JavaScript.
console-description = The console of a coding agent whose tools are sandboxed

## Logging in

console-login-title = Log in to Palisade
console-login-hint = Paste the address that palisade serve has printed, or the token that its owner has given you.
console-login-token = Token
console-link-question = Log in as { $name }?
console-link-consequence = This link holds the token of { $name }, who can read all that you then send. Go on only if that is you.
console-log-in = Log in
console-log-out = Log out

## The language

console-language = Language
console-language-automatic = Automatic

## The sidebar

console-pages = Pages
console-recent = Recent
console-recent-sessions = Recent sessions
console-skip = Skip to the page
console-offline = The connection is lost. Trying again…
console-go-to-button = Go to…
console-shortcuts = Keyboard shortcuts
console-switch-theme = Switch theme
console-new-session = New session
console-menu = Menu
console-sessions = Sessions
console-tasks = Tasks
console-approvals = Approvals
console-inbox = Inbox
console-automations = Automations
console-plugins = Plugins
console-costs = Costs
console-audit = Audit log
console-settings = Settings
console-page-failed = This page cannot be shown
console-page-unknown = There is no such page, or it is the owner's alone.
console-start-session = Start a session

## Shortcuts, and the palette

console-keys-anywhere = Anywhere
console-keys-in-box = In the message box
console-keys-outside = Outside a text box
console-keys-box = Go to the message box
console-keys-conversation = Go to the conversation
console-keys-approval = Go to the approval that waits
console-keys-palette = Go to a session, a task or a page
console-keys-sheet = Show this sheet
console-keys-send = Send, or steer the turn that runs
console-keys-send-after = Send after the turn that runs
console-keys-new-line = New line
console-keys-commands = List the commands
console-keys-stop = Stop the turn
console-keys-ends = Top and end of a conversation
console-go-to = Go to
console-go-to-hint = A session, a task or a page
console-places = Places
console-task = Task

## As a keyboard has them, each in one word

console-key-control = Ctrl
console-key-enter = Enter
console-key-shift = Shift
console-key-escape = Esc
console-key-home = Home
console-key-end = End

## Controls

console-cancel = Cancel
console-close = Close
console-dismiss = Dismiss
console-add = Add
console-save = Save
console-delete = Delete
console-delete-named = Delete { $name }
console-remove = Remove
console-remove-named = Remove { $name }
console-remove-question = Remove { $name }?
console-name = Name
console-model = Model
console-tool = Tool
console-copy = Copy
console-copied = Copied
console-copy-refused = The browser lets a page copy only over HTTPS or on localhost.
console-sections = Sections
console-loading = Loading…

## Amounts and times

console-milliseconds = { $count } ms
console-seconds = { $seconds } s
console-minutes = { $minutes } min { $seconds } s
console-now = now
console-token-amount = { $amount } tokens

## For a browser that cannot word a relative time in the language, as Chromium cannot in Yoruba

console-minutes-ago = { $count }m ago
console-hours-ago = { $count }h ago
console-days-ago = { $count }d ago
console-in-minutes = in { $count }m
console-in-hours = in { $count }h
console-in-days = in { $count }d

## The state of a session, a task, a call, a file, a skill or a server

console-state-added = Added
console-state-applied = Applied
console-state-blocked = Blocked by the sandbox
console-state-cancelled = Cancelled
console-state-changed = Changed
console-state-denied = Denied
console-state-off = Off
console-state-done = Done
console-state-on = On
console-state-failed = Failed
console-state-stopped = Stopped
console-state-invalid = Invalid
console-state-limit = Reached a limit
console-state-queued = Queued
console-state-ready = Ready
console-state-refused = Refused
console-state-removed = Removed
console-state-running = Running
console-state-shadowed = Shadowed
console-state-timed-out = Timed out
console-state-unreadable = unreadable
console-state-untrusted = Not trusted
console-state-waiting = Needs approval

## The server's answers. $cause and $said are its own words, which are English

console-no-answer = The server does not answer. Is palisade serve still running?
console-odd-answer = The server answered with status { $status }.
console-error-unauthenticated = The token is missing, wrong or no longer valid; log in again
console-error-invalid = { $cause }
console-error-forbidden = { $cause }
console-error-not-found = { $cause }
console-error-conflict = { $cause }
console-error-full = { $cause }
console-error-rate-limited = { $cause }
console-error-too-large = { $cause }
console-error-unavailable = { $cause }
console-error-failed = { $cause }
console-done = { $said }
