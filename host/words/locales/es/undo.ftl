### /diff, /undo, /rewind and `palisade undo`.

undo-turn = el turno { $number } de la sesión { $session }
undo-turns = los turnos { $first } a { $last } de la sesión { $session }
undo-more = y { $count } más
undo-note-more = { $note } y { $count } más
undo-nothing-changed = No se ha cambiado nada.

## Nothing to do

undo-usage = /undo deshace los cambios del último turno, y `/undo redo` los rehace. /rewind retrocede más.
undo-diff-usage = /diff muestra los cambios del último turno, `/diff session` todos, y `/diff 3` los del turno 3 en adelante.
undo-no-redo = Esta sesión no tiene nada que rehacer.
undo-unchanged-since = Ningún archivo ha cambiado desde ese turno.
undo-no-changes = Esta sesión no tiene cambios en archivos.
undo-no-changes-uncovered = Esta sesión no tiene cambios en archivos; los comandos no cuentan, pues undo.commands está desactivado.
undo-try-another = { $sentence } `palisade undo` deshace los de otra sesión.
undo-folder-no-redo = no hay nada que rehacer en esta carpeta
undo-folder-nothing = no hay nada que deshacer en esta carpeta
undo-folder-nothing-uncovered = no hay nada que deshacer en esta carpeta; los comandos no cuentan, pues undo.commands está desactivado

## The diff

undo-diff-heading = Cambios hechos en { $turns }.
undo-diff-same = Nada de lo que cubre deshacer es distinto de antes de empezar { $turns }.
undo-not-shown = No se muestra: { $cause }
undo-was-now = antes { $old }, ahora { $new }

## Doubts

undo-it = este
undo-doubt-changed = { $name } ha cambiado desde entonces
undo-doubt-shared = { $name } puede haber sido cambiado por otra sesión
undo-doubt-interrupted = { $name } fue cambiado por un comando que se interrumpió, o por ti después
undo-doubt-background = { $name } fue cambiado por un proceso en segundo plano, o por ti mientras corría
undo-doubt-large = { $name } es demasiado grande para guardar una copia
undo-doubt-last = { $name } puede ser lo único que queda de un archivo del que no hay copia
undo-busy = La sesión está ejecutando un comando ahora
undo-overlap = La sesión { $session } trabajaba aquí al mismo tiempo
undo-risks = Al deshacer { $turns } podría perderse otro trabajo:
undo-ask-go-on = ¿Seguir? y/N:
undo-ask-doubts = a restaurar todo, k conservar estos y restaurar el resto, e elegir uno a uno, N parar:
undo-ask-restore = y restaurarlo, k conservarlo, N parar:
undo-ask-remove = y eliminarlo, k conservarlo, N parar:
undo-nobody-to-ask = No se ha cambiado nada. --keep deja lo dudoso y restaura el resto; --force lo restaura todo.

## What came of it

undo-undid = Se deshizo lo hecho en { $turns }
undo-partly-undid = Se deshizo en parte lo hecho en { $turns }
undo-redid = Se rehízo lo hecho en { $turns }
undo-partly-redid = Se rehízo en parte lo hecho en { $turns }
undo-deed-list = { $deed }:
undo-deed-empty = { $deed }, sin nada que restaurar.
undo-restored = restaurado: { $name }
undo-removed = eliminado: { $name }
undo-ref = { $name } (estaba { $value })
undo-try-again = Corrígelo y vuelve a intentarlo, o sáltatelo con `palisade undo --keep`.
undo-not-covered = No se cubre lo que los comandos hicieron en archivos ignorados o fuera del espacio de trabajo. `{ $command }` recupera estos archivos.

## Rewinding

undo-no-turn = Esta sesión no tiene ningún turno al que volver.
undo-unknown-turn = No existe el turno { $number }. /rewind los muestra
undo-earlier-turns =
    { $count ->
        [one] También se puede elegir { $count } turno anterior.
       *[other] También se pueden elegir { $count } turnos anteriores.
    }
undo-turn-gone = (ya no está en la conversación)
undo-turn-changes =
    { $count ->
        [one] { $count } cambio
       *[other] { $count } cambios
    }
undo-ask-turn = ¿Volver a antes de qué turno?
undo-ask-what = ¿Qué deshacer: f los archivos, c la conversación o b ambos?
undo-say-what = Escribe files, conversation o both, por ejemplo: /rewind { $number } both
undo-redo-files-alone = Rehacer recupera solo los archivos, y no la conversación.
undo-fork = Esta sesión es una copia, y lo que se cambió antes de copiarla se queda. Para eso, retrocede en la original.
