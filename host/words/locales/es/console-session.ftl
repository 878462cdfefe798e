console-welcome = ¿En qué trabajamos?
console-welcome-about = Las herramientas se ejecutan en un entorno aislado, y lo que salga de él espera tu aprobación.
console-rename = Renombrar
console-rename-title = Renombrar la sesión
console-delete-session = ¿Eliminar esta sesión?
console-delete-session-loss = Se pierde su conversación. Los archivos que cambió quedan como están.

console-message = Mensaje
console-message-hint = Pregunta algo o escribe / para ver comandos
console-message-hint-busy = Guía el turno o pulsa Esc para detenerlo
console-commands = Comandos
console-send = Enviar
console-steer = Guiar
console-stop = Detener
console-attach = Adjuntar archivos
console-attachments = Adjuntos
console-attach-large-image = No se adjuntó { $name }: una imagen puede tener como máximo { $size } MiB.
console-attach-large-text = No se adjuntó { $name }: un texto puede tener como máximo { $size } MiB. Menciónalo con @ si está en el espacio de trabajo.
console-attach-unknown = No se adjuntó { $name }: no es texto UTF-8 o UTF-16 ni una imagen PNG, JPEG, GIF o WebP.
console-attach-too-many = No se adjuntó { $name }: un mensaje admite como máximo { $most } adjuntos y { $images } imágenes.

console-mode = Modo
console-mode-default = Modo habitual
console-mode-agent = Agente
console-mode-plan = Plan
console-mode-ask = Pregunta
console-model-default = Modelo habitual
console-effort = Esfuerzo
console-effort-default = Esfuerzo habitual
console-effort-none = Sin razonamiento
console-effort-minimal = Esfuerzo mínimo
console-effort-low = Esfuerzo bajo
console-effort-medium = Esfuerzo medio
console-effort-high = Esfuerzo alto
console-effort-very-high = Esfuerzo muy alto
console-effort-most = Esfuerzo máximo
console-review = Revisión
console-review-default = Revisión habitual
console-review-off = Sin revisión
console-review-each = Revisar cada cambio
console-review-set = Revisar al final

console-working = Trabajando…
console-silent = El modelo lleva { $seconds } s sin responder…
console-calling = Escribiendo una llamada…
console-summarising = Resumiendo el historial…
console-queued = Siguiente
console-steering = Guía

console-conversation = Conversación
console-to-end = Ir al final
console-turn-ended = El turno terminó: { $outcome }
console-steered = Enviado durante el turno
console-whole-message = El mensaje completo
console-copy-reply = Copiar la respuesta
console-thinking = Pensando…
console-reasoning = Razonamiento
console-call-arguments = argumentos
console-call-output = Salida
console-note-retry = La solicitud falló y se envía de nuevo: { $cause }
console-note-failover = { $from } falló, así que se consulta a { $to }: { $cause }
console-note-changed = Se cambió { $path }
console-note-removed = Se eliminó { $path }
console-note-asked = Se solicitó: { $what }
console-note-not-compacted = El historial se queda en unos { $amount } tokens
console-note-compacted = El historial se compactó de unos { $before } tokens a { $after }
console-note-mode = Ahora el modo es { $mode }
console-note-profile = Ahora el perfil es { $profile }
console-note-rewound = Se retrocedió al turno { $turn }
console-note-check-failed = La comprobación falló: { $command } ({ $failure })
console-note-check-doubtful = Comprobación superada, pero tras cambiar o eliminar sus pruebas: { $command }
console-note-check-passed = Comprobación superada: { $command }
console-note-changes-wait =
    { $count ->
        [one] { $count } cambio pendiente: revísalo con /waiting
       *[other] { $count } cambios pendientes: revísalos con /waiting
    }
console-note-written = Se escribió: { $paths }
console-note-nothing-written = No se escribió nada
console-note-unsent = Se detuvo antes de ejecutar esto: { $text }
console-note-unsent-long = Se detuvo antes de ejecutar un mensaje

console-plain-text = texto
console-image = Imagen:
console-diagram = Diagrama
console-diagram-source = Código
console-diagram-enlarge = Ampliar
console-diagram-failed = Este diagrama no se dibuja: { $cause }
console-diagram-too-long = tiene más de { $most } caracteres
console-diagram-too-slow = tardó más de { $seconds } segundos
console-diagram-no-renderer = el motor de dibujo no arrancó
console-diagram-unshown = el navegador no puede mostrarlo
console-diff-more =
    { $count ->
        [one] Mostrar más (queda { $count } línea)
       *[other] Mostrar más (quedan { $count } líneas)
    }
console-diff-none = No hay líneas que mostrar: el archivo es binario, está vacío o es muy grande.

console-approval-title = ¿Permitir esto?
console-approval-review = Revisa estos cambios
console-approval-waits = Hay una aprobación pendiente: { $what }
console-approval-long = Es largo (líneas: { $lines }, caracteres: { $characters }). Léelo hasta el final.
console-approval-owner-only = Solo el propietario puede permitirlo.
console-approval-settled = Esa pregunta ya estaba resuelta.
console-approval-change = este cambio en { $service }:
console-approval-answer = Respuesta
console-approval-reason = Motivo
console-approval-reason-hint = Si lo rechazas, dile al modelo por qué
console-allow-once = Permitir una vez
console-allow-always = Permitir siempre
console-reject = Rechazar
console-reject-all = Rechazar todo
console-accept = Aceptar
console-accept-some = Aceptar { $count } de { $all }
console-accept-file = Aceptar { $path }
console-edit = Editar
console-edit-command = Editar el comando
console-command = Comando
console-run = Ejecutar
console-answered-once = Permitido una vez
console-answered-always = Permitido de ahora en adelante
console-answered-reject = Rechazado
console-answered-edit = Editado y permitido
console-answered-files = Revisado
console-answered-lapsed = Sin respuesta

console-timeline = Cronología
console-timeline-show = Mostrar la cronología de este turno
console-timeline-turn = Turno { $turn }
console-timeline-steps = Pasos
console-timeline-summary = Resumen
console-timeline-check = Comprobación
console-timeline-approval = Aprobación
console-timeline-waiting = Esperando respuesta
console-timeline-open = sin terminar
console-timeline-none = Aún no hay turnos
console-timeline-earlier = Turno anterior
console-timeline-later = Turno siguiente
