console-said-saved = Se guardó { $path }.
console-said-next-start = Hecho. Se aplica desde el próximo inicio de Palisade.
console-said-next-session = Hecho. Se aplica desde el próximo inicio de cada sesión.
console-said-automation-off = { $name } está desactivada en este proyecto.
console-said-automation-on =
    { $name } está activada en este proyecto ({ $work }).
    Necesita `palisade serve` o un temporizador que llame a `palisade automation run`.
console-said-unsent = El turno terminó antes de enviar esto: { $text }
console-said-owner-only = solo el propietario puede hacerlo

console-said-compact = Resumir la conversación para hacer sitio en la ventana del modelo
console-said-init = Pedir al modelo un borrador de AGENTS.md
console-said-undo = Deshacer los cambios del último turno en los archivos
console-said-waiting = Revisar los cambios pendientes
console-said-analyze = Evaluar el proyecto o una parte: estructura, puntos críticos, riesgos y qué hacer primero.
console-said-comment = Añadir o corregir comentarios de documentación, sin cambiar el código.
console-said-commit-message = Escribir un mensaje de commit para los cambios, al estilo del proyecto.
console-said-diagram = Dibujar módulos, clases, llamadas, endpoints o modelos de datos, en Mermaid, PlantUML o ASCII.
console-said-docs = Escribir un README o documentación de la API, la arquitectura o los componentes, en Markdown o HTML.
console-said-explain = Explicar un archivo, un símbolo o una función a partir del código.
console-said-interview = Entrevístame: preguntas cada vez más difíciles sobre este código, de una en una.
console-said-new-skill = Escribir una habilidad para este proyecto, a partir de una petición o del trabajo recién hecho.
console-said-optimize = Hacer el código más rápido o ligero, midiendo.
console-said-pr-review = Revisar una rama como pull request: hallazgos, riesgo, pruebas que faltan y veredicto.
console-said-refactor = Reestructurar el código sin cambiar lo que hace.
console-said-review = Revisar los cambios sin commit, un rango o archivos, con hallazgos ligados a líneas.
console-said-hint-wishes = DESEOS
console-said-hint-undo = keep o redo
console-said-hint-analyze = CARPETA o ASUNTO
console-said-hint-comment = ARCHIVOS o SÍMBOLOS
console-said-hint-diagram = TEMA y FORMATO
console-said-hint-explain = ARCHIVO, SÍMBOLO o PREGUNTA
console-said-hint-interview = TEMA
console-said-hint-new-skill = {"["}qué debe hacer]
console-said-hint-optimize = OBJETO y CARGA
console-said-hint-pr-review = BASE o BASE...RAMA
console-said-hint-refactor = OBJETO y OBJETIVO
console-said-hint-review = RANGO o ARCHIVOS

console-said-cleanup = Eliminar avisos antiguos, tareas terminadas, sesiones caducadas y cachés obsoletas
console-said-code-health = TODO, archivos grandes y puntos críticos
console-said-daily-summary = Los commits, sesiones, tareas, coste y errores del día
console-said-dependency-check = Rangos de versiones con comodines o arriesgados
console-said-git-watchdog = Cambios que quedaron sin commit
console-said-standup = Commits, archivos sin commit, errores e incidencias abiertas
console-said-tech-news = Novedades de una lista de fuentes RSS y Atom
console-said-no-feeds = no tiene fuentes. Dale direcciones de fuentes RSS o Atom, como en `palisade automation set { $name } feeds={ $feeds }`, o para todos los proyectos con `feeds = [...]` bajo [automations.{ $section }] en config.toml
