console-search = Buscar
console-sessions-search = Buscar sesiones
console-sessions-no-match = Ninguna sesión coincide.
console-sessions-none = Aún no hay sesiones.
console-sessions-latest = Estas son las { $most } más recientes. Busca para ver las demás.
console-turn-count =
    { $count ->
        [one] { $count } turno
       *[other] { $count } turnos
    }

console-file-count =
    { $count ->
        [one] { $count } archivo
       *[other] { $count } archivos
    }
console-task-new = Nueva tarea
console-task-add = Añadir a la cola
console-task-prompt = Qué hacer
console-task-prompt-hint = Trabaja sobre el último commit, en un árbol de trabajo propio.
console-priority = Prioridad
console-priority-user = Primero
console-priority-scheduled = Con el trabajo programado
console-priority-background = En segundo plano
console-tasks-failed = No se puede leer la cola
console-tasks-none = Aún no hay tareas
console-tasks-about = Una tarea trabaja sola mientras haces otra cosa, y termina en un diff para que lo revises.
console-tasks-latest = Estas son las { $most } más recientes.
console-task-cancel = Cancelar la tarea
console-task-continue = Continuar
console-task-continue-title = Continuar la tarea
console-task-continue-prompt = Qué hacer ahora
console-task-delete = ¿Eliminar esta tarea?
console-task-delete-loss = Los cambios que no se hayan aplicado se pierden con ella.
console-task-apply = Aplicar
console-task-applied = Los cambios ya están en el espacio de trabajo.
console-task-activity = Actividad
console-task-changes = Cambios
console-task-open = No ha terminado
console-task-open-about = Sus cambios se muestran cuando termine.
console-task-unchanged = No cambió nada
console-task-no-diff = No se pueden mostrar sus cambios
console-task-uncommitted = No ve los cambios que estaban sin commit cuando se añadió.

console-open-task = Abrir su tarea
console-open-session = Abrir su sesión
console-approvals-none = No tienes nada pendiente
console-approvals-about = Cuando una sesión o tarea necesita más de lo que permite su entorno aislado, lo pide aquí.

console-inbox-new = Nuevo
console-inbox-none = La bandeja de entrada está vacía
console-inbox-about = Las automatizaciones dejan aquí sus resultados.
console-inbox-switch-on = Activar una
console-automations-none = No hay automatizaciones.
console-automations-title = Programadas
console-automations-about = Cada una está desactivada hasta que la actives, e informa en la bandeja de entrada. palisade automation set cambia su horario y sus umbrales.
console-automation-next = Próxima:
console-automation-last = Última:
console-automation-run = Ejecutar ahora

console-plugins-title = Plugins instalados
console-plugins-about = Un plugin solo recibe lo que esté activado aquí. Los cambios valen para las sesiones que empiecen después.
console-plugins-none = No hay ninguno aparte de las herramientas incluidas. Añade uno con palisade plugin install.
console-plugin-grant = Conceder { $permission }
console-plugin-asks-nothing = No pide ningún permiso.
console-tool-count =
    { $count ->
        [one] { $count } herramienta
       *[other] { $count } herramientas
    }
console-skills = Habilidades
console-skills-about = Instrucciones que el modelo lee cuando las necesita.
console-skills-none = No hay habilidades.
console-grants = Aprobaciones recordadas
console-grants-about = Lo que «Permitir siempre» concedió en este proyecto.
console-grants-none = No se ha permitido nada de forma permanente.
console-grant-revoke = Revocar

console-costs-period = Periodo
console-costs-days = { $count } días
console-costs-measure = Medida
console-costs-dollars = Dólares
console-costs-tokens = Tokens
console-costs-none = No hubo consumo en este periodo
console-costs-total = Coste
console-costs-no-price = Sin precio
console-costs-in = Tokens de entrada
console-costs-cached = Desde la caché
console-costs-out = Tokens de salida
console-costs-by-day = Por día
console-costs-by-day-title = Por día (UTC)
console-costs-day = { $day }: { $amount }
console-costs-by-model = Por modelo
console-costs-by-session = Por sesión
console-costs-by-task = Por tarea
console-costs-tasks = Las tareas cuentan en el coste y en sus días. Los tokens y los modelos son solo los de las sesiones.

console-audit-search = Buscar en esta página
console-audit-all = Todo
console-audit-refusals = Rechazos
console-audit-records = Registros
console-audit-time = Hora
console-audit-user = Usuario
console-audit-action = Acción
console-audit-outcome = Resultado
console-audit-allowed = Permitido
console-audit-older = Anteriores
console-audit-newer = Posteriores
console-audit-count =
    { $count ->
        [one] { $found } de { $count } registro en la página { $page }
       *[other] { $found } de { $count } registros en la página { $page }
    }
console-audit-verify = Verificar
console-audit-whole =
    { $count ->
        [one] El registro está íntegro: su cadena está intacta.
       *[other] El registro está íntegro: las { $count } cadenas están intactas.
    }
console-audit-broken = El registro no está íntegro.

console-value = Valor
console-address = Dirección
console-providers = Proveedores
console-providers-about = De dónde vienen los modelos. Los cambios valen para las sesiones que empiecen después.
console-providers-none = No hay proveedores.
console-provider-default = Predeterminado
console-provider-has-key = Con clave
console-provider-keyless = No necesita clave
console-provider-replace-key = Cambiar clave
console-provider-set-key = Poner clave
console-provider-change = Cambiar
console-provider-use = Usar
console-provider-use-title = Usar { $name } de forma predeterminada
console-provider-model-hint = Como lo llama el proveedor.
console-provider-address-hint = Déjala vacía para usar la del proveedor.
console-secrets = Claves
console-secrets-title = Claves y secretos
console-secrets-about = El valor se guarda en el equipo del servidor y no vuelve a mostrarse.
console-secrets-none = No hay claves guardadas.
console-secret-add = Añadir una clave
console-secret-title = La clave de { $name }
console-secret-store = Guardar
console-secret-name-hint = El nombre de un secreto o la dirección del servidor de un modelo.
console-secret-replace = Reemplazar
console-secret-loss = Su valor no se podrá recuperar.
console-config = Configuración
console-config-about = Los cambios van a tu config.toml. La política del administrador sigue por encima.
console-config-none = No hay nada definido.
console-config-set = Definir un valor
console-config-name-hint = Por ejemplo, limits.tool_calls o providers.NOMBRE.base_url.
console-config-value-hint = Texto, o TOML como 5 o ["a", "b"].
console-config-unused = Sin uso
console-config-reset = Restablecer
console-config-change = Cambiar { $name }

console-servers = Servidores MCP
console-servers-about = Añadir uno no ejecuta nada.
console-servers-none = No hay servidores.
console-server-add-program = Añadir un programa
console-server-add-address = Añadir una dirección
console-server-name-hint = Sus herramientas serán mcp.NOMBRE.HERRAMIENTA.
console-server-program = Programa
console-server-program-hint = Se ejecuta en el entorno aislado, sin shell.
console-server-arguments = Argumentos
console-server-arguments-hint = Uno por línea.
console-server-files = Los archivos del proyecto
console-server-files-read = Lectura
console-server-files-none = Sin acceso
console-server-files-write = Lectura y escritura
console-server-hosts = Hosts a los que puede acceder
console-server-hosts-hint = Separados por espacios.
console-server-variables = Variables
console-server-variables-hint = NOMBRE=VALOR en cada línea.
console-server-secrets = Variables con una clave guardada
console-server-secrets-hint = NOMBRE=CLAVE en cada línea.
console-server-address-hint = Por ejemplo, https://example.com/mcp.
console-server-headers = Cabeceras
console-server-headers-hint = NOMBRE: VALOR en cada línea. Escribe ${"{"}VARIABLE{"}"} en lugar de un secreto.
console-server-bad-line = Cada línea necesita un nombre, «{ $sign }» y un valor.
console-server-loss = Su inicio de sesión se elimina con él.

console-source-user = usuario
console-source-project = proyecto
console-source-file = archivo
console-source-keychain = llavero
console-source-unset = sin definir
