### What the REPL's commands pass on from layers that word it in English. Each English message is a pattern.


## The guard

said-repl-guard-calls =
    { $count ->
        [one] le tour a atteint sa limite de { $count } appel d’outil (--max-tool-calls)
       *[other] le tour a atteint sa limite de { $count } appels d’outils (--max-tool-calls)
    }
said-repl-guard-tool =
    { $count ->
        [one] le tour a atteint sa limite de { $count } appel à { $tool } (guard.tools)
       *[other] le tour a atteint sa limite de { $count } appels à { $tool } (guard.tools)
    }
said-repl-guard-events =
    { $count ->
        [one] le tour a atteint sa limite de { $count } événement (guard.events)
       *[other] le tour a atteint sa limite de { $count } événements (guard.events)
    }
said-repl-guard-time = le tour a atteint sa limite de { $count } s sans l’utilisateur (guard.time_s)
said-repl-guard-stuck = le tour semble bloqué : { $cause }, { $count } fois sans progrès (guard.repeats)
said-repl-guard-same-edit = la même modification de { $path }
said-repl-guard-same-error = la même erreur de { $word }
said-repl-guard-same-call = le même appel à { $word }
said-repl-guard-unread-call = un appel illisible
said-repl-guard-same-answer = une réponse qui n’a rien réglé
said-repl-guard-say-go-on = { $cause } ; dites « continue » pour reprendre
said-repl-guard-continue = { $cause } ; --continue reprend à partir d’ici

## What has happened to a file, and why its diff is not shown

said-repl-new-file = nouveau fichier
said-repl-new-folder = nouveau dossier
said-repl-new-link = nouveau lien vers { $path }
said-repl-new-ref = nouveau, { $part }
said-repl-removed-ref = supprimé, était { $part }
said-repl-ref-at = à { $word }
said-repl-ref-on = sur { $word }
said-repl-file = fichier
said-repl-folder = dossier
said-repl-link = lien vers { $path }
said-repl-removed = supprimé
said-repl-changed = modifié
said-repl-mode = droits de { $word } à { $new }
said-repl-changed-mode = modifié, droits de { $word } à { $new }
said-repl-large-or-special = trop gros, ou pas un fichier ordinaire
said-repl-cannot-be-read = lecture impossible
said-repl-secret = secret

## A file's flaws, for the index too

said-repl-large = trop gros
said-repl-binary = binaire
said-repl-generated = généré
said-repl-minified = minifié
said-repl-syntax-errors = erreurs de syntaxe
said-repl-too-deep = trop imbriqué
said-repl-too-slow = trop long à analyser
said-repl-unreadable = illisible

## What undo leaves as it is

said-repl-why-ignored = ignoré
said-repl-why-git = propre à git
said-repl-why-large = au-delà de undo.max_file_mb
said-repl-why-full = au-delà des limites de l’instantané
said-repl-why-special = pas un fichier ordinaire
said-repl-left-moved = Déplacé et sans copie ({ $cause }) ; remettez-le en place vous-même : { $names }
said-repl-left-removed = Supprimé et sans copie ({ $cause }), donc non restauré : { $names }
said-repl-left-changed = Modifié et sans copie ({ $cause }), donc non restauré : { $names }
said-repl-left-new = Nouveau et sans copie ({ $cause }), donc laissé en place : { $names }
said-repl-left-unread = Illisible ({ $cause }), donc laissé tel quel : { $names }
said-repl-left-stash = L’annulation ne touche jamais au stash. Pour retrouver l’entrée qui était au sommet : { $command }
said-repl-left-stash-grown = L’annulation ne touche jamais au stash, qui a une entrée de plus : { $names }
said-repl-left-remote = Un push ou un fetch n’est pas annulé : { $names }
said-repl-left-no-commit = Non restauré, car git n’a plus le commit : { $names }
said-repl-left-no-copy = Non restauré, car la copie a été supprimée pour respecter undo.max_history_mb : { $names }
said-repl-left-protected = Non restauré, car il pourrait s’exécuter hors du bac à sable : { $names }
said-repl-left-kept = Gardé dans son état actuel : { $names }
said-repl-left-occupied = Nouveau, mais laissé en place car il contient d’autres fichiers : { $names }
said-repl-left-index = L’index de git est intact. Si `git status` montre des modifications indexées, `git reset -q` les retire.
said-repl-left-just-changed = { $name } vient de changer, et reste donc tel quel.
said-repl-put-back = Impossible de restaurer { $name } : { $cause }.
said-repl-file-in-the-way = un fichier ou un lien occupe la place de l’un de ses dossiers
said-repl-folder-in-the-way = un dossier contenant d’autres fichiers occupe sa place
said-repl-model-not-told = Le modèle de cette session n’en est pas informé ; dites-le-lui dans votre prochain message ({ $cause }).

## /rules

said-repl-rules-none = Il n’y a pas encore de règles. /init rédige AGENTS.md.
said-repl-rules-loaded =
    { $count ->
        [one] { $path } est chargé : { $count } octet
       *[other] { $path } est chargé : { $count } octets
    }
said-repl-rules-named = { $path } est signalé au modèle, qui le lit au besoin
said-repl-rules-same = { $word } est identique à { $other }
said-repl-rules-waits = { $path } attend un travail sur { $paths }
said-repl-rules-off = { $word } est désactivé
said-repl-rules-empty = { $path } n’a pas de texte propre
said-repl-rules-unused = { $word } n’est pas utilisé : { $cause }
said-repl-rules-cut = { $word } est réduit à { $kept } de ses { $whole } octets, pour tenir dans les { $budget } de toutes les règles ; { $cause }
said-repl-rules-total = Au total, { $used } octets sur { $budget }. Celles d’un sous-dossier arrivent au premier travail qui y est fait.

## Sessions

said-repl-no-session = ce dossier n’a pas de session { $name } ; `palisade session list` les affiche
said-repl-no-sessions = ce dossier n’a aucune session
said-repl-many-sessions = { $count } sessions correspondent à { $name } ; donnez une plus grande partie de l’identifiant
said-repl-bad-name = un nom tient sur une ligne de { $count } caractères au plus
said-repl-name-taken = { $word } s’appelle déjà { $name } ; choisissez un autre nom
said-repl-session-open = { $word } est ouverte dans un autre Palisade ; fermez-le d’abord
said-repl-cannot-resume = impossible de reprendre { $name } : { $cause }
said-repl-cannot-write = impossible d’écrire { $path } : { $cause }
said-repl-name-in-use = ce fichier existe déjà ; choisissez un autre nom
said-repl-stays-with = La session reste avec { $model }. --model, ou /model, en désigne un autre.
said-repl-was-with = cette session utilisait { $model } ({ $cause }) ; pour continuer avec un autre modèle, reprenez-la avec --model NAME
said-repl-no-provider = son fournisseur n’est pas configuré
said-repl-unreadable-session = { $path } ne contient pas de session lisible ; voici donc la précédente.

## Review, folders and pictures

said-repl-waits-elsewhere = Des modifications attendent une revue dans une autre session : /resume { $id }, puis /review.
said-repl-waits-here = Des modifications antérieures attendent une revue : /review les affiche.
said-repl-waits-for-repl = Des modifications antérieures attendent une revue, qui se fait dans le REPL.
said-repl-waits-still = Des modifications attendent encore une revue, hors du disque : `palisade --resume { $id }`, puis /review.
said-repl-cannot-send = impossible d’envoyer { $path } : { $cause }
said-repl-not-a-file = ce n’est pas un fichier
said-repl-not-a-picture = ce n’est ni du PNG, ni du JPEG, ni du GIF, ni du WebP
said-repl-picture-damaged = il est endommagé ou tronqué
said-repl-picture-bytes = il fait { $size } octets, et la limite est de { $limit }
said-repl-picture-pixels = il fait { $width } sur { $height } pixels, et un côté peut en avoir { $limit }
said-repl-cannot-add-folder = impossible d’ajouter le dossier { $path } : { $cause }
said-repl-not-a-folder = ce n’est pas un dossier
said-repl-path-not-utf8 = son chemin n’est pas en UTF-8
said-repl-many-folders = une session peut avoir { $count } dossiers supplémentaires
said-repl-folder-within = la session l’a déjà, dans { $path }
said-repl-folder-around = il contient { $path }, que la session a déjà ; lancez plutôt Palisade là-bas
said-repl-folder-runs = son contenu s’exécuterait plus tard hors du bac à sable
said-repl-folder-lost = La session continue sans l’un de ses dossiers : { $cause }
said-repl-folder-elsewhere = { $path } mène maintenant ailleurs
said-repl-own-files = Ce dossier contient des fichiers de Palisade, comme { $path }. Pour les protéger, les commandes ne peuvent ni créer ni supprimer de fichiers dans les dossiers qui y mènent, celui-ci compris. Démarrez dans le dossier d’un projet pour l’éviter.

## Messages, commands and the editor

said-repl-long-message = Un message fait au plus 1 Mio. Enregistrez le texte dans un fichier, et citez-le
said-repl-empty-range = { $mention } ne désigne aucune ligne : on compte à partir de 1, et la première précède la dernière, comme dans @{ $path }:10-40
said-repl-long-command = une commande fait au plus 16 Kio ; mettez-la dans un script
said-repl-no-editor = impossible de lancer { $program } ({ $cause }) ; définissez EDITOR
said-repl-editor-failed = { $word } s’est terminé avec le code de sortie { $count }
said-repl-os-missing = aucun fichier ou dossier de ce nom
said-repl-os-denied = permission refusée
said-repl-os-exists = le fichier existe déjà

## Roles, notes, tasks, pages and tickets

said-repl-role-left-out = Le rôle de { $path } est écarté : { $cause }.
said-repl-role-name-taken = son nom est déjà pris ; donnez-lui-en un autre
said-repl-role-no-description = il lui faut une `description` dans son en-tête
said-repl-role-no-instructions = il n’a pas d’instructions
said-repl-no-note = Aucune note ne s’appelle { $name }. Une recherche donne les noms.
said-repl-which-note = Précisez laquelle : { $one } ou { $other }.
said-repl-not-a-note = { $path } n’est pas utilisé comme note : { $cause }.
said-repl-no-shared-store = Il n’y a pas de stockage partagé. [memory.postgres] dans votre config.toml en désigne un.
said-repl-not-synced = Les notes partagées ne sont pas synchronisées : { $cause }.
said-repl-no-open-tasks = Il n’y a aucune tâche ouverte.
said-repl-finished-tasks =
    { $count ->
        [one] [{ $count } terminée, que `all` affiche.]
       *[other] [{ $count } terminées, que `all` affiche.]
    }
said-repl-no-page = Aucune page n’a été lue dans ce projet.
said-repl-pages-cleared = L’historique et le cache sont vides.
said-repl-no-task = il n’y a pas de tâche { $id } ; `palisade task list` affiche celles qui existent
said-repl-many-tasks = { $count } tâches commencent par { $id } ; donnez une plus grande partie de l’identifiant
said-repl-no-tracker = aucun gestionnaire de tickets n’est connecté ; `palisade connect jira`, gitlab, github ou linear en connecte un
said-repl-no-ticket = Aucun ticket ouvert ne vous est attribué. Vous pouvez en désigner un par sa clé.
said-repl-ticket-number = Donnez un numéro de 1 à { $count }, ou rien pour quitter.
said-repl-two-tickets = { $other } et { $one } ont tous deux { $key } ; précisez lequel, par exemple { $example }
said-repl-said-no = vous avez dit non, donc rien n’a changé
said-repl-nobody-to-ask = il n’y a personne à qui demander, donc rien n’a changé ; --yes accepte
said-repl-no-such-to-do = Il n’y a pas de tâche #{ $id }. /tasks les liste.
said-repl-no-repository = une tâche travaille dans un worktree git, et { $path } n’est dans aucun dépôt ; lancez `git init`, puis faites un commit
said-repl-no-commit = une tâche part d’un commit, et ce dépôt n’en a aucun ; faites d’abord un commit
said-repl-shorten-or-window = raccourcissez-le, ou utilisez un modèle à plus grande fenêtre
said-repl-shorten-or-budget = raccourcissez-le, ou augmentez `rules.budget_kib`
said-repl-cannot-read = impossible de lire { $path } : { $cause }
