### Questions: approvals and folder trust. The letters that answer them are the same in every language.

ask-yes-words = sí si
ask-no-words = no
ask-prompt = { $question }:
ask-allow = ¿Permitir { $need }?
ask-allow-and-rerun = ¿Permitir { $need }? El comando se ejecutará de nuevo desde el principio.
ask-allow-change = ¿Permitir este cambio en { $service }?
ask-once = una vez
ask-always = siempre aquí
ask-edit = editar
ask-reject = [motivo] no
ask-no-answer = Eso no es una respuesta. Empieza con una de las letras; la flecha arriba la recupera.

## Folder trust

ask-folder-wants = Esta carpeta pide más de lo que permite tu configuración:
ask-trust = ¿Confiar en ella hasta que cambie?
ask-trusted = Se confía en esta carpeta hasta que cambie su configuración, así que ahora se aplica:
ask-untrusted = No se confía en esta carpeta.
ask-nothing-to-trust = Nada en esta carpeta requiere confianza.
