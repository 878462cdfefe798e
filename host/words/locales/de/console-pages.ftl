console-search = Suchen
console-sessions-search = Sitzungen durchsuchen
console-sessions-no-match = Keine Sitzung passt.
console-sessions-none = Es gibt noch keine Sitzung.
console-sessions-latest = Dies sind die letzten { $most }. Die übrigen finden Sie über die Suche.
console-turn-count =
    { $count ->
        [one] { $count } Runde
       *[other] { $count } Runden
    }

console-file-count =
    { $count ->
        [one] { $count } Datei
       *[other] { $count } Dateien
    }
console-task-new = Neue Aufgabe
console-task-add = Einreihen
console-task-prompt = Was zu tun ist
console-task-prompt-hint = Sie arbeitet auf dem letzten Commit, in einem eigenen Worktree.
console-priority = Priorität
console-priority-user = Zuerst
console-priority-scheduled = Mit geplanter Arbeit
console-priority-background = Im Hintergrund
console-tasks-failed = Die Warteschlange kann nicht gelesen werden
console-tasks-none = Es gibt noch keine Aufgabe
console-tasks-about = Eine Aufgabe arbeitet selbstständig, während Sie etwas anderes tun, und endet mit einem Diff zur Durchsicht.
console-tasks-latest = Dies sind die letzten { $most }.
console-task-cancel = Aufgabe abbrechen
console-task-continue = Fortsetzen
console-task-continue-title = Aufgabe fortsetzen
console-task-continue-prompt = Was als Nächstes zu tun ist
console-task-delete = Diese Aufgabe löschen?
console-task-delete-loss = Nicht übernommene Änderungen gehen mit ihr verloren.
console-task-apply = Übernehmen
console-task-applied = Die Änderungen sind im Arbeitsbereich.
console-task-activity = Aktivität
console-task-changes = Änderungen
console-task-open = Sie ist noch nicht beendet
console-task-open-about = Ihre Änderungen werden danach angezeigt.
console-task-unchanged = Sie hat nichts geändert
console-task-no-diff = Ihre Änderungen können nicht angezeigt werden
console-task-uncommitted = Sie sieht keine Änderungen, die beim Einreihen noch nicht committet waren.

console-open-task = Zugehörige Aufgabe öffnen
console-open-session = Zugehörige Sitzung öffnen
console-approvals-none = Nichts wartet auf Sie
console-approvals-about = Braucht eine Sitzung oder Aufgabe mehr, als ihre Sandbox erlaubt, fragt sie hier.

console-inbox-new = Neu
console-inbox-none = Der Posteingang ist leer
console-inbox-about = Automatisierungen legen hier ihre Ergebnisse ab.
console-inbox-switch-on = Eine einschalten
console-automations-none = Es gibt keine Automatisierung.
console-automations-title = Nach Zeitplan
console-automations-about = Jede ist aus, bis Sie sie einschalten, und berichtet an den Posteingang. palisade automation set ändert Zeitplan und Schwellenwerte.
console-automation-next = Nächster Lauf:
console-automation-last = Letzter Lauf:
console-automation-run = Jetzt ausführen

console-plugins-title = Installierte Plugins
console-plugins-about = Ein Plugin erhält nur, was hier eingeschaltet ist. Eine Änderung gilt für später begonnene Sitzungen.
console-plugins-none = Außer den mitgelieferten Werkzeugen ist keines installiert. Fügen Sie eines mit palisade plugin install hinzu.
console-plugin-grant = { $permission } gewähren
console-plugin-asks-nothing = Es verlangt keine Berechtigung.
console-tool-count =
    { $count ->
        [one] { $count } Werkzeug
       *[other] { $count } Werkzeuge
    }
console-skills = Skills
console-skills-about = Anleitungen, die das Modell bei Bedarf liest.
console-skills-none = Es gibt keinen Skill.
console-grants = Gemerkte Freigaben
console-grants-about = Was „Immer erlauben“ in diesem Projekt gewährt hat.
console-grants-none = Nichts wurde dauerhaft erlaubt.
console-grant-revoke = Widerrufen

console-costs-period = Zeitraum
console-costs-days = { $count } Tage
console-costs-measure = Einheit
console-costs-dollars = Dollar
console-costs-tokens = Token
console-costs-none = In diesem Zeitraum wurde nichts verbraucht
console-costs-total = Kosten
console-costs-no-price = Kein Preis
console-costs-in = Eingabe-Token
console-costs-cached = Aus dem Cache
console-costs-out = Ausgabe-Token
console-costs-by-day = Nach Tag
console-costs-by-day-title = Nach Tag (UTC)
console-costs-day = { $day }: { $amount }
console-costs-by-model = Nach Modell
console-costs-by-session = Nach Sitzung
console-costs-by-task = Nach Aufgabe
console-costs-tasks = Aufgaben zählen zu den Kosten und ihren Tagen. Token und Modelle stammen nur aus Sitzungen.

console-audit-search = Seite durchsuchen
console-audit-all = Alles
console-audit-refusals = Abweisungen
console-audit-records = Einträge
console-audit-time = Zeit
console-audit-user = Benutzer
console-audit-action = Aktion
console-audit-outcome = Ergebnis
console-audit-allowed = Erlaubt
console-audit-older = Ältere
console-audit-newer = Neuere
console-audit-count =
    { $count ->
        [one] { $found } von { $count } Eintrag auf Seite { $page }
       *[other] { $found } von { $count } Einträgen auf Seite { $page }
    }
console-audit-verify = Prüfen
console-audit-whole =
    { $count ->
        [one] Das Protokoll ist vollständig: Seine Kette ist lückenlos.
       *[other] Das Protokoll ist vollständig: Alle { $count } Ketten sind lückenlos.
    }
console-audit-broken = Das Protokoll ist nicht vollständig.

console-value = Wert
console-address = Adresse
console-providers = Anbieter
console-providers-about = Woher die Modelle kommen. Eine Änderung gilt für später begonnene Sitzungen.
console-providers-none = Es gibt keinen Anbieter.
console-provider-default = Standard
console-provider-has-key = Mit Schlüssel
console-provider-keyless = Braucht keinen Schlüssel
console-provider-replace-key = Schlüssel ersetzen
console-provider-set-key = Schlüssel setzen
console-provider-change = Ändern
console-provider-use = Verwenden
console-provider-use-title = { $name } als Standard verwenden
console-provider-model-hint = So, wie der Anbieter es nennt.
console-provider-address-hint = Leer lassen, um die des Anbieters zu verwenden.
console-secrets = Schlüssel
console-secrets-title = Schlüssel und Geheimnisse
console-secrets-about = Ein Wert wird auf dem Rechner des Servers gespeichert und nie wieder angezeigt.
console-secrets-none = Es ist kein Schlüssel gespeichert.
console-secret-add = Schlüssel hinzufügen
console-secret-title = Der Schlüssel für { $name }
console-secret-store = Speichern
console-secret-name-hint = Der Name eines Geheimnisses oder die Adresse eines Modellservers.
console-secret-replace = Ersetzen
console-secret-loss = Der Wert lässt sich nicht wiederherstellen.
console-config = Konfiguration
console-config-about = Änderungen landen in Ihrer config.toml. Die Administratorrichtlinie hat weiter Vorrang.
console-config-none = Nichts ist festgelegt.
console-config-set = Wert festlegen
console-config-name-hint = Etwa limits.tool_calls oder providers.NAME.base_url.
console-config-value-hint = Text oder TOML wie 5 oder ["a", "b"].
console-config-unused = Nicht verwendet
console-config-reset = Zurücksetzen
console-config-change = { $name } ändern

console-servers = MCP-Server
console-servers-about = Das Hinzufügen führt nichts aus.
console-servers-none = Es gibt keinen Server.
console-server-add-program = Programm hinzufügen
console-server-add-address = Adresse hinzufügen
console-server-name-hint = Seine Werkzeuge heißen dann mcp.NAME.WERKZEUG.
console-server-program = Programm
console-server-program-hint = Es läuft in der Sandbox, ohne Shell.
console-server-arguments = Argumente
console-server-arguments-hint = Eines pro Zeile.
console-server-files = Die Dateien des Projekts
console-server-files-read = Lesen
console-server-files-none = Kein Zugriff
console-server-files-write = Lesen und schreiben
console-server-hosts = Hosts, die es erreichen darf
console-server-hosts-hint = Durch Leerzeichen getrennt.
console-server-variables = Variablen
console-server-variables-hint = NAME=WERT in jeder Zeile.
console-server-secrets = Variablen mit gespeichertem Schlüssel
console-server-secrets-hint = NAME=SCHLÜSSEL in jeder Zeile.
console-server-address-hint = Etwa https://example.com/mcp.
console-server-headers = Header
console-server-headers-hint = NAME: WERT in jeder Zeile. Schreiben Sie ${"{"}VARIABLE{"}"} statt eines Geheimnisses.
console-server-bad-line = Jede Zeile braucht einen Namen, „{ $sign }“ und einen Wert.
console-server-loss = Seine Anmeldung wird mit entfernt.

console-source-user = Benutzer
console-source-project = Projekt
console-source-file = Datei
console-source-keychain = Schlüsselbund
console-source-unset = nicht gesetzt
