console-said-saved = { $path } gespeichert.
console-said-next-start = Erledigt. Es gilt ab dem nächsten Start von Palisade.
console-said-next-session = Erledigt. Es gilt ab dem nächsten Start jeder Sitzung.
console-said-automation-off = { $name } ist in diesem Projekt aus.
console-said-automation-on =
    { $name } ist in diesem Projekt an ({ $work }).
    Dazu braucht es `palisade serve` oder einen Timer, der `palisade automation run` aufruft.
console-said-unsent = Die Runde endete, bevor dies gesendet wurde: { $text }
console-said-owner-only = nur der Eigentümer kann das tun

console-said-compact = Die Unterhaltung zusammenfassen, um im Kontextfenster Platz zu schaffen
console-said-init = Das Modell AGENTS.md entwerfen lassen
console-said-undo = Die Dateiänderungen der letzten Runde rückgängig machen
console-said-waiting = Die wartenden Änderungen durchsehen
console-said-analyze = Das Projekt oder einen Teil bewerten: Struktur, Brennpunkte, Risiken und erste Schritte.
console-said-comment = Doku-Kommentare ergänzen oder ausbessern, ohne Code zu ändern.
console-said-commit-message = Eine Commit-Nachricht für die Änderungen im Stil des Projekts schreiben.
console-said-diagram = Module, Klassen, Aufrufe, Endpunkte oder Datenmodelle in Mermaid, PlantUML oder ASCII zeichnen.
console-said-docs = Eine README oder API-, Architektur- oder Komponentendoku in Markdown oder HTML schreiben.
console-said-explain = Eine Datei, ein Symbol oder eine Funktion anhand des Codes erklären.
console-said-interview = Mich abfragen: immer schwerere Fragen zu diesem Code, eine nach der anderen.
console-said-new-skill = Einen Skill für dieses Projekt schreiben, nach einer Anfrage oder der gerade getanen Arbeit.
console-said-optimize = Code anhand von Messungen schneller oder schlanker machen.
console-said-pr-review = Einen Branch wie einen Pull Request durchsehen: Befunde, Risiko, Testlücken und ein Urteil.
console-said-refactor = Code umbauen, ohne sein Verhalten zu ändern.
console-said-review = Nicht committete Änderungen, einen Bereich oder Dateien durchsehen, mit Befunden je Zeile.
console-said-hint-wishes = WÜNSCHE
console-said-hint-undo = keep oder redo
console-said-hint-analyze = ORDNER oder ANLIEGEN
console-said-hint-comment = DATEIEN oder SYMBOLE
console-said-hint-diagram = THEMA und FORMAT
console-said-hint-explain = DATEI, SYMBOL oder FRAGE
console-said-hint-interview = THEMA
console-said-hint-new-skill = {"["}was er tun soll]
console-said-hint-optimize = ZIEL und LAST
console-said-hint-pr-review = BASIS oder BASIS...BRANCH
console-said-hint-refactor = GEGENSTAND und ZIEL
console-said-hint-review = BEREICH oder DATEIEN

console-said-cleanup = Alte Posteingangseinträge, beendete Aufgaben, abgelaufene Sitzungen und veraltete Caches entfernen
console-said-code-health = TODOs, große Dateien und Brennpunkte
console-said-daily-summary = Commits, Sitzungen, Aufgaben, Kosten und Fehler des Tages
console-said-dependency-check = Offene und riskante Versionsbereiche
console-said-git-watchdog = Änderungen, die nicht committet wurden
console-said-standup = Commits, nicht committete Dateien, Fehler und offene Tickets
console-said-tech-news = Neues aus einer Liste von RSS- und Atom-Feeds
console-said-no-feeds = Sie hat keine Feeds. Geben Sie Adressen von RSS- oder Atom-Feeds an, etwa mit `palisade automation set { $name } feeds={ $feeds }`, oder für alle Projekte als `feeds = [...]` unter [automations.{ $section }] in config.toml
