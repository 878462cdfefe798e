### The first run.

setup-needs-model = Palisade a besoin d’un modèle, et n’a trouvé ni clé d’API ni serveur local.
setup-provider = Fournisseur
setup-model = Modèle
setup-address = Adresse, par exemple http://localhost:8080/v1
setup-key = Clé d’API
setup-optional-key = Clé d’API, s’il en faut une
setup-type-number = Tapez l’un des numéros.
setup-unlisted-number = Ce numéro n’est pas dans la liste.
setup-more = et { $count } de plus, par leur nom
setup-asking = Demande de ses modèles à { $address }.
setup-anyway = L’utiliser quand même ?
setup-key-saved = La clé est enregistrée. { $place }
setup-saved = Enregistré dans { $path }.
