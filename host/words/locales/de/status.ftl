### The status line, and /context.

status-share = { $share } % von { $window }
status-tokens = { $tokens } Token
status-cost-of-limit = { $cost } von { $limit }
status-mode = Modus { $mode }
status-goal = Ziel: { $goal }
status-indexing = Indizierung { $share } %

## /context

status-used = Etwa { $used } Token
status-used-of-window = Etwa { $used } von { $window } Token
status-system = Systemprompt
status-tools = Werkzeuge
status-catalogue = Katalog
status-rules = Regeln
status-messages = Nachrichten
status-results = Ergebnisse
status-images = Bilder
status-free = Frei
status-compaction = Verdichtet wird bei 90 %, oder sofort mit /compact.
status-no-window = Das Fenster ist nicht bekannt; `context_tokens` legt es fest.
