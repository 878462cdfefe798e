### What the user is asked to allow, as noun phrases that can stand alone.

need-host = la conexión a { $host }
need-private-host = la conexión a { $host }, que está en una red privada
need-port = la conexión al puerto { $port } de este equipo
need-socket = la conexión al socket { $path }
need-secret = el uso del archivo secreto { $path }
need-read = la lectura de { $path }, fuera del espacio de trabajo
need-command = la ejecución de `{ $command }`
need-destruction = la ejecución de `{ $command }`, que no se puede deshacer ({ $loss })
need-unreviewed = la ejecución de `{ $command }`, cuyos cambios no se revisan
need-review-file = la modificación de { $path }
need-review = la modificación de { $count } archivos
need-outside = la ejecución de `{ $command }` fuera del entorno aislado
need-new-host = la conexión a { $host } tras leer texto no fiable
need-exposed-host = la conexión a { $host } mientras los comandos pueden leer un archivo secreto
need-change = el envío de { $request } a { $host } tras leer texto no fiable
need-announced = la modificación de { $service } ({ $change })
need-onward = continuar, aunque { $cause }
need-fetch = un fetch desde { $address }
need-push = un push de { $refs } a { $address }
need-risky-push = un push de { $refs } a { $address } ({ $risk })
need-own = { $need }, solo para { $plugin }
need-disclosure = la revelación del secreto `{ $secret }` a { $plugin }

## The desktop

need-look = una captura de todo lo que hay en la pantalla
need-move = el movimiento del ratón a { $at }
need-click = { $count }× clic con el botón { $button ->
    [left] izquierdo
    [middle] central
    [right] derecho
   *[other] { $button }
    } en { $at }
need-scroll = el desplazamiento de { $down } hacia abajo y { $right } a la derecha en { $at }
need-drag = el arrastre de { $from } a { $to }
need-type = la escritura de { $text }
need-press = la pulsación de { $keys }
need-in-window = { $part } en la ventana { $window }
need-input = el uso del ratón o del teclado
