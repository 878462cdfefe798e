console-said-saved = { $path } enregistré.
console-said-next-start = C’est fait. Cela vaut dès le prochain démarrage de Palisade.
console-said-next-session = C’est fait. Cela vaut dès le prochain démarrage de chaque session.
console-said-automation-off = { $name } est désactivée dans ce projet.
console-said-automation-on =
    { $name } est activée dans ce projet ({ $work }).
    Il faut pour cela `palisade serve`, ou un minuteur qui lance `palisade automation run`.
console-said-unsent = Le tour s’est terminé avant l’envoi de ceci : { $text }
console-said-owner-only = seul le propriétaire peut le faire

console-said-compact = Résumer la conversation, pour libérer la fenêtre du modèle
console-said-init = Faire rédiger AGENTS.md par le modèle
console-said-undo = Annuler les modifications de fichiers du dernier tour
console-said-waiting = Revoir les modifications en attente
console-said-analyze = Évaluer le projet ou une partie : structure, points chauds, risques et priorités.
console-said-comment = Ajouter ou corriger les commentaires de documentation, sans toucher au code.
console-said-commit-message = Rédiger un message de commit pour les modifications, dans le style du projet.
console-said-diagram = Dessiner modules, classes, appels, points d’accès ou modèles de données, en Mermaid, PlantUML ou ASCII.
console-said-docs = Rédiger un README, ou la documentation de l’API, de l’architecture ou des composants, en Markdown ou en HTML.
console-said-explain = Expliquer un fichier, un symbole ou une fonctionnalité, d’après le code.
console-said-interview = Interrogez-moi : des questions de plus en plus dures sur ce code, une à la fois.
console-said-new-skill = Écrire une compétence pour ce projet, d’après une demande ou le travail qui vient d’être fait.
console-said-optimize = Rendre le code plus rapide ou plus léger, mesures à l’appui.
console-said-pr-review = Revoir une branche comme une pull request : constats, risque, tests manquants et verdict.
console-said-refactor = Restructurer le code sans changer ce qu’il fait.
console-said-review = Revoir les modifications non commitées, une plage ou des fichiers, avec des constats liés aux lignes.
console-said-hint-wishes = SOUHAITS
console-said-hint-undo = keep ou redo
console-said-hint-analyze = DOSSIER ou SUJET
console-said-hint-comment = FICHIERS ou SYMBOLES
console-said-hint-diagram = SUJET et FORMAT
console-said-hint-explain = FICHIER, SYMBOLE ou QUESTION
console-said-hint-interview = SUJET
console-said-hint-new-skill = {"["}ce qu’elle doit faire]
console-said-hint-optimize = CIBLE et CHARGE
console-said-hint-pr-review = BASE ou BASE...BRANCHE
console-said-hint-refactor = CIBLE et OBJECTIF
console-said-hint-review = PLAGE ou FICHIERS

console-said-cleanup = Supprimer les anciens messages, les tâches finies, les sessions expirées et les caches périmés
console-said-code-health = TODO, gros fichiers et points chauds
console-said-daily-summary = Les commits, sessions, tâches, coûts et erreurs du jour
console-said-dependency-check = Plages de versions ouvertes ou risquées
console-said-git-watchdog = Modifications restées non commitées
console-said-standup = Commits, fichiers non commités, erreurs et tickets ouverts
console-said-tech-news = Les nouveautés d’une liste de flux RSS et Atom
console-said-no-feeds = elle n’a aucun flux. Donnez-lui des adresses de flux RSS ou Atom, comme dans `palisade automation set { $name } feeds={ $feeds }`, ou pour tous les projets avec `feeds = [...]` sous [automations.{ $section }] dans config.toml
