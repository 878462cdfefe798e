### The web console's pages, other than a session.

## Sessions

console-search = Search
console-sessions-search = Search sessions
console-sessions-no-match = No session matches.
console-sessions-none = There is no session yet.
console-sessions-latest = These are the latest { $most }. Search for the others.
console-turn-count =
    { $count ->
        [one] { $count } turn
       *[other] { $count } turns
    }

## Tasks

console-file-count =
    { $count ->
        [one] { $count } file
       *[other] { $count } files
    }
console-task-new = New task
console-task-add = Add to the queue
console-task-prompt = What to do
console-task-prompt-hint = It works on the last commit, in a worktree of its own.
console-priority = Priority
console-priority-user = First
console-priority-scheduled = With scheduled work
console-priority-background = In the background
console-tasks-failed = The queue cannot be read
console-tasks-none = There is no task yet
console-tasks-about = A task works on its own while you do something else, and ends in a diff for you to review.
console-tasks-latest = These are the latest { $most }.
console-task-cancel = Cancel the task
console-task-continue = Continue
console-task-continue-title = Continue the task
console-task-continue-prompt = What to do next
console-task-delete = Delete this task?
console-task-delete-loss = Changes that have not been applied are lost with it.
console-task-apply = Apply
console-task-applied = The changes are in the workspace.
console-task-activity = Activity
console-task-changes = Changes
console-task-open = It has not ended
console-task-open-about = Its changes are shown when it has.
console-task-unchanged = It has changed nothing
console-task-no-diff = Its changes cannot be shown
console-task-uncommitted = It does not see the changes that were uncommitted when it was added.

## Approvals

console-open-task = Open its task
console-open-session = Open its session
console-approvals-none = Nothing waits for you
console-approvals-about = When a session or a task needs more than its sandbox allows, it asks here.

## The inbox, and automations

console-inbox-new = New
console-inbox-none = The inbox is empty
console-inbox-about = Automations leave their results here.
console-inbox-switch-on = Switch one on
console-automations-none = There is no automation.
console-automations-title = On a schedule
console-automations-about = Each is off until you switch it on, and reports to the inbox. palisade automation set changes its schedule and thresholds.
console-automation-next = Next:
console-automation-last = Last:
console-automation-run = Run now

## Plugins, skills and remembered approvals

console-plugins-title = Installed plugins
console-plugins-about = A plugin gets only what is switched on here. A change holds for sessions that start later.
console-plugins-none = None is installed besides the bundled tools. Add one with palisade plugin install.
console-plugin-grant = Grant { $permission }
console-plugin-asks-nothing = It asks for no permission.
console-tool-count =
    { $count ->
        [one] { $count } tool
       *[other] { $count } tools
    }
console-skills = Skills
console-skills-about = Instructions that the model reads when it needs them.
console-skills-none = There is no skill.
console-grants = Remembered approvals
console-grants-about = What "Always allow" has granted in this project.
console-grants-none = Nothing has been allowed for good.
console-grant-revoke = Revoke

## Costs

console-costs-period = Period
console-costs-days = { $count } days
console-costs-measure = Measure
console-costs-dollars = Dollars
console-costs-tokens = Tokens
console-costs-none = Nothing has been used in this time
console-costs-total = Cost
console-costs-no-price = No price
console-costs-in = Tokens in
console-costs-cached = From the cache
console-costs-out = Tokens out
console-costs-by-day = By day
console-costs-by-day-title = By day (UTC)
console-costs-day = { $day }: { $amount }
console-costs-by-model = By model
console-costs-by-session = By session
console-costs-by-task = By task
console-costs-tasks = Tasks count in the cost and its days. Tokens and models are those of sessions alone.

## The audit log

console-audit-search = Search this page
console-audit-all = Everything
console-audit-refusals = Refusals
console-audit-records = Records
console-audit-time = Time
console-audit-user = User
console-audit-action = Action
console-audit-outcome = Outcome
console-audit-allowed = Allowed
console-audit-older = Older
console-audit-newer = Newer
console-audit-count = { $found } of { $count } records on page { $page }
console-audit-verify = Verify
console-audit-whole =
    { $count ->
        [one] The log is whole: its chain is unbroken.
       *[other] The log is whole: all { $count } chains are unbroken.
    }
console-audit-broken = The log is not whole.

## Settings

console-value = Value
console-address = Address
console-providers = Providers
console-providers-about = Where models come from. A change holds for sessions that start later.
console-providers-none = There is no provider.
console-provider-default = Default
console-provider-has-key = Has a key
console-provider-keyless = Needs no key
console-provider-replace-key = Replace key
console-provider-set-key = Set key
console-provider-change = Change
console-provider-use = Use
console-provider-use-title = Use { $name } by default
console-provider-model-hint = As the provider names it.
console-provider-address-hint = Leave it empty for the provider's own.
console-secrets = Keys
console-secrets-title = Keys and secrets
console-secrets-about = A value is stored on the server's machine, and is never shown again.
console-secrets-none = No key is stored.
console-secret-add = Add a key
console-secret-title = The key for { $name }
console-secret-store = Store
console-secret-name-hint = A secret's name, or the address of a model's server.
console-secret-replace = Replace
console-secret-loss = Its value cannot be brought back.
console-config = Configuration
console-config-about = Changes go to your config.toml. The admin policy stays above them.
console-config-none = Nothing is set.
console-config-set = Set a value
console-config-name-hint = Such as limits.tool_calls or providers.NAME.base_url.
console-config-value-hint = Text, or TOML such as 5 or ["a", "b"].
console-config-unused = Not in use
console-config-reset = Reset
console-config-change = Change { $name }

## MCP servers

console-servers = MCP servers
console-servers-about = To add one runs nothing.
console-servers-none = There is no server.
console-server-add-program = Add a program
console-server-add-address = Add an address
console-server-name-hint = Its tools are then mcp.NAME.TOOL.
console-server-program = Program
console-server-program-hint = It runs in the sandbox, with no shell.
console-server-arguments = Arguments
console-server-arguments-hint = One on each line.
console-server-files = The project's files
console-server-files-read = Read
console-server-files-none = None
console-server-files-write = Read and write
console-server-hosts = Hosts that it may reach
console-server-hosts-hint = With spaces between them.
console-server-variables = Variables
console-server-variables-hint = NAME=VALUE on each line.
console-server-secrets = Variables that hold a stored key
console-server-secrets-hint = NAME=KEY on each line.
console-server-address-hint = Such as https://example.com/mcp.
console-server-headers = Headers
console-server-headers-hint = NAME: VALUE on each line. Write ${"{"}VARIABLE{"}"} in place of a secret.
console-server-bad-line = Each line needs a name, "{ $sign }" and a value.
console-server-loss = Its login is removed with it.

## Where a skill, a key or a server comes from

console-source-user = user
console-source-project = project
console-source-file = file
console-source-keychain = keychain
console-source-unset = unset
