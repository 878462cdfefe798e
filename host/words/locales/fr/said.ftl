### Notices and causes that lower layers word in English. Each English message is a pattern for one.

## Within approvals

said-loss-ignored = elle supprime des fichiers ignorés, dont l’annulation n’a pas de copie
said-loss-stash = elle supprime du travail du stash, que l’annulation ne modifie jamais
said-loss-commits = elle supprime des commits hors de toute branche, dont l’annulation aurait besoin
said-loss-files = l’annulation n’a pas de copie de { $paths }
said-forced = forcé : il écrase { $commit }
said-protected = { $word } est protégée
said-adds-secret = il ajoute le fichier secret { $path }
said-note-deleting = la suppression de { $part }
said-note-saving = l’enregistrement de { $part }, qui dit « { $text } »
said-note-changing = la modification de { $part }, pour dire « { $text } »
said-note = la note { $word }
said-rule = la règle { $word }
said-note-everywhere = { $part }, pour tous vos projets
said-note-shared = { $part }, pour votre équipe
said-note-credential = { $part }, et semble contenir un identifiant secret
said-note-marked = { $part }, après la lecture d’un texte non fiable

## Folder trust, and keys

said-mcp-server = le serveur MCP { $word }
said-skill = la compétence { $word }
said-untrusted-folder = Ce dossier n’a pas votre confiance et ne peut donc pas définir { $list }. `palisade trust` y remédie.
said-users-key = { $file } ne peut pas définir { $key } ; mettez-le dans votre propre config.toml.
said-in-keychain = Elle est dans le trousseau.
said-in-file = Elle est dans { $path }, que vous seul pouvez lire ; motif : { $cause }.

## Why a turn has ended

said-spent = la session a coûté { $spent } $ et sa limite est de { $limit } $ ; poursuivez avec un modèle gratuit, ou avec --continue et un --spending-limit plus élevé
said-cut-off = la réponse a été coupée à la limite de sortie du modèle ou à la fin de son contexte ; demandez-lui de continuer
said-withheld = le fournisseur a refusé de poursuivre la réponse
said-empty = le modèle a donné une réponse vide
said-garbled = le modèle écrit sans cesse des appels illisibles ; essayez-en un autre, ou ses appels natifs
said-needs-approval = une approbation est requise pour { $part } ; { $cause }
said-key-grants = `{ $key }` dans config.toml l’accorde
said-repl-asks = le REPL peut la demander
said-repl-asks-or-flag = le REPL peut la demander, et `{ $flag }` l’exécute sans demander
said-denied-tools = { $tools } a été refusé ou bloqué, et n’a pas réussi ensuite
said-check-still-fails = la vérification `{ $command }` échoue toujours. Ce qui a été tenté :{ $tried }
said-hook-still-fails = le hook { $name } échoue toujours après { $count } essais de plus

## Notices

said-secret-left-out = La valeur d’un secret est retirée du message.
said-unreadable-call = Cet appel était illisible, et le modèle en est informé.
said-near-limit = Cette session a coûté { $spent } $ sur sa limite de { $limit } $.
said-near-limit-cheaper = Cette session a coûté { $spent } $ sur sa limite de { $limit } $. `/model { $name }` coûte moins cher.
said-filling = La session occupe { $share } % des { $window } tokens du modèle. À { $most } %, elle est compactée.
said-summarising = Résumé du début de la conversation.
said-summarising-part = { $part } Elle est trop longue pour être lue en entier ; une partie du début est omise.
said-not-summarised = Rien n’est résumé : { $cause }.
said-no-summary = Le modèle n’a écrit aucun résumé ; le début de la conversation est donc coupé. Le journal le conserve.
said-long-results = Les derniers résultats sont trop longs pour le modèle ; seul le début est conservé.
said-long-message = Le message est trop long pour le modèle ; seul le début est conservé.
said-without-images = La session continue sans ses images ; motif : { $cause }
said-marked = Cette session a lu du texte venant de { $source } ; les nouveaux hôtes, et les modifications faites par des plugins ou avec des secrets, demandent désormais une approbation.
said-marked-screen = Cette session a lu du texte venant de l’écran ; les nouveaux hôtes, et les modifications faites par des plugins ou avec des secrets, demandent désormais une approbation.
said-irreversible = Cette commande ne peut pas être annulée ({ $cause }).
said-changing-service = Modification de { $service } : { $change }
said-rules = Règles : { $list }
said-rules-changed = { $name } (modifié)
said-rules-gone = { $name } (disparu)
said-context = Contexte : { $paths }
said-context-and-more = Contexte : { $paths } et { $count } de plus
said-recalled = Rappelé : { $names }
said-remembered-fix = Correctif mémorisé : { $names }
said-formatted = Le formateur { $formatter } a modifié { $path }.
said-hook-skipped = Le hook { $name } ne s’exécute pas ; motif : { $cause }.
said-hook-failed = Le hook { $name } a échoué avec le code de sortie { $code }, et le modèle en est informé.
said-verify-hint = Pour vérifier les modifications et faire corriger les échecs : /verify { $command }
said-no-such-mention = Fichier introuvable : rien n’est joint pour { $mentions }.
said-partly-attached = { $mention } est joint jusqu’à la ligne { $line }. Le modèle peut lire la suite.
said-tried-again = { $model } est de nouveau essayé.
said-plan-waits = C’est un plan, et rien n’a été modifié. Pour l’exécuter : { $command }
said-goal-waits = L’objectif n’est pas atteint. Pour continuer : { $command }

## Rules files

said-rules-unused = Le fichier de règles { $path } n’est pas utilisé : { $cause }.
said-rules-cut = Le fichier de règles { $path } est réduit à { $kept } de ses { $whole } octets, pour tenir dans le budget de { $budget } de toutes les règles ; { $cause }.
said-too-large = il dépasse 1 Mio
said-not-plain = ce n’est pas un fichier ordinaire
said-not-text = ce n’est pas du texte, ou c’est de l’UTF-16 sans BOM ; enregistrez-le en UTF-8
said-leads-out = il mène hors du projet
said-leads-to-secret = il mène à un fichier secret
