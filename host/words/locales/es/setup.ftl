### The first run.

setup-needs-model = Palisade necesita un modelo y no encontró ninguna clave de API ni un servidor local.
setup-provider = Proveedor
setup-model = Modelo
setup-address = Dirección, como http://localhost:8080/v1
setup-key = Clave de API
setup-optional-key = Clave de API, si hace falta
setup-type-number = Escribe uno de los números.
setup-unlisted-number = Ese número no está en la lista.
setup-more = y { $count } más, por su nombre
setup-asking = Pidiendo a { $address } sus modelos.
setup-anyway = ¿Usarlo de todos modos?
setup-key-saved = La clave está guardada. { $place }
setup-saved = Guardado en { $path }.
