### Notices and causes that lower layers word in English. Each English message is a pattern for one.

## Within approvals

said-loss-ignored = elimina archivos ignorados, de los que no hay copia para deshacer
said-loss-stash = elimina trabajo del stash, y deshacer nunca toca el stash
said-loss-commits = elimina commits que no están en ninguna rama y que harían falta para deshacer
said-loss-files = no hay copia de { $paths } para deshacer
said-forced = forzado: sobrescribe { $commit }
said-protected = { $word } está protegida
said-adds-secret = añade el archivo secreto { $path }
said-note-deleting = eliminar { $part }
said-note-saving = guardar { $part }, que dice «{ $text }»
said-note-changing = cambiar { $part } para que diga «{ $text }»
said-note = la nota { $word }
said-rule = la regla { $word }
said-note-everywhere = { $part }, para todos tus proyectos
said-note-shared = { $part }, para tu equipo
said-note-credential = { $part }, y parece contener una credencial
said-note-marked = { $part }, tras leer texto no fiable

## Folder trust, and keys

said-mcp-server = el servidor MCP { $word }
said-skill = la habilidad { $word }
said-untrusted-folder = No se confía en esta carpeta, así que no puede configurar { $list }. `palisade trust` lo cambia.
said-users-key = { $file } no puede configurar { $key }; ponlo en tu propio config.toml.
said-in-keychain = Está en el llavero.
said-in-file = Está en { $path }, que solo tú puedes leer; motivo: { $cause }.

## Why a turn has ended

said-spent = la sesión ha costado { $spent } US$ y su límite es { $limit } US$; sigue con un modelo gratuito, o usa --continue con un --spending-limit mayor
said-cut-off = la respuesta se cortó en el límite de salida del modelo o al final de su contexto; dile que continúe
said-withheld = el proveedor se negó a continuar la respuesta
said-empty = el modelo dio una respuesta vacía
said-garbled = el modelo sigue escribiendo llamadas ilegibles; prueba otro, o sus llamadas nativas
said-needs-approval = se requiere aprobación para { $part }; { $cause }
said-key-grants = `{ $key }` en config.toml lo concede
said-repl-asks = el REPL puede pedirla
said-repl-asks-or-flag = el REPL puede pedirla, y `{ $flag }` lo ejecuta sin preguntar
said-denied-tools = { $tools } se denegó o se bloqueó, y no funcionó después
said-check-still-fails = la comprobación `{ $command }` sigue fallando. Lo que se intentó:{ $tried }
said-hook-still-fails = el hook { $name } sigue fallando tras { $count } intentos más

## Notices

said-secret-left-out = Se omite del mensaje el valor de un secreto.
said-unreadable-call = Esa llamada no era legible, y se le dice al modelo.
said-near-limit = Esta sesión ha costado { $spent } US$ de su límite de { $limit } US$.
said-near-limit-cheaper = Esta sesión ha costado { $spent } US$ de su límite de { $limit } US$. `/model { $name }` cuesta menos.
said-filling = La sesión ocupa el { $share } % de los { $window } tokens del modelo. Al { $most } % se compacta.
said-summarising = Resumiendo la conversación anterior.
said-summarising-part = { $part } Es demasiado larga para leerla entera, así que se omite una parte del principio.
said-not-summarised = No se resume nada: { $cause }.
said-no-summary = El modelo no escribió un resumen, así que se recorta la conversación anterior. El registro la conserva.
said-long-results = Los últimos resultados son demasiado largos para el modelo; solo se conserva el principio.
said-long-message = El mensaje es demasiado largo para el modelo; solo se conserva el principio.
said-without-images = La sesión sigue sin sus imágenes; motivo: { $cause }
said-marked = Esta sesión ha leído texto de { $source }, así que los hosts nuevos y los cambios hechos por plugins o con secretos ahora requieren aprobación.
said-marked-screen = Esta sesión ha leído texto de la pantalla, así que los hosts nuevos y los cambios hechos por plugins o con secretos ahora requieren aprobación.
said-irreversible = Este comando no se puede deshacer ({ $cause }).
said-changing-service = Modificando { $service }: { $change }
said-rules = Reglas: { $list }
said-rules-changed = { $name } (modificado)
said-rules-gone = { $name } (eliminado)
said-context = Contexto: { $paths }
said-context-and-more = Contexto: { $paths } y { $count } más
said-recalled = Recordado: { $names }
said-remembered-fix = Se recordó la solución: { $names }
said-formatted = El formateador { $formatter } modificó { $path }.
said-hook-skipped = El hook { $name } no se ejecuta; motivo: { $cause }.
said-hook-failed = El hook { $name } falló con el código de salida { $code }, y se le dice al modelo.
said-verify-hint = Para comprobar los cambios y corregir los fallos: /verify { $command }
said-no-such-mention = No existe ese archivo, así que no se adjunta nada para { $mentions }.
said-partly-attached = { $mention } se adjunta hasta la línea { $line }. El modelo puede seguir leyendo.
said-tried-again = Se vuelve a probar { $model }.
said-plan-waits = Eso es un plan, y no se ha cambiado nada. Para llevarlo a cabo: { $command }
said-goal-waits = No se ha alcanzado el objetivo. Para continuar: { $command }

## Rules files

said-rules-unused = No se usa el archivo de reglas { $path }: { $cause }.
said-rules-cut = El archivo de reglas { $path } se recorta a { $kept } de sus { $whole } bytes, para caber en el presupuesto de { $budget } de todas las reglas; { $cause }.
said-too-large = ocupa más de 1 MiB
said-not-plain = no es un archivo normal
said-not-text = no es texto, o es UTF-16 sin marca de orden de bytes; guárdalo como UTF-8
said-leads-out = apunta fuera del proyecto
said-leads-to-secret = apunta a un archivo secreto
