### Questions: approvals and folder trust. The letters that answer them are the same in every language.

ask-yes-words = oui
ask-no-words = non
ask-prompt = { $question } :
ask-allow = Autoriser { $need } ?
ask-allow-and-rerun = Autoriser { $need } ? La commande reprendra alors depuis le début.
ask-allow-change = Autoriser cette modification de { $service } ?
ask-once = une fois
ask-always = toujours ici
ask-edit = modifier
ask-reject = [motif] non
ask-no-answer = Ce n’est pas une réponse. Commencez par l’une des lettres ; la flèche haut la rappelle.

## Folder trust

ask-folder-wants = Ce dossier demande plus que votre configuration n’autorise :
ask-trust = Lui faire confiance jusqu’à ce qu’il change ?
ask-trusted = Ce dossier a votre confiance jusqu’à ce que sa configuration change ; ceci s’applique donc :
ask-untrusted = Ce dossier n’a pas votre confiance.
ask-nothing-to-trust = Rien dans ce dossier ne demande votre confiance.
