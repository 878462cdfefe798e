### What the REPL's commands list: sessions, roles, notes, the index, models, tasks and the inbox.

listing-deleted = Supprimé : { $names }.
listing-and-more = { $names } et { $count } de plus
listing-roles-more = Ajoutez les vôtres sous forme de fichiers Markdown dans { $user } ou { $project }.

## Sessions

listing-session-none = Ce dossier n’a aucune session.
listing-session-turns =
    { $count ->
        [one] tour
       *[other] tours
    }
listing-session-renamed = { $id } s’appelle maintenant { $name }.
listing-session-copied = La copie est { $id }. `palisade --resume { $id }` l’ouvre.
listing-session-ask-delete = Supprimer { $names } définitivement ?
listing-session-ask-delete-waiting = Supprimer { $names } définitivement, avec les modifications en attente de revue ?

## Notes

listing-notes-none = Il n’y a aucune note. `memory add TEXT` en enregistre une.
listing-notes-no-match = Aucune note ne correspond.
listing-note-saved = Note enregistrée : { $note }.
listing-note-updated = Note mise à jour : { $note }.
listing-note-deleted = Note supprimée : { $note }.
listing-note-moved = Note déplacée de { $old } vers { $new }.
listing-note-known = { $note } le dit déjà.

## The index

listing-index = Fichiers : { $files }. Symboles : { $symbols }. Analysés à l’instant : { $parsed }, en { $seconds } s.
listing-index-embedded = Vectorisés : { $done } fichiers sur { $total }.
listing-index-progress = Indexation en arrière-plan : { $done } fichiers sur { $total }.
listing-index-busy = Indexation en arrière-plan.

## Models: the table's six headings, and its cells

listing-model-name = MODÈLE
listing-model-use = USAGE
listing-model-window = FENÊTRE
listing-model-calls = APPELS
listing-model-price = $/M ENT., SORT.
listing-model-health = ÉTAT
listing-model-prices = { $input } / { $output }
listing-model-free = gratuit
listing-model-ready = prêt
listing-model-cooling = au repos après { $cause }, encore { $seconds } s
listing-model-probing = à l’essai après { $cause }, encore { $seconds } s

## The queue's tasks. The first seven are a $state.

listing-task-queued = en file
listing-task-running = en cours
listing-task-waiting = en attente
listing-task-done = terminée
listing-task-failed = en échec
listing-task-cancelled = annulée
listing-task-applied = appliquée
listing-task-none = Il n’y a aucune tâche. `palisade task add PROMPT` en met une en file.
listing-task-files =
    { $count ->
        [one] { $count } fichier +{ $added } -{ $removed }
       *[other] { $count } fichiers +{ $added } -{ $removed }
    }
listing-task-many-files = { $count } fichiers ou plus
listing-task-summary = { $id } : { $state } ({ $facts })
listing-task-priority = priorité { $priority }
listing-task-base = depuis { $commit }
listing-task-profile = profil { $profile }
listing-task-offline = hors ligne
listing-task-round = reprise { $round }
listing-task-user = pour { $user }
listing-task-worker = sur { $worker }
listing-task-cause = Cause : { $cause }
listing-task-webhook = Un webhook a échoué : { $cause }
listing-task-no-change = Elle n’a modifié aucun fichier.
listing-task-apply = { $files }. `palisade task apply { $id }` l’applique.
listing-task-show-apply = { $files }. `palisade task show { $id }` affiche le diff, et `palisade task apply { $id }` l’applique.
listing-task-question = Autoriser { $what } ?
listing-task-no-diff = (binaire, ou trop gros pour un diff)
listing-task-how-to-answer = Répondez par `palisade task approve { $task }` ou `palisade task deny { $task }`.
listing-task-asks-nothing = la tâche { $id } ({ $state }) ne demande rien
listing-task-allowed = Autorisé : { $what }
listing-task-refused = Refusé : { $what }
listing-task-added = Mise en file. `palisade task follow { $id }` la montre à l’œuvre.
listing-task-uncommitted = Elle part du commit { $commit }, sans vos modifications non validées.
listing-task-is-cancelled = { $id } est annulée.
listing-task-is-stopping = { $id } est en train de s’arrêter.
listing-task-continued = { $id } est en file pour la reprise { $round }.
listing-task-was-applied = { $id } est appliquée : { $paths }
listing-task-ask-delete = Supprimer { $id } définitivement, avec un diff qui n’a pas été appliqué ?

## The inbox

listing-inbox-unread =
    { $count ->
        [one] La boîte de réception contient { $count } résultat non lu. /inbox l’affiche.
       *[other] La boîte de réception contient { $count } résultats non lus. /inbox les liste.
    }
listing-inbox-failed = { $source } (échec)
listing-inbox-unknown =
    { $count ->
        [one] la boîte de réception contient { $count } élément, et aucun n’est { $wanted } ; donnez un numéro de sa liste
       *[other] la boîte de réception contient { $count } éléments, et aucun n’est { $wanted } ; donnez un numéro de sa liste
    }
listing-inbox-empty = La boîte de réception est vide. `palisade automation list` montre ce qui peut la remplir.
listing-inbox-all-read = Tout a été lu.
listing-inbox-all-read-hint = Tout a été lu. { $hint }
listing-inbox-cleared =
    { $count ->
        [one] { $count } élément supprimé. Les non lus restent.
       *[other] { $count } éléments supprimés. Les non lus restent.
    }
