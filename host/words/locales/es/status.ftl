### The status line, and /context.

status-share = { $share } % de { $window }
status-tokens = { $tokens } tokens
status-cost-of-limit = { $cost } de { $limit }
status-mode = modo { $mode }
status-goal = objetivo: { $goal }
status-indexing = indexando { $share } %

## /context

status-used = Unos { $used } tokens
status-used-of-window = Unos { $used } de { $window } tokens
status-system = Instrucciones
status-tools = Herramientas
status-catalogue = Catálogo
status-rules = Reglas
status-messages = Mensajes
status-results = Resultados
status-images = Imágenes
status-free = Libre
status-compaction = Se compacta al 90 %, o ahora con /compact.
status-no-window = No se conoce la ventana; `context_tokens` la fija.
