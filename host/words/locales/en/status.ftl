### The status line, and /context.

status-share = { $share }% of { $window }
status-tokens = { $tokens } tokens
status-cost-of-limit = { $cost } of { $limit }
status-mode = { $mode } mode
status-goal = goal: { $goal }
status-indexing = indexing { $share }%

## /context

status-used = About { $used } tokens
status-used-of-window = About { $used } of { $window } tokens
status-system = System prompt
status-tools = Tools
status-catalogue = Catalogue
status-rules = Rules
status-messages = Messages
status-results = Tool results
status-images = Images
status-free = Free
status-compaction = It is compacted at 90%, or now by /compact.
status-no-window = The window is not known; `context_tokens` sets it.
