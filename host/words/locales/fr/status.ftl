### The status line, and /context.

status-share = { $share } % de { $window }
status-tokens = { $tokens } tokens
status-cost-of-limit = { $cost } sur { $limit }
status-mode = mode { $mode }
status-goal = objectif : { $goal }
status-indexing = indexation { $share } %

## /context

status-used = Environ { $used } tokens
status-used-of-window = Environ { $used } tokens sur { $window }
status-system = Instructions
status-tools = Outils
status-catalogue = Catalogue
status-rules = Règles
status-messages = Messages
status-results = Résultats
status-images = Images
status-free = Libre
status-compaction = Le compactage a lieu à 90 %, ou tout de suite avec /compact.
status-no-window = La fenêtre est inconnue ; `context_tokens` la définit.
