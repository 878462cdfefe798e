console-search = Rechercher
console-sessions-search = Rechercher des sessions
console-sessions-no-match = Aucune session ne correspond.
console-sessions-none = Il n’y a pas encore de session.
console-sessions-latest = Voici les { $most } plus récentes. Recherchez pour trouver les autres.
console-turn-count =
    { $count ->
        [one] { $count } tour
       *[other] { $count } tours
    }

console-file-count =
    { $count ->
        [one] { $count } fichier
       *[other] { $count } fichiers
    }
console-task-new = Nouvelle tâche
console-task-add = Ajouter à la file
console-task-prompt = Que faire
console-task-prompt-hint = Elle travaille sur le dernier commit, dans son propre arbre de travail.
console-priority = Priorité
console-priority-user = En premier
console-priority-scheduled = Avec le travail planifié
console-priority-background = En arrière-plan
console-tasks-failed = Impossible de lire la file d’attente
console-tasks-none = Il n’y a pas encore de tâche
console-tasks-about = Une tâche travaille seule pendant que vous faites autre chose, et aboutit à un diff à revoir.
console-tasks-latest = Voici les { $most } plus récentes.
console-task-cancel = Annuler la tâche
console-task-continue = Continuer
console-task-continue-title = Continuer la tâche
console-task-continue-prompt = Que faire ensuite
console-task-delete = Supprimer cette tâche ?
console-task-delete-loss = Les modifications non appliquées seront perdues avec elle.
console-task-apply = Appliquer
console-task-applied = Les modifications sont dans l’espace de travail.
console-task-activity = Activité
console-task-changes = Modifications
console-task-open = Elle n’est pas terminée
console-task-open-about = Ses modifications s’afficheront à la fin.
console-task-unchanged = Elle n’a rien modifié
console-task-no-diff = Impossible d’afficher ses modifications
console-task-uncommitted = Elle ne voit pas les modifications qui n’étaient pas commitées lors de son ajout.

console-open-task = Ouvrir sa tâche
console-open-session = Ouvrir sa session
console-approvals-none = Rien ne vous attend
console-approvals-about = Quand une session ou une tâche a besoin de plus que ne permet son bac à sable, elle le demande ici.

console-inbox-new = Nouveau
console-inbox-none = La boîte de réception est vide
console-inbox-about = Les automatisations déposent leurs résultats ici.
console-inbox-switch-on = En activer une
console-automations-none = Il n’y a aucune automatisation.
console-automations-title = Planifiées
console-automations-about = Chacune reste désactivée tant que vous ne l’activez pas, et rend compte dans la boîte de réception. palisade automation set modifie son horaire et ses seuils.
console-automation-next = Prochaine :
console-automation-last = Dernière :
console-automation-run = Exécuter

console-plugins-title = Plugins installés
console-plugins-about = Un plugin n’obtient que ce qui est activé ici. Une modification vaut pour les sessions démarrées ensuite.
console-plugins-none = Aucun n’est installé en dehors des outils intégrés. Ajoutez-en un avec palisade plugin install.
console-plugin-grant = Accorder { $permission }
console-plugin-asks-nothing = Aucune permission demandée.
console-tool-count =
    { $count ->
        [one] { $count } outil
       *[other] { $count } outils
    }
console-skills = Compétences
console-skills-about = Des instructions que le modèle lit quand il en a besoin.
console-skills-none = Il n’y a aucune compétence.
console-grants = Approbations mémorisées
console-grants-about = Ce que « Toujours autoriser » a accordé dans ce projet.
console-grants-none = Rien n’a été autorisé durablement.
console-grant-revoke = Révoquer

console-costs-period = Période
console-costs-days = { $count } jours
console-costs-measure = Mesure
console-costs-dollars = Dollars
console-costs-tokens = Tokens
console-costs-none = Aucune consommation sur cette période
console-costs-total = Coût
console-costs-no-price = Sans tarif
console-costs-in = Tokens en entrée
console-costs-cached = Depuis le cache
console-costs-out = Tokens en sortie
console-costs-by-day = Par jour
console-costs-by-day-title = Par jour (UTC)
console-costs-day = { $day } : { $amount }
console-costs-by-model = Par modèle
console-costs-by-session = Par session
console-costs-by-task = Par tâche
console-costs-tasks = Les tâches comptent dans le coût et dans ses jours. Les tokens et les modèles sont ceux des sessions seules.

console-audit-search = Chercher dans la page
console-audit-all = Tout
console-audit-refusals = Refus
console-audit-records = Entrées
console-audit-time = Heure
console-audit-user = Utilisateur
console-audit-action = Action
console-audit-outcome = Résultat
console-audit-allowed = Autorisé
console-audit-older = Plus anciennes
console-audit-newer = Plus récentes
console-audit-count =
    { $count ->
        [one] { $found } sur { $count } entrée de la page { $page }
       *[other] { $found } sur { $count } entrées de la page { $page }
    }
console-audit-verify = Vérifier
console-audit-whole =
    { $count ->
        [one] Le journal est intègre : sa chaîne est intacte.
       *[other] Le journal est intègre : les { $count } chaînes sont intactes.
    }
console-audit-broken = Le journal n’est pas intègre.

console-value = Valeur
console-address = Adresse
console-providers = Fournisseurs
console-providers-about = D’où viennent les modèles. Une modification vaut pour les sessions démarrées ensuite.
console-providers-none = Il n’y a aucun fournisseur.
console-provider-default = Par défaut
console-provider-has-key = Avec clé
console-provider-keyless = Aucune clé requise
console-provider-replace-key = Remplacer la clé
console-provider-set-key = Définir la clé
console-provider-change = Modifier
console-provider-use = Utiliser
console-provider-use-title = Utiliser { $name } par défaut
console-provider-model-hint = Tel que le fournisseur le nomme.
console-provider-address-hint = Laissez vide pour utiliser celle du fournisseur.
console-secrets = Clés
console-secrets-title = Clés et secrets
console-secrets-about = Une valeur est enregistrée sur la machine du serveur, et n’est plus jamais affichée.
console-secrets-none = Aucune clé n’est enregistrée.
console-secret-add = Ajouter une clé
console-secret-title = La clé de { $name }
console-secret-store = Enregistrer
console-secret-name-hint = Le nom d’un secret, ou l’adresse du serveur d’un modèle.
console-secret-replace = Remplacer
console-secret-loss = Sa valeur ne pourra pas être récupérée.
console-config = Configuration
console-config-about = Les modifications vont dans votre config.toml. La politique de l’administrateur reste prioritaire.
console-config-none = Rien n’est défini.
console-config-set = Définir une valeur
console-config-name-hint = Par exemple limits.tool_calls ou providers.NOM.base_url.
console-config-value-hint = Du texte, ou du TOML comme 5 ou ["a", "b"].
console-config-unused = Non utilisé
console-config-reset = Réinitialiser
console-config-change = Modifier { $name }

console-servers = Serveurs MCP
console-servers-about = En ajouter un n’exécute rien.
console-servers-none = Il n’y a aucun serveur.
console-server-add-program = Ajouter un programme
console-server-add-address = Ajouter une adresse
console-server-name-hint = Ses outils s’appelleront mcp.NOM.OUTIL.
console-server-program = Programme
console-server-program-hint = Il s’exécute dans le bac à sable, sans shell.
console-server-arguments = Arguments
console-server-arguments-hint = Un par ligne.
console-server-files = Les fichiers du projet
console-server-files-read = Lecture
console-server-files-none = Aucun accès
console-server-files-write = Lecture et écriture
console-server-hosts = Hôtes qu’il peut joindre
console-server-hosts-hint = Séparés par des espaces.
console-server-variables = Variables
console-server-variables-hint = NOM=VALEUR sur chaque ligne.
console-server-secrets = Variables contenant une clé enregistrée
console-server-secrets-hint = NOM=CLÉ sur chaque ligne.
console-server-address-hint = Par exemple https://example.com/mcp.
console-server-headers = En-têtes
console-server-headers-hint = NOM: VALEUR sur chaque ligne. Écrivez ${"{"}VARIABLE{"}"} à la place d’un secret.
console-server-bad-line = Chaque ligne doit avoir un nom, « { $sign } » et une valeur.
console-server-loss = Ses identifiants sont retirés avec lui.

console-source-user = utilisateur
console-source-project = projet
console-source-file = fichier
console-source-keychain = trousseau
console-source-unset = non définie
