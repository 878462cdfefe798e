### What a turn shows.

## Calls

draw-no-name = (sans nom)
draw-and-more = et { $count } de plus
draw-left-out = … { $count } de plus
draw-lines = { $count ->
    [one] { $count } ligne
   *[other] { $count } lignes
    }
draw-lines-so-far = … { $count } lignes jusqu’ici
draw-no-diff = { $path } est binaire ou trop volumineux pour un diff
draw-rejected = Rejeté : { $text }
draw-failed = Échec : { $text }
draw-denied = Refusé par la politique : { $text }
draw-blocked = Bloqué par le bac à sable : { $text }
draw-timed-out = Délai dépassé : { $text }
draw-limited = Arrêté par une limite : { $text }
draw-cut-short = Interrompu : { $text }

## The spinner

draw-spinner = { $seconds } s : { $doing }
draw-waiting = en attente du modèle
draw-thinking = réflexion
draw-writing = rédaction
draw-writing-call = rédaction d’un appel, { $bytes } octets
draw-running = exécution de { $tool }
draw-stop-hint = (Ctrl-C arrête)
draw-typing-hint = tapez pour guider

## The course of a turn

draw-silent = Le modèle est silencieux depuis { $seconds } s.
draw-retry = Nouvel essai { $attempt } dans { $seconds } s : { $cause }
draw-failover = { $from } a échoué, { $to } prend donc le relais : { $cause }
draw-prefix-reset = Le cache du prompt repart de zéro ({ $reason ->
    [model] autre modèle
    [instructions] autres instructions
    [repair] réparation
    [compaction] compactage
   *[other] { $reason }
    }).
draw-not-compacted = La session reste à environ { $after } tokens.
draw-compacted = Session compactée d’environ { $before } tokens à { $after }. Le journal conserve tout.
draw-profile = Le profil est maintenant { $profile }.
draw-wrote = Écrit : { $paths }.
draw-changes-wait = Des modifications attendent encore et ne sont pas sur le disque. /review les affiche.
draw-rewound = La conversation est revenue avant le tour { $turn }. Le journal conserve tout.
draw-turn-done = Le tour est terminé.
draw-turn-stopped = Le tour s’est arrêté : { $cause }.
draw-refused = Refusé : { $cause }.
draw-stopped = Arrêté : { $cause }.
draw-interrupted = Interrompu.

## Spending

draw-dollars = { $amount } $
draw-tokens = { $input } tokens en entrée ({ $cached } en cache), { $output } en sortie
draw-tokens-and-cost = { $tokens }, { $cost }
draw-turn-and-session = { $turn } ; cette session : { $session }

## Checks

draw-check-class = { $class ->
    [syntax] syntaxe
    [type] typage
    [dependency] dépendance
    [permission] droits
    [network] réseau
    [timeout] délai
    [resource] ressources
    [runtime] exécution
    [other] autre
   *[unknown] { $class }
    }
draw-check-failed = La vérification a échoué ({ $class }) : { $detail }
draw-goal-missed = L’objectif n’est pas atteint ({ $class }) : { $detail }
draw-check-passed = La vérification a réussi
draw-goal-reached = L’objectif est atteint
draw-command-passes = `{ $command }` réussit désormais
draw-passed = { $result }.
draw-passed-changed = { $result }, mais après la modification de ses tests : { $changed }.
draw-passed-removed = { $result }, mais après la suppression de ses tests : { $removed }.
draw-passed-changed-and-removed = { $result }, mais après la modification de ses tests : { $changed } ; et la suppression de : { $removed }.
draw-passed-piped = C’est le statut de { $filter }, qui masque un échec en amont. Commencez la commande par `set -o pipefail;`
draw-names-and-more = { $names } et { $count } de plus
