### What the REPL's commands pass on from layers that word it in English. Each English message is a pattern.


## The guard

said-repl-guard-calls =
    { $count ->
        [one] el turno alcanzó su límite de { $count } llamada a herramientas (--max-tool-calls)
       *[other] el turno alcanzó su límite de { $count } llamadas a herramientas (--max-tool-calls)
    }
said-repl-guard-tool =
    { $count ->
        [one] el turno alcanzó su límite de { $count } llamada a { $tool } (guard.tools)
       *[other] el turno alcanzó su límite de { $count } llamadas a { $tool } (guard.tools)
    }
said-repl-guard-events =
    { $count ->
        [one] el turno alcanzó su límite de { $count } evento (guard.events)
       *[other] el turno alcanzó su límite de { $count } eventos (guard.events)
    }
said-repl-guard-time = el turno alcanzó su límite de { $count } s sin el usuario (guard.time_s)
said-repl-guard-stuck = el turno parece atascado: { $cause } se repitió { $count } veces sin avance (guard.repeats)
said-repl-guard-same-edit = la misma edición de { $path }
said-repl-guard-same-error = el mismo error de { $word }
said-repl-guard-same-call = la misma llamada a { $word }
said-repl-guard-unread-call = una llamada ilegible
said-repl-guard-same-answer = una respuesta que no resolvió nada
said-repl-guard-say-go-on = { $cause }; di «sigue» para continuar
said-repl-guard-continue = { $cause }; --continue sigue desde aquí

## What has happened to a file, and why its diff is not shown

said-repl-new-file = archivo nuevo
said-repl-new-folder = carpeta nueva
said-repl-new-link = enlace nuevo a { $path }
said-repl-new-ref = nuevo, { $part }
said-repl-removed-ref = eliminado, estaba { $part }
said-repl-ref-at = en { $word }
said-repl-ref-on = en { $word }
said-repl-file = archivo
said-repl-folder = carpeta
said-repl-link = enlace a { $path }
said-repl-removed = eliminado
said-repl-changed = modificado
said-repl-mode = permisos de { $word } a { $new }
said-repl-changed-mode = modificado, permisos de { $word } a { $new }
said-repl-large-or-special = demasiado grande, o no es un archivo normal
said-repl-cannot-be-read = no se puede leer
said-repl-secret = secreto

## A file's flaws, for the index too

said-repl-large = demasiado grande
said-repl-binary = binario
said-repl-generated = generado
said-repl-minified = minificado
said-repl-syntax-errors = errores de sintaxis
said-repl-too-deep = demasiado anidado
said-repl-too-slow = demasiado lento de analizar
said-repl-unreadable = ilegible

## What undo leaves as it is

said-repl-why-ignored = ignorado
said-repl-why-git = propio de git
said-repl-why-large = mayor que undo.max_file_mb
said-repl-why-full = fuera de los límites de la instantánea
said-repl-why-special = no es un archivo normal
said-repl-left-moved = Movido y sin copia ({ $cause }); devuélvelo tú a su sitio: { $names }
said-repl-left-removed = Eliminado y sin copia ({ $cause }), así que no se restaura: { $names }
said-repl-left-changed = Modificado y sin copia ({ $cause }), así que no se restaura: { $names }
said-repl-left-new = Nuevo y sin copia ({ $cause }), así que se queda: { $names }
said-repl-left-unread = No se puede leer ({ $cause }), así que se deja como está: { $names }
said-repl-left-stash = Deshacer nunca cambia el stash. Para recuperar la entrada que estaba arriba: { $command }
said-repl-left-stash-grown = Deshacer nunca cambia el stash, que tiene una entrada más: { $names }
said-repl-left-remote = Un push o un fetch no se deshace: { $names }
said-repl-left-no-commit = No se restaura, pues git ya no tiene el commit: { $names }
said-repl-left-no-copy = No se restaura, pues la copia se borró para respetar undo.max_history_mb: { $names }
said-repl-left-protected = No se restaura, pues podría ejecutarse fuera del entorno aislado: { $names }
said-repl-left-kept = Se conserva como está ahora: { $names }
said-repl-left-occupied = Nueva, pero se queda porque contiene otros archivos: { $names }
said-repl-left-index = El índice de git queda intacto. Si `git status` muestra cambios preparados, `git reset -q` los quita.
said-repl-left-just-changed = { $name } acaba de cambiar, así que se deja como está.
said-repl-put-back = No se puede restaurar { $name }: { $cause }.
said-repl-file-in-the-way = hay un archivo o un enlace donde estaba una de sus carpetas
said-repl-folder-in-the-way = en su lugar hay una carpeta con otros archivos
said-repl-model-not-told = No se ha avisado al modelo de esa sesión; díselo en tu próximo mensaje allí ({ $cause }).

## /rules

said-repl-rules-none = Aún no hay reglas. /init redacta AGENTS.md.
said-repl-rules-loaded =
    { $count ->
        [one] { $path } está cargado: { $count } byte
       *[other] { $path } está cargado: { $count } bytes
    }
said-repl-rules-named = { $path } se menciona al modelo, que lo lee si lo necesita
said-repl-rules-same = { $word } es igual que { $other }
said-repl-rules-waits = { $path } espera a que se trabaje en { $paths }
said-repl-rules-off = { $word } está desactivado
said-repl-rules-empty = { $path } no tiene texto propio
said-repl-rules-unused = { $word } no se usa: { $cause }
said-repl-rules-cut = { $word } se recorta a { $kept } de sus { $whole } bytes, para caber en los { $budget } de todas las reglas; { $cause }
said-repl-rules-total = En total, { $used } de { $budget } bytes. Las de una subcarpeta llegan al trabajar en ella por primera vez.

## Sessions

said-repl-no-session = esta carpeta no tiene la sesión { $name }; `palisade session list` las muestra
said-repl-no-sessions = esta carpeta no tiene sesiones
said-repl-many-sessions = { $count } sesiones coinciden con { $name }; escribe más del id
said-repl-bad-name = un nombre es una línea de hasta { $count } caracteres
said-repl-name-taken = { $word } ya se llama { $name }; elige otro nombre
said-repl-session-open = { $word } está abierta en otro Palisade; ciérralo antes
said-repl-cannot-resume = no se puede reanudar { $name }: { $cause }
said-repl-cannot-write = no se puede escribir { $path }: { $cause }
said-repl-name-in-use = ya existe; elige otro nombre
said-repl-stays-with = La sesión sigue con { $model }. --model, o /model, elige otro.
said-repl-was-with = esta sesión usaba { $model } ({ $cause }); para seguir con otro modelo, reanúdala con --model NAME
said-repl-no-provider = su proveedor no está configurado
said-repl-unreadable-session = { $path } no contiene una sesión legible, así que esta es la anterior.

## Review, folders and pictures

said-repl-waits-elsewhere = Hay cambios pendientes de revisión en otra sesión: /resume { $id }, y luego /review.
said-repl-waits-here = Hay cambios anteriores pendientes de revisión: /review los muestra.
said-repl-waits-for-repl = Hay cambios anteriores pendientes de revisión, y para eso hace falta el REPL.
said-repl-waits-still = Aún hay cambios pendientes de revisión, sin escribir en disco: `palisade --resume { $id }`, y luego /review.
said-repl-cannot-send = no se puede enviar { $path }: { $cause }
said-repl-not-a-file = no es un archivo
said-repl-not-a-picture = no es PNG, JPEG, GIF ni WebP
said-repl-picture-damaged = está dañado o incompleto
said-repl-picture-bytes = tiene { $size } bytes, y el límite es { $limit }
said-repl-picture-pixels = tiene { $width } por { $height } píxeles, y un lado puede tener { $limit }
said-repl-cannot-add-folder = no se puede añadir la carpeta { $path }: { $cause }
said-repl-not-a-folder = no es una carpeta
said-repl-path-not-utf8 = su ruta no es UTF-8
said-repl-many-folders = una sesión puede tener { $count } carpetas adicionales
said-repl-folder-within = la sesión ya la tiene, dentro de { $path }
said-repl-folder-around = contiene { $path }, que la sesión ya tiene; inicia Palisade allí
said-repl-folder-runs = su contenido se ejecutaría después fuera del entorno aislado
said-repl-folder-lost = La sesión sigue sin una de sus carpetas: { $cause }
said-repl-folder-elsewhere = { $path } lleva ahora a otro sitio
said-repl-own-files = Esta carpeta contiene archivos del propio Palisade, como { $path }. Para protegerlos, los comandos no pueden crear ni eliminar archivos en las carpetas que llevan a ellos, incluida esta. Para evitarlo, empieza en la carpeta de un proyecto.

## Messages, commands and the editor

said-repl-long-message = Un mensaje tiene como mucho 1 MiB. Guarda el texto en un archivo, y menciónalo
said-repl-empty-range = { $mention } no indica ninguna línea: se cuentan desde 1, y la primera va antes que la última, como en @{ $path }:10-40
said-repl-long-command = un comando tiene como mucho 16 KiB; ponlo en un script
said-repl-no-editor = no se puede ejecutar { $program } ({ $cause }); define EDITOR
said-repl-editor-failed = { $word } terminó con el código de salida { $count }
said-repl-os-missing = no existe el archivo o la carpeta
said-repl-os-denied = permiso denegado
said-repl-os-exists = el archivo ya existe

## Roles, notes, tasks, pages and tickets

said-repl-role-left-out = Se omite el rol de { $path }: { $cause }.
said-repl-role-name-taken = su nombre ya está en uso; dale otro
said-repl-role-no-description = necesita `description` en su cabecera
said-repl-role-no-instructions = no tiene instrucciones
said-repl-no-note = No hay ninguna nota llamada { $name }. Una búsqueda da los nombres.
said-repl-which-note = Indica cuál: { $one } o { $other }.
said-repl-not-a-note = { $path } no se usa como nota: { $cause }.
said-repl-no-shared-store = No hay almacén compartido. Se define con [memory.postgres] en tu config.toml.
said-repl-not-synced = Las notas compartidas no se han sincronizado: { $cause }.
said-repl-no-open-tasks = No hay tareas abiertas.
said-repl-finished-tasks =
    { $count ->
        [one] [{ $count } terminada, que `all` muestra.]
       *[other] [{ $count } terminadas, que `all` muestra.]
    }
said-repl-no-page = No se ha leído ninguna página en este proyecto.
said-repl-pages-cleared = El historial y la caché están vacíos.
said-repl-no-task = no existe la tarea { $id }; `palisade task list` muestra las que hay
said-repl-many-tasks = { $count } tareas empiezan por { $id }; escribe más del id
said-repl-no-tracker = no hay ningún gestor de tickets conectado; `palisade connect jira`, gitlab, github o linear conecta uno
said-repl-no-ticket = No tienes asignado ningún ticket abierto. Puedes indicar cualquiera por su clave.
said-repl-ticket-number = Escribe un número del 1 al { $count }, o nada para salir.
said-repl-two-tickets = tanto { $other } como { $one } tienen { $key }; indica uno, por ejemplo { $example }
said-repl-said-no = has dicho que no, así que nada ha cambiado
said-repl-nobody-to-ask = no hay a quién preguntar, así que nada ha cambiado; --yes acepta
said-repl-no-such-to-do = No existe la tarea #{ $id }. /tasks las muestra.
said-repl-no-repository = una tarea trabaja en un worktree de git, y { $path } no está en ningún repositorio; ejecuta `git init` y haz un commit
said-repl-no-commit = una tarea parte de un commit, y este repositorio no tiene ninguno; haz antes un commit
said-repl-shorten-or-window = acórtalo, o usa un modelo con una ventana mayor
said-repl-shorten-or-budget = acórtalo, o aumenta `rules.budget_kib`
said-repl-cannot-read = no se puede leer { $path }: { $cause }
