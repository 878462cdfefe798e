### What a turn shows.

## Calls

draw-no-name = (sin nombre)
draw-and-more = y { $count } más
draw-left-out = … { $count } más
draw-lines = { $count ->
    [one] { $count } línea
   *[other] { $count } líneas
    }
draw-lines-so-far = … { $count } líneas hasta ahora
draw-no-diff = { $path } es binario o demasiado grande para mostrar las diferencias
draw-rejected = Rechazado: { $text }
draw-failed = Falló: { $text }
draw-denied = Denegado por la política: { $text }
draw-blocked = Bloqueado por el entorno aislado: { $text }
draw-timed-out = Tiempo agotado: { $text }
draw-limited = Detenido por un límite: { $text }
draw-cut-short = Interrumpido: { $text }

## The spinner

draw-spinner = { $seconds } s: { $doing }
draw-waiting = esperando al modelo
draw-thinking = pensando
draw-writing = escribiendo
draw-writing-call = escribiendo una llamada, { $bytes } bytes
draw-running = ejecutando { $tool }
draw-stop-hint = (Ctrl-C detiene)
draw-typing-hint = escribe para guiar

## The course of a turn

draw-silent = El modelo lleva { $seconds } s sin responder.
draw-retry = Reintento { $attempt } en { $seconds } s: { $cause }
draw-failover = { $from } falló, así que se consulta a { $to }: { $cause }
draw-prefix-reset = La caché del prompt empieza de cero ({ $reason ->
    [model] otro modelo
    [instructions] otras instrucciones
    [repair] reparación
    [compaction] compactación
   *[other] { $reason }
    }).
draw-not-compacted = La sesión sigue en unos { $after } tokens.
draw-compacted = Compactada de unos { $before } tokens a { $after }. El registro lo conserva todo.
draw-profile = El perfil ahora es { $profile }.
draw-wrote = Se escribió { $paths }.
draw-changes-wait = Aún hay cambios en espera, que no están en el disco. /review los muestra.
draw-rewound = La conversación está como antes del turno { $turn }. El registro lo conserva todo.
draw-turn-done = El turno ha terminado.
draw-turn-stopped = El turno se ha detenido: { $cause }.
draw-refused = Denegado: { $cause }.
draw-stopped = Detenido: { $cause }.
draw-interrupted = Interrumpido.

## Spending

draw-dollars = { $amount } US$
draw-tokens = { $input } tokens de entrada ({ $cached } en caché), { $output } de salida
draw-tokens-and-cost = { $tokens }, { $cost }
draw-turn-and-session = { $turn }; esta sesión: { $session }

## Checks

draw-check-class = { $class ->
    [syntax] sintaxis
    [type] tipos
    [test] prueba
    [dependency] dependencia
    [permission] permisos
    [network] red
    [timeout] tiempo agotado
    [resource] recursos
    [runtime] ejecución
    [other] otro
   *[unknown] { $class }
    }
draw-check-failed = La comprobación falló ({ $class }): { $detail }
draw-goal-missed = No se ha alcanzado el objetivo ({ $class }): { $detail }
draw-check-passed = La comprobación pasó
draw-goal-reached = Se ha alcanzado el objetivo
draw-command-passes = `{ $command }` ya pasa
draw-passed = { $result }.
draw-passed-changed = { $result }, pero después de cambiar sus pruebas: { $changed }.
draw-passed-removed = { $result }, pero después de eliminar sus pruebas: { $removed }.
draw-passed-changed-and-removed = { $result }, pero después de cambiar sus pruebas: { $changed }; y de eliminar: { $removed }.
draw-passed-piped = Ese es el estado de { $filter }, que oculta un fallo anterior. Empieza el comando con `set -o pipefail;`
draw-names-and-more = { $names } y { $count } más
