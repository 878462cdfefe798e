### The first run.

setup-needs-model = Palisade needs a model, and found no API key and no local server.
setup-provider = Provider
setup-model = Model
setup-address = Address, such as http://localhost:8080/v1
setup-key = API key
setup-optional-key = API key, if it needs one
setup-type-number = Type one of the numbers.
setup-unlisted-number = That number is not in the list.
setup-more = and { $count } more, by name
setup-asking = Asking { $address } for its models.
setup-anyway = Use it anyway?
setup-key-saved = The key is saved. { $place }
setup-saved = Saved in { $path }.
