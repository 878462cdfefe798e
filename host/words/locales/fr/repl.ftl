### The REPL: its greeting, its prompt, and what its commands answer.

repl-needs-terminal = le REPL a besoin d’un terminal ; dans un script ou un tube, utilisez `palisade run`
repl-greeting = Palisade { $version } dans { $folder }
repl-greeting-model = { $model }, profil { $profile }. /help liste les commandes.
repl-continuing = Reprise après :
repl-takes-nothing = { $command } ne prend pas d’argument.
repl-no-command = { $word } n’est pas une commande. /help les liste, et \{ $word } commence un message.
repl-did-you-mean = Vouliez-vous dire { $command } ?
repl-name-file = Indiquez un fichier, par exemple : { $example }
repl-image-attached = { $name } accompagnera votre prochain message.
repl-image-limit = Un message peut avoir { $count } images. Envoyez-le, puis ajoutez les autres au suivant.
repl-build-stays = La version compilée précédente reste en place : { $cause }
repl-interrupted = Interrompu.

## Typing

repl-not-utf8 = Cette saisie n’était pas en UTF-8. Réglez le terminal sur UTF-8 et recommencez.
repl-how-to-leave = Pour quitter, Ctrl-D ou /exit.
repl-given-back = { $cause }.
repl-not-run = Non exécuté, et placé dans l’historique : { $line }
repl-not-sent = Non envoyé : { $text }
repl-not-sent-yet = Pas encore envoyé : { $text }
repl-menu-more = Tab parcourt la suite
repl-keys-take-back = ↑ le reprend · Esc arrête
repl-keys-complete = Tab complète
repl-keys-steer = Entrée oriente · Tab met en attente · Esc arrête
repl-keys-queue = Entrée met en attente · Esc arrête
repl-waiting-step = Prochaine étape : { $text }
repl-waiting-queued = En attente : { $text }
repl-waiting-more = { $count } autres sont en attente
repl-paste-name = texte { $number }
repl-paste-characters = { $count } caractères
repl-paste-lines = { $count } lignes
repl-paste-broken = Une étiquette a été modifiée. Supprimez-la, ou rétablissez { $label }
repl-edit-failed = Le message reste tel quel : { $cause }
repl-edit-not-utf8 = ce n’est pas de l’UTF-8
repl-edit-kept = Ce que vous avez enregistré reste dans { $path } : { $cause }.
repl-keymap = Le jeu de touches est { $name }.
repl-keymap-unknown = Ce jeu de touches n’existe pas : utilisez emacs ou vi
repl-keymap-now = Le jeu de touches est maintenant { $name }. Pour le garder : palisade config set keymap { $name }
repl-language-hint = /language CODE la change, aussi pour les réponses du modèle. /language auto suit les paramètres régionaux.
repl-language-unknown = Cette langue n’est pas disponible. Utilisez l’un de { $codes }, ou auto pour suivre les paramètres régionaux.
repl-language-now = La langue est maintenant : { $name }. Pour la garder : palisade config set language { $code }

## The user's own commands

repl-bang-note = S’exécute hors du bac à sable. Avec !! le modèle reçoit sa sortie.
repl-bang-note-shared = S’exécute hors du bac à sable. Le modèle reçoit sa sortie.
repl-bang-name = Indiquez une commande, par exemple : !git status. Avec !! le modèle reçoit sa sortie.
repl-bang-ask = Exécuter ces { $count } lignes dans votre shell, hors du bac à sable ?
repl-bang-no-shell = impossible de lancer votre shell, { $shell }
repl-bang-status = Elle s’est terminée avec le code de sortie { $code }.
repl-bang-signal = Elle s’est terminée par le signal { $signal }.
repl-bang-cd = Chaque commande démarre dans l’espace de travail. /folder y ajoute un autre dossier.
repl-bang-shared = Sa sortie accompagnera votre prochain message.

## Sessions, profiles and folders

repl-session-new = Voici une nouvelle session.
repl-session-same = C’est la session en cours.
repl-session-resumed = Voici la session { $session }, avec le profil { $profile }.
repl-session-empty = Cette session n’a pas encore de message.
repl-session-copy = Ceci est une copie. `/resume { $id }` revient à l’originale.
repl-session-renamed = Cette session s’appelle maintenant { $name }.
repl-wrote = { $file } a été écrit.
repl-profile = Le profil est { $profile }.
repl-profile-unknown = Ce profil n’existe pas : les profils sont restricted, standard et trusted.
repl-folder-name = Indiquez un dossier, par exemple : /folder { $verb } ../library
repl-folder-unknown = { $folder } n’est pas un dossier supplémentaire de cette session.
repl-folder-list = Cette session travaille dans :
repl-init-exists = { $name } existe déjà, et /init n’y touche pas. Demandez vos modifications dans un message.

## Modes, goals, checks, plans and the guard

repl-mode = Le mode est { $mode } : { $meaning }.
repl-mode-now = Le mode est maintenant { $mode } : { $meaning }.
repl-mode-agent = il fait le travail
repl-mode-ask = il répond, et ne peut rien modifier
repl-mode-plan = il propose, et ne peut rien modifier avant votre approbation
repl-mode-unknown = Ce mode n’existe pas : les modes sont agent, ask et plan.
repl-goal-none = Il n’y a pas d’objectif. Avec `/goal cargo test`, le travail continue jusqu’à ce que cela réussisse.
repl-goal = L’objectif est que `{ $goal }` réussisse. /goal off l’abandonne.
repl-goal-dropped = L’objectif est abandonné.
repl-goal-refused = Ce n’est pas un objectif : { $cause }.
repl-goal-first = Un objectif doit modifier des fichiers : d’abord { $command }.
repl-verify-refused = Ce n’est pas une vérification : { $cause }.
repl-verify = `{ $command }` s’exécute après les modifications. /verify off y met fin.
repl-verify-now = `{ $command }` s’exécute après les modifications jusqu’à ce que vous quittiez. Pour le conserver, définissez verify.command dans .palisade/config.toml.
repl-verify-none = Rien ne s’exécute après les modifications. `/verify { $command }` change cela.
repl-plan-ask = Exécuter ce plan ?
repl-plan-yes = oui
repl-plan-revise = TEXTE le réviser
repl-plan-no = non
repl-plan-say-what = Dites quoi changer, par exemple : r garder l’ancienne API
repl-plan-rejected = Rien n’est modifié. Le mode reste plan ; /mode agent en sort.
repl-guard-paused = En pause : { $cause }.
repl-guard-go-on = continuer
repl-guard-stop = arrêter
repl-guard-instead = TEXTE faire cela à la place

## Models

repl-model-spent = Cette session : { $spending }.
repl-model-spent-of = Cette session : { $spending }. Sa limite est de ${ $limit }.
repl-model-cheaper = `/model { $name }` coûte moins cher.
repl-model-hint = /model NUMBER ou NAME change de modèle. /model failover passe à d’autres quand l’un échoue.
repl-model-no-number = Ce numéro n’est pas dans la liste.
repl-model-unknown = { $provider } n’a pas de modèle de conversation nommé { $name }. /model les liste.
repl-model-now-free = Le modèle est maintenant { $name }, à l’adresse { $address }. Il est gratuit.
repl-model-now-priced = Le modèle est maintenant { $name }, à l’adresse { $address }. Un million de tokens coûte ${ $input } en entrée et ${ $output } en sortie.
repl-model-now-unpriced = Le modèle est maintenant { $name }, à l’adresse { $address }. Il n’a pas de prix dans le tableau.
repl-failover-none = Aucun autre fournisseur n’est disponible. Indiquez des modèles : /model failover NAME NAME
repl-failover-then = { $first }, puis { $next }
repl-failover-ask = Quand un modèle échoue, envoyer cette session à { $models } ?
repl-failover-now = La liste de secours est maintenant { $list }. Pour la garder : palisade config set failover '{ $list }'

## Jobs, tasks, notes, pages, tickets and skills

repl-job-name = Indiquez un processus, comme dans `/jobs stop web`, ou utilisez `/jobs stop all`.
repl-job-unknown = Aucun processus ne s’appelle { $name }. /jobs les liste.
repl-job-none = Rien ne tourne en arrière-plan.
repl-job-stopped = { $name } a été arrêté.
repl-job-exited = terminé avec le code { $code }
repl-job-killed = tué par le signal { $signal }
repl-job-seconds = en cours depuis { $seconds } s
repl-job-minutes = en cours depuis { $minutes } min
repl-job-shell = un shell
repl-job-silent = Il n’a rien affiché.
repl-tasks-number = Indiquez une tâche par son numéro, par exemple : /tasks { $verb } 3
repl-tasks-usage = Utilisez /tasks, /tasks all, /tasks add TITLE, /tasks done ID ou /tasks remove ID.
repl-tasks-added = Ajoutée : { $task }
repl-tasks-updated = Mise à jour : { $task }
repl-tasks-removed = Supprimée : { $task }
repl-queue-usage = Utilisez /queue, /queue add PROMPT, /queue show|cancel|apply|approve|delete ID, /queue continue ID PROMPT ou /queue deny ID REASON.
repl-queue-priorities = Les priorités sont user, scheduled et background.
repl-inbox-hint = /inbox NUMBER en affiche un, et /inbox all les liste tous.
repl-memory-usage = Utilisez /memory, /memory search WORDS, /memory show|remove NAME, /memory add TEXT, /memory update NAME TEXT ou /memory sync. Avant le texte peuvent figurer --kind knowledge|rule|decision|experience, --scope project|user|local|shared et --tags A,B.
repl-read-name = Indiquez une page, par exemple : /read fresh example.com/docs
repl-read-unknown = L’historique n’a pas de page { $number }. /read l’affiche.
repl-ticket-ask = Lequel commencer ?
repl-ticket-started = Vous êtes sur la branche { $branch }. Le ticket accompagnera votre prochain message.
repl-skill-lacks = { $skill } a besoin de { $programs }, que cette machine n’a pas.
repl-skill-lacks-install = { $skill } a besoin de { $programs }, que cette machine n’a pas. Pour l’installer :
repl-skill-run-install = L’exécuter ici, hors du bac à sable ?

## Reviewing changes

repl-review-unknown = Ce mode n’existe pas : la revue est off, each ou set.
repl-review-off = La revue est désactivée. `/review each` soumet chaque modification, et `/review set` plusieurs à la fois.
repl-review-each = La revue est activée : chaque modification de fichier vous attend, de même que chaque commande.
repl-review-set = La revue est activée : les modifications de fichiers vous attendent en un lot, et chaque commande vous est soumise.
repl-review-ask-all = Accepter les modifications de ces { $count } fichiers ?
repl-review-ask-file = Accepter la modification de { $name } ?
repl-review-ask-hunk = Accepter le bloc { $number } sur { $total } dans { $name } ?
repl-review-accept-all = tout accepter
repl-review-by-file = fichier par fichier
repl-review-reject-all = [motif] tout rejeter
repl-review-accept = accepter
repl-review-by-hunk = bloc par bloc
repl-review-edit = modifier
repl-review-reject = [motif] rejeter
repl-review-binary = binaire ou dans un autre encodage, de { $before } à { $after } octets
repl-review-new-file = { $name } (nouveau, { $size })
repl-review-removed-file = { $name } (supprimé, { $size })
repl-review-line = ligne { $number }
repl-review-more-lines =
    { $count ->
        [one] { $count } autre ligne, non affichée. `e` ouvre le nouveau texte.
       *[other] { $count } autres lignes, non affichées. `e` ouvre le nouveau texte.
    }
repl-review-more-bytes =
    { $count ->
        [one] { $count } octet de plus
       *[other] { $count } octets de plus
    }
repl-review-no-newline = pas de saut de ligne à la fin
repl-review-edit-unchanged = Aucune retouche : le texte a été enregistré tel quel.
repl-review-edit-failed = Aucune retouche : { $cause }.
