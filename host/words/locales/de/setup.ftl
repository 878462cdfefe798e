### The first run.

setup-needs-model = Palisade braucht ein Modell und hat weder einen API-Schlüssel noch einen lokalen Server gefunden.
setup-provider = Anbieter
setup-model = Modell
setup-address = Adresse, etwa http://localhost:8080/v1
setup-key = API-Schlüssel
setup-optional-key = API-Schlüssel, falls nötig
setup-type-number = Geben Sie eine der Nummern ein.
setup-unlisted-number = Diese Nummer steht nicht in der Liste.
setup-more = und { $count } weitere, per Name
setup-asking = { $address } wird nach seinen Modellen gefragt.
setup-anyway = Trotzdem verwenden?
setup-key-saved = Der Schlüssel ist gespeichert. { $place }
setup-saved = Gespeichert in { $path }.
