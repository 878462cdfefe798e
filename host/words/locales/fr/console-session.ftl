console-welcome = Sur quoi travaillons-nous ?
console-welcome-about = Les outils s’exécutent dans un bac à sable, et tout ce qui en sort attend votre approbation.
console-rename = Renommer
console-rename-title = Renommer la session
console-delete-session = Supprimer cette session ?
console-delete-session-loss = Sa conversation sera perdue. Les fichiers qu’elle a modifiés restent tels quels.

console-message = Message
console-message-hint = Posez une question, ou tapez / pour les commandes
console-message-hint-busy = Orientez le tour, ou arrêtez-le avec Échap
console-commands = Commandes
console-send = Envoyer
console-steer = Orienter
console-stop = Arrêter
console-attach = Joindre des fichiers
console-attachments = Pièces jointes
console-attach-large-image = { $name } n’est pas joint : une image fait au plus { $size } Mio.
console-attach-large-text = { $name } n’est pas joint : un texte fait au plus { $size } Mio. Citez-le avec @ s’il est dans l’espace de travail.
console-attach-unknown = { $name } n’est pas joint : ce n’est ni du texte UTF-8 ou UTF-16, ni une image PNG, JPEG, GIF ou WebP.
console-attach-too-many = { $name } n’est pas joint : un message a au plus { $most } pièces jointes, dont { $images } images.

console-mode = Mode
console-mode-default = Mode par défaut
console-mode-agent = Agent
console-mode-plan = Plan
console-mode-ask = Question
console-model-default = Modèle par défaut
console-effort = Effort
console-effort-default = Effort par défaut
console-effort-none = Sans raisonnement
console-effort-minimal = Effort minimal
console-effort-low = Effort faible
console-effort-medium = Effort moyen
console-effort-high = Effort élevé
console-effort-very-high = Effort très élevé
console-effort-most = Effort maximal
console-review = Revue
console-review-default = Revue par défaut
console-review-off = Sans revue
console-review-each = Revoir chaque modification
console-review-set = Revoir à la fin

console-working = Travail en cours…
console-silent = Le modèle est silencieux depuis { $seconds } s…
console-calling = Rédaction d’un appel…
console-summarising = Résumé de l’historique…
console-queued = À suivre
console-steering = Consigne

console-conversation = Conversation
console-to-end = Aller à la fin
console-turn-ended = Le tour est fini : { $outcome }
console-steered = Envoyé pendant le tour
console-whole-message = Le message entier
console-copy-reply = Copier la réponse
console-thinking = Réflexion…
console-reasoning = Raisonnement
console-call-arguments = arguments
console-call-output = Sortie
console-note-retry = La requête a échoué et est renvoyée : { $cause }
console-note-failover = { $from } a échoué, { $to } prend le relais : { $cause }
console-note-changed = { $path } modifié
console-note-removed = { $path } supprimé
console-note-asked = Demandé : { $what }
console-note-not-compacted = L’historique reste à environ { $amount } tokens
console-note-compacted = L’historique a été compacté d’environ { $before } tokens à { $after }
console-note-mode = Le mode est maintenant { $mode }
console-note-profile = Le profil est maintenant { $profile }
console-note-rewound = Retour au tour { $turn }
console-note-check-failed = Échec de la vérification : { $command } ({ $failure })
console-note-check-doubtful = Vérification réussie, mais après modification ou suppression de ses tests : { $command }
console-note-check-passed = Vérification réussie : { $command }
console-note-changes-wait =
    { $count ->
        [one] { $count } modification en attente : /waiting permet de la revoir
       *[other] { $count } modifications en attente : /waiting permet de les revoir
    }
console-note-written = Écrit : { $paths }
console-note-nothing-written = Rien n’a été écrit
console-note-unsent = Arrêté avant de pouvoir traiter ceci : { $text }
console-note-unsent-long = Arrêté avant de pouvoir traiter un message

console-plain-text = texte
console-image = Image :
console-diagram = Diagramme
console-diagram-source = Source
console-diagram-enlarge = Agrandir
console-diagram-failed = Ce diagramme n’est pas dessiné : { $cause }
console-diagram-too-long = il compte plus de { $most } caractères
console-diagram-too-slow = il a pris plus de { $seconds } secondes
console-diagram-no-renderer = le moteur de rendu n’a pas démarré
console-diagram-unshown = le navigateur ne peut pas l’afficher
console-diff-more =
    { $count ->
        [one] Afficher la suite ({ $count } ligne restante)
       *[other] Afficher la suite ({ $count } lignes restantes)
    }
console-diff-none = Aucune ligne à afficher : le fichier est binaire, vide ou très volumineux.

console-approval-title = Autoriser ceci ?
console-approval-review = Revoyez ces modifications
console-approval-waits = Une approbation est en attente : { $what }
console-approval-long = C’est long (lignes : { $lines }, caractères : { $characters }). Lisez jusqu’au bout.
console-approval-owner-only = Seul le propriétaire peut l’autoriser.
console-approval-settled = Cette question était déjà réglée.
console-approval-change = cette modification de { $service } :
console-approval-answer = Réponse
console-approval-reason = Motif
console-approval-reason-hint = Motif du rejet, pour le modèle
console-allow-once = Autoriser une fois
console-allow-always = Toujours autoriser
console-reject = Rejeter
console-reject-all = Tout rejeter
console-accept = Accepter
console-accept-some = Accepter { $count } sur { $all }
console-accept-file = Accepter { $path }
console-edit = Modifier
console-edit-command = Modifier la commande
console-command = Commande
console-run = Exécuter
console-answered-once = Autorisé une fois
console-answered-always = Autorisé désormais
console-answered-reject = Rejeté
console-answered-edit = Modifié et autorisé
console-answered-files = Revu
console-answered-lapsed = Sans réponse

console-timeline = Chronologie
console-timeline-show = Afficher la chronologie de ce tour
console-timeline-turn = Tour { $turn }
console-timeline-steps = Étapes
console-timeline-summary = Résumé
console-timeline-check = Vérification
console-timeline-approval = Approbation
console-timeline-waiting = Attente d’une réponse
console-timeline-open = en cours
console-timeline-none = Aucun tour pour l’instant
console-timeline-earlier = Tour précédent
console-timeline-later = Tour suivant
