### /diff, /undo, /rewind and `palisade undo`.

undo-turn = le tour { $number } de la session { $session }
undo-turns = les tours { $first } à { $last } de la session { $session }
undo-more = et { $count } de plus
undo-note-more = { $note } et { $count } de plus
undo-nothing-changed = Rien n’est modifié.

## Nothing to do

undo-usage = /undo annule les modifications du dernier tour, et `/undo redo` les rétablit. /rewind remonte plus loin.
undo-diff-usage = /diff affiche les modifications du dernier tour, `/diff session` toutes, et `/diff 3` celles à partir du tour 3.
undo-no-redo = Cette session n’a rien à rétablir.
undo-unchanged-since = Aucun fichier n’a changé depuis ce tour.
undo-no-changes = Cette session n’a modifié aucun fichier.
undo-no-changes-uncovered = Cette session n’a modifié aucun fichier ; les commandes ne sont pas couvertes, car undo.commands est désactivé.
undo-try-another = { $sentence } `palisade undo` annule les modifications d’une autre.
undo-folder-no-redo = il n’y a rien à rétablir dans ce dossier
undo-folder-nothing = il n’y a rien à annuler dans ce dossier
undo-folder-nothing-uncovered = il n’y a rien à annuler dans ce dossier ; les commandes ne sont pas couvertes, car undo.commands est désactivé

## The diff

undo-diff-heading = Modifié par { $turns }.
undo-diff-same = Rien de ce que couvre l’annulation ne diffère d’avant { $turns }.
undo-not-shown = Non affiché : { $cause }
undo-was-now = avant : { $old }, maintenant : { $new }

## Doubts

undo-it = celui-ci
undo-doubt-changed = { $name } a changé depuis
undo-doubt-shared = { $name } a peut-être été modifié par une autre session
undo-doubt-interrupted = { $name } a été modifié par une commande interrompue, ou par vous ensuite
undo-doubt-background = { $name } a été modifié par un processus en arrière-plan, ou par vous pendant son exécution
undo-doubt-large = { $name } est trop gros pour en garder une copie
undo-doubt-last = { $name } est peut-être tout ce qui reste d’un fichier dont il n’existe pas de copie
undo-busy = La session exécute une commande en ce moment
undo-overlap = La session { $session } travaillait ici au même moment
undo-risks = Annuler { $turns } pourrait faire perdre un autre travail :
undo-ask-go-on = Continuer ? y/N :
undo-ask-doubts = a tout restaurer, k garder ceux-ci et restaurer le reste, e choisir pour chacun, N arrêter :
undo-ask-restore = y le restaurer, k le garder, N arrêter :
undo-ask-remove = y le supprimer, k le garder, N arrêter :
undo-nobody-to-ask = Rien n’est modifié. --keep laisse ce qui est douteux et restaure le reste ; --force restaure tout.

## What came of it

undo-undid = Annulation faite pour { $turns }
undo-partly-undid = Annulation partielle pour { $turns }
undo-redid = Rétablissement fait pour { $turns }
undo-partly-redid = Rétablissement partiel pour { $turns }
undo-deed-list = { $deed } :
undo-deed-empty = { $deed }, sans rien à restaurer.
undo-restored = restauré : { $name }
undo-removed = supprimé : { $name }
undo-ref = { $name } (était { $value })
undo-try-again = Corrigez cela et réessayez, ou passez outre avec `palisade undo --keep`.
undo-not-covered = Ce que les commandes ont fait aux fichiers ignorés, ou hors de l’espace de travail, n’est pas couvert. `{ $command }` ramène ces fichiers.

## Rewinding

undo-no-turn = Cette session n’a aucun tour auquel revenir.
undo-unknown-turn = Il n’y a pas de tour { $number }. /rewind les liste
undo-earlier-turns =
    { $count ->
        [one] { $count } tour antérieur peut aussi être choisi.
       *[other] { $count } tours antérieurs peuvent aussi être choisis.
    }
undo-turn-gone = (n’est plus dans la conversation)
undo-turn-changes =
    { $count ->
        [one] { $count } modification
       *[other] { $count } modifications
    }
undo-ask-turn = Revenir avant quel tour ?
undo-ask-what = Que faut-il annuler : f les fichiers, c la conversation ou b les deux ?
undo-say-what = Indiquez files, conversation ou both, par exemple : /rewind { $number } both
undo-redo-files-alone = Rétablir ne ramène que les fichiers, et non la conversation.
undo-fork = Cette session est une copie, et ce qui a été modifié avant la copie reste. Pour cela, revenez en arrière dans l’originale.
