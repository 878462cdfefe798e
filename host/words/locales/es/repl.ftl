### The REPL: its greeting, its prompt, and what its commands answer.

repl-needs-terminal = el REPL necesita una terminal; en un script o una tubería, usa `palisade run`
repl-greeting = Palisade { $version } en { $folder }
repl-greeting-model = { $model }, perfil { $profile }. /help muestra los comandos.
repl-continuing = Se continúa tras:
repl-takes-nothing = { $command } no admite nada detrás.
repl-no-command = { $word } no es un comando. /help los muestra, y \{ $word } empieza un mensaje.
repl-did-you-mean = ¿Quizá { $command }?
repl-name-file = Indica un archivo, por ejemplo: { $example }
repl-image-attached = { $name } irá con tu próximo mensaje.
repl-image-limit = Un mensaje admite { $count } imágenes. Envíalo y añade las demás al siguiente.
repl-build-stays = Se mantiene la compilación anterior: { $cause }
repl-interrupted = Interrumpido.

## Typing

repl-not-utf8 = Esa entrada no era UTF-8. Configura la terminal en UTF-8 y vuelve a escribirla.
repl-how-to-leave = Para salir, Ctrl-D o /exit.
repl-given-back = { $cause }.
repl-not-run = Sin ejecutar, y en el historial: { $line }
repl-not-sent = Sin enviar: { $text }
repl-not-sent-yet = Aún sin enviar: { $text }
repl-menu-more = Tab recorre el resto
repl-keys-take-back = ↑ lo retira · Esc detiene
repl-keys-complete = Tab completa
repl-keys-steer = Enter guía · Tab pone en cola · Esc detiene
repl-keys-queue = Enter pone en cola · Esc detiene
repl-waiting-step = Próximo paso: { $text }
repl-waiting-queued = En cola: { $text }
repl-waiting-more = Hay { $count } más en espera
repl-paste-name = texto { $number }
repl-paste-characters = { $count } caracteres
repl-paste-lines = { $count } líneas
repl-paste-broken = Se ha modificado una etiqueta. Quítala, o déjala como { $label }
repl-edit-failed = El mensaje queda como estaba: { $cause }
repl-edit-not-utf8 = no es UTF-8
repl-edit-kept = Lo que guardaste queda en { $path }: { $cause }.
repl-keymap = El mapa de teclas es { $name }.
repl-keymap-unknown = No existe ese mapa de teclas: usa emacs o vi
repl-keymap-now = El mapa de teclas es ahora { $name }. Para conservarlo: palisade config set keymap { $name }
repl-language-hint = /language CODE lo cambia, también en las respuestas del modelo. /language auto sigue la configuración regional.
repl-language-unknown = No existe ese idioma. Usa uno de { $codes }, o auto para seguir la configuración regional.
repl-language-now = El idioma es ahora { $name }. Para conservarlo: palisade config set language { $code }

## The user's own commands

repl-bang-note = Se ejecuta sin aislamiento. Con !! el modelo recibe su salida.
repl-bang-note-shared = Se ejecuta sin aislamiento. El modelo recibe su salida.
repl-bang-name = Indica un comando, por ejemplo: !git status. Con !! el modelo recibe su salida.
repl-bang-ask = ¿Ejecutar estas { $count } líneas en tu shell, sin aislamiento?
repl-bang-no-shell = no se puede ejecutar tu shell, { $shell }
repl-bang-status = Terminó con el código de salida { $code }.
repl-bang-signal = Terminó por la señal { $signal }.
repl-bang-cd = Cada comando empieza en el espacio de trabajo. /folder le añade otra carpeta.
repl-bang-shared = Su salida irá con tu próximo mensaje.

## Sessions, profiles and folders

repl-session-new = Esta es una sesión nueva.
repl-session-same = Esa es esta misma sesión.
repl-session-resumed = Esta es la sesión { $session }, con el perfil { $profile }.
repl-session-empty = Esta sesión aún no tiene mensajes.
repl-session-copy = Esta es una copia. `/resume { $id }` vuelve a la original.
repl-session-renamed = Esta sesión se llama ahora { $name }.
repl-wrote = Se escribió { $file }.
repl-profile = El perfil es { $profile }.
repl-profile-unknown = No existe ese perfil: los perfiles son restricted, standard y trusted.
repl-folder-name = Indica una carpeta, por ejemplo: /folder { $verb } ../library
repl-folder-unknown = { $folder } no es una carpeta adicional de esta sesión.
repl-folder-list = Esta sesión trabaja en:
repl-init-exists = { $name } ya existe, y /init no lo toca. Pide los cambios en un mensaje.

## Modes, goals, checks, plans and the guard

repl-mode = El modo es { $mode }: { $meaning }.
repl-mode-now = El modo es ahora { $mode }: { $meaning }.
repl-mode-agent = hace el trabajo
repl-mode-ask = responde, y no puede cambiar nada
repl-mode-plan = propone, y no puede cambiar nada hasta que apruebes
repl-mode-unknown = No existe ese modo: los modos son agent, ask y plan.
repl-goal-none = No hay objetivo. Con `/goal cargo test` sigue trabajando hasta que eso pase.
repl-goal = El objetivo es que `{ $goal }` pase. /goal off lo descarta.
repl-goal-dropped = Se ha descartado el objetivo.
repl-goal-refused = Eso no sirve como objetivo: { $cause }.
repl-goal-first = Un objetivo tiene que cambiar archivos: usa antes { $command }.
repl-verify-refused = Eso no sirve como comprobación: { $cause }.
repl-verify = `{ $command }` se ejecuta tras las ediciones. /verify off lo desactiva.
repl-verify-now = `{ $command }` se ejecuta tras las ediciones hasta que salgas. Para conservarlo, define verify.command en .palisade/config.toml.
repl-verify-none = No se ejecuta nada tras las ediciones. `/verify { $command }` lo cambia.
repl-plan-ask = ¿Llevar a cabo este plan?
repl-plan-yes = sí
repl-plan-revise = TEXTO modificarlo
repl-plan-no = no
repl-plan-say-what = Di qué cambiar, por ejemplo: r mantén la API antigua
repl-plan-rejected = No se ha cambiado nada. El modo sigue siendo plan; /mode agent sale de él.
repl-guard-paused = En pausa: { $cause }.
repl-guard-go-on = seguir
repl-guard-stop = parar
repl-guard-instead = TEXTO hacer eso en su lugar

## Models

repl-model-spent = Esta sesión: { $spending }.
repl-model-spent-of = Esta sesión: { $spending }. Su límite es de ${ $limit }.
repl-model-cheaper = `/model { $name }` cuesta menos.
repl-model-hint = /model NUMBER o NAME cambia de modelo. /model failover sigue con otros cuando uno falla.
repl-model-no-number = Ese número no está en la lista.
repl-model-unknown = { $provider } no tiene ningún modelo de chat llamado { $name }. /model los muestra.
repl-model-now-free = El modelo es ahora { $name }, en { $address }. Es gratuito.
repl-model-now-priced = El modelo es ahora { $name }, en { $address }. Un millón de tokens cuesta ${ $input } de entrada y ${ $output } de salida.
repl-model-now-unpriced = El modelo es ahora { $name }, en { $address }. No tiene precio en la tabla.
repl-failover-none = No hay otro proveedor disponible. Indica modelos: /model failover NAME NAME
repl-failover-then = { $first }, luego { $next }
repl-failover-ask = Cuando un modelo falle, ¿enviar esta sesión a { $models }?
repl-failover-now = La lista de respaldo es ahora { $list }. Para conservarla: palisade config set failover '{ $list }'

## Jobs, tasks, notes, pages, tickets and skills

repl-job-name = Indica un trabajo, como en `/jobs stop web`, o usa `/jobs stop all`.
repl-job-unknown = No hay ningún trabajo llamado { $name }. /jobs los muestra.
repl-job-none = No hay nada en segundo plano.
repl-job-stopped = Se detuvo { $name }.
repl-job-exited = terminó con el código { $code }
repl-job-killed = terminado por la señal { $signal }
repl-job-seconds = en marcha desde hace { $seconds } s
repl-job-minutes = en marcha desde hace { $minutes } min
repl-job-shell = un shell
repl-job-silent = No ha escrito nada.
repl-tasks-number = Indica una tarea por su número, por ejemplo: /tasks { $verb } 3
repl-tasks-usage = Usa /tasks, /tasks all, /tasks add TITLE, /tasks done ID o /tasks remove ID.
repl-tasks-added = Añadida: { $task }
repl-tasks-updated = Actualizada: { $task }
repl-tasks-removed = Eliminada: { $task }
repl-queue-usage = Usa /queue, /queue add PROMPT, /queue show|cancel|apply|approve|delete ID, /queue continue ID PROMPT o /queue deny ID REASON.
repl-queue-priorities = Las prioridades son user, scheduled y background.
repl-inbox-hint = /inbox NUMBER muestra uno, y /inbox all los muestra todos.
repl-memory-usage = Usa /memory, /memory search WORDS, /memory show|remove NAME, /memory add TEXT, /memory update NAME TEXT o /memory sync. Antes del texto pueden ir --kind knowledge|rule|decision|experience, --scope project|user|local|shared y --tags A,B.
repl-read-name = Indica una página, por ejemplo: /read fresh example.com/docs
repl-read-unknown = El historial no tiene la página { $number }. /read lo muestra.
repl-ticket-ask = ¿Cuál empezar?
repl-ticket-started = Estás en la rama { $branch }. El ticket irá con tu próximo mensaje.
repl-skill-lacks = { $skill } necesita { $programs }, que este equipo no tiene.
repl-skill-lacks-install = { $skill } necesita { $programs }, que este equipo no tiene. Se instala así:
repl-skill-run-install = ¿Ejecutarlo aquí, fuera del entorno aislado?

## Reviewing changes

repl-review-unknown = No existe ese modo: la revisión es off, each o set.
repl-review-off = La revisión está desactivada. `/review each` pregunta por cada cambio, y `/review set` por varios a la vez.
repl-review-each = La revisión está activada: cada cambio en un archivo te espera, y cada comando también.
repl-review-set = La revisión está activada: los cambios en archivos te esperan en conjunto, y se pregunta por cada comando.
repl-review-ask-all = ¿Aceptar los cambios en estos { $count } archivos?
repl-review-ask-file = ¿Aceptar el cambio en { $name }?
repl-review-ask-hunk = ¿Aceptar el fragmento { $number } de { $total } en { $name }?
repl-review-accept-all = aceptar todo
repl-review-by-file = archivo por archivo
repl-review-reject-all = [motivo] rechazar todo
repl-review-accept = aceptar
repl-review-by-hunk = por fragmentos
repl-review-edit = editar
repl-review-reject = [motivo] rechazar
repl-review-binary = binario o en otra codificación, de { $before } a { $after } bytes
repl-review-new-file = { $name } (nuevo, { $size })
repl-review-removed-file = { $name } (eliminado, { $size })
repl-review-line = línea { $number }
repl-review-more-lines =
    { $count ->
        [one] { $count } línea más, que no se muestra. `e` abre el texto nuevo.
       *[other] { $count } líneas más, que no se muestran. `e` abre el texto nuevo.
    }
repl-review-more-bytes =
    { $count ->
        [one] { $count } byte más
       *[other] { $count } bytes más
    }
repl-review-no-newline = sin salto de línea al final
repl-review-edit-unchanged = No hay edición: se guardó sin cambios.
repl-review-edit-failed = No hay edición: { $cause }.
