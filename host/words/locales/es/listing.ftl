### What the REPL's commands list: sessions, roles, notes, the index, models, tasks and the inbox.

listing-deleted = Eliminado: { $names }.
listing-and-more = { $names } y { $count } más
listing-roles-more = Añade los tuyos como archivos Markdown en { $user } o { $project }.

## Sessions

listing-session-none = Esta carpeta no tiene sesiones.
listing-session-turns =
    { $count ->
        [one] turno
       *[other] turnos
    }
listing-session-renamed = { $id } se llama ahora { $name }.
listing-session-copied = La copia es { $id }. `palisade --resume { $id }` la abre.
listing-session-ask-delete = ¿Eliminar { $names } definitivamente?
listing-session-ask-delete-waiting = ¿Eliminar { $names } definitivamente, con los cambios pendientes de revisión?

## Notes

listing-notes-none = No hay notas. `memory add TEXT` guarda una.
listing-notes-no-match = Ninguna nota coincide.
listing-note-saved = Se guardó { $note }.
listing-note-updated = Se actualizó { $note }.
listing-note-deleted = Se eliminó { $note }.
listing-note-moved = Se movió { $old } a { $new }.
listing-note-known = { $note } ya dice eso.

## The index

listing-index = Archivos: { $files }. Símbolos: { $symbols }. Analizados ahora: { $parsed }, en { $seconds } s.
listing-index-embedded = Vectorizados: { $done } de { $total } archivos.
listing-index-progress = Indexando en segundo plano: { $done } de { $total } archivos.
listing-index-busy = Indexando en segundo plano.

## Models: the table's six headings, and its cells

listing-model-name = MODELO
listing-model-use = USO
listing-model-window = VENTANA
listing-model-calls = LLAMADAS
listing-model-price = $/M ENT., SAL.
listing-model-health = ESTADO
listing-model-prices = { $input } / { $output }
listing-model-free = gratis
listing-model-ready = listo
listing-model-cooling = en reposo tras { $cause }, quedan { $seconds } s
listing-model-probing = a prueba tras { $cause }, quedan { $seconds } s

## The queue's tasks. The first seven are a $state.

listing-task-queued = en cola
listing-task-running = en marcha
listing-task-waiting = en espera
listing-task-done = terminada
listing-task-failed = fallida
listing-task-cancelled = cancelada
listing-task-applied = aplicada
listing-task-none = No hay tareas. `palisade task add PROMPT` pone una en cola.
listing-task-files =
    { $count ->
        [one] { $count } archivo +{ $added } -{ $removed }
       *[other] { $count } archivos +{ $added } -{ $removed }
    }
listing-task-many-files = { $count } archivos o más
listing-task-summary = { $id }: { $state } ({ $facts })
listing-task-priority = prioridad { $priority }
listing-task-base = desde { $commit }
listing-task-profile = perfil { $profile }
listing-task-offline = sin conexión
listing-task-round = ronda { $round }
listing-task-user = para { $user }
listing-task-worker = en { $worker }
listing-task-cause = Causa: { $cause }
listing-task-webhook = Ha fallado un webhook: { $cause }
listing-task-no-change = No ha cambiado ningún archivo.
listing-task-apply = { $files }. `palisade task apply { $id }` lo aplica.
listing-task-show-apply = { $files }. `palisade task show { $id }` muestra el diff, y `palisade task apply { $id }` lo aplica.
listing-task-question = ¿Permitir { $what }?
listing-task-no-diff = (binario, o demasiado grande para un diff)
listing-task-how-to-answer = Responde con `palisade task approve { $task }` o `palisade task deny { $task }`.
listing-task-asks-nothing = la tarea { $id } ({ $state }) no pregunta nada
listing-task-allowed = Permitido: { $what }
listing-task-refused = Denegado: { $what }
listing-task-added = En cola. `palisade task follow { $id }` muestra cómo avanza.
listing-task-uncommitted = Parte del commit { $commit }, sin tus cambios pendientes de commit.
listing-task-is-cancelled = { $id } está cancelada.
listing-task-is-stopping = { $id } se está deteniendo.
listing-task-continued = { $id } está en cola para la ronda { $round }.
listing-task-was-applied = Se aplicó { $id }: { $paths }
listing-task-ask-delete = ¿Eliminar { $id } definitivamente, con un diff que no se ha aplicado?

## The inbox

listing-inbox-unread =
    { $count ->
        [one] La bandeja de entrada tiene { $count } resultado sin leer. /inbox lo muestra.
       *[other] La bandeja de entrada tiene { $count } resultados sin leer. /inbox los muestra.
    }
listing-inbox-failed = { $source } (falló)
listing-inbox-unknown =
    { $count ->
        [one] la bandeja de entrada tiene { $count } elemento, y ninguno es { $wanted }; indica un número de su lista
       *[other] la bandeja de entrada tiene { $count } elementos, y ninguno es { $wanted }; indica un número de su lista
    }
listing-inbox-empty = La bandeja de entrada está vacía. `palisade automation list` muestra qué puede llenarla.
listing-inbox-all-read = No hay nada sin leer.
listing-inbox-all-read-hint = No hay nada sin leer. { $hint }
listing-inbox-cleared =
    { $count ->
        [one] Se eliminó { $count } elemento. Los no leídos se quedan.
       *[other] Se eliminaron { $count } elementos. Los no leídos se quedan.
    }
