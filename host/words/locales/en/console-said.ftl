### What the server says in English, and the console translates as it does the sentences of said.ftl. Each English
### message is its source's very text.

## After a change

console-said-saved = Saved { $path }.
console-said-next-start = Done. It applies from Palisade's next start.
console-said-next-session = Done. It applies from each session's next start.
console-said-automation-off = { $name } is off in this project.
console-said-automation-on =
    { $name } is on in this project. It { $work }.
    That takes `palisade serve`, or a timer that calls `palisade automation run`.
console-said-unsent = The turn ended before this was sent: { $text }
console-said-owner-only = only the owner can do that

## Commands, and what can follow them

console-said-compact = Summarise the conversation, to make room in the model's window
console-said-init = Have the model draft AGENTS.md
console-said-undo = Take back the last turn's changes to files
console-said-waiting = Review the changes that wait for you
console-said-analyze = Assess the project or a part of it: structure, hot spots, risks and what to do first.
console-said-comment = Add or mend doc comments, and change no code.
console-said-commit-message = Write a commit message for the changes, in the project's style.
console-said-diagram = Draw modules, classes, calls, endpoints or data models, in Mermaid, PlantUML or ASCII.
console-said-docs = Write a README, or API, architecture or component docs, in Markdown or HTML.
console-said-explain = Explain a file, a symbol or a feature, from the code.
console-said-interview = Interview me: ever harder questions on this code, one at a time.
console-said-new-skill = Write a skill for this project, from a request or from the work just done.
console-said-optimize = Make code faster or leaner, by measurement.
console-said-pr-review = Review a branch as a pull request: findings, risk, test gaps and a verdict.
console-said-refactor = Restructure code without changing what it does.
console-said-review = Review the uncommitted changes, a range or files, with findings anchored to lines.
console-said-hint-wishes = WISHES
console-said-hint-undo = keep or redo
console-said-hint-analyze = FOLDER or CONCERN
console-said-hint-comment = FILES or SYMBOLS
console-said-hint-diagram = SUBJECT and FORMAT
console-said-hint-explain = FILE, SYMBOL or QUESTION
console-said-hint-interview = TOPIC
console-said-hint-new-skill = {"["}what it should do]
console-said-hint-optimize = TARGET and WORKLOAD
console-said-hint-pr-review = BASE or BASE...BRANCH
console-said-hint-refactor = TARGET and GOAL
console-said-hint-review = RANGE or FILES

## The bundled automations

console-said-cleanup = Remove old inbox items, finished tasks, expired sessions and stale caches
console-said-code-health = TODOs, large files and hot spots
console-said-daily-summary = The day's commits, sessions, tasks, cost and errors
console-said-dependency-check = Wildcard and risky version ranges
console-said-git-watchdog = Changes that have been left uncommitted
console-said-standup = Commits, uncommitted files, errors and open tickets
console-said-tech-news = What is new in a list of RSS and Atom feeds
console-said-no-feeds = it has no feeds. Give it the addresses of RSS or Atom feeds, as in `palisade automation set { $name } feeds={ $feeds }`, or for all projects as `feeds = [...]` under [automations.{ $section }] in config.toml
