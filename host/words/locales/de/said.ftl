### Notices and causes that lower layers word in English. Each English message is a pattern for one.

## Within approvals

said-loss-ignored = es entfernt ignorierte Dateien, von denen es keine Kopien gibt
said-loss-stash = es entfernt Arbeit aus dem Stash, den das Rückgängigmachen nie ändert
said-loss-commits = es entfernt Commits ohne Branch, die zum Rückgängigmachen nötig wären
said-loss-files = von { $paths } gibt es keine Kopie
said-forced = erzwungen: überschreibt { $commit }
said-protected = { $word } ist geschützt
said-adds-secret = fügt die geheime Datei { $path } hinzu
said-note-deleting = { $part } löschen
said-note-saving = { $part } speichern, mit dem Text „{ $text }“
said-note-changing = { $part } ändern, auf den Text „{ $text }“
said-note = die Notiz { $word }
said-rule = die Regel { $word }
said-note-everywhere = { $part } (für alle Ihre Projekte)
said-note-shared = { $part } (für Ihr Team)
said-note-credential = { $part }, und enthält anscheinend Zugangsdaten
said-note-marked = { $part }, nach dem Lesen von nicht vertrauenswürdigem Text

## Folder trust, and keys

said-mcp-server = der MCP-Server { $word }
said-skill = der Skill { $word }
said-untrusted-folder = Diesem Ordner wird nicht vertraut, daher gilt nicht: { $list }. `palisade trust` ändert das.
said-users-key = { $file } kann { $key } nicht setzen; tragen Sie es in Ihre eigene config.toml ein.
said-in-keychain = Er liegt im Schlüsselbund.
said-in-file = Er liegt in { $path }, nur für Sie lesbar; Grund: { $cause }.

## Why a turn has ended

said-spent = die Sitzung hat { $spent } $ gekostet, ihr Limit ist { $limit } $; fahren Sie mit einem kostenlosen Modell fort, oder mit --continue und höherem --spending-limit
said-cut-off = die Antwort brach am Ausgabelimit des Modells oder am Ende seines Kontexts ab; bitten Sie es, fortzufahren
said-withheld = der Anbieter hat sich geweigert, die Antwort fortzusetzen
said-empty = das Modell hat eine leere Antwort gegeben
said-garbled = das Modell schreibt weiter unlesbare Aufrufe; versuchen Sie ein anderes oder seine nativen Aufrufe
said-needs-approval = { $part } braucht eine Freigabe; { $cause }
said-key-grants = `{ $key }` in config.toml gewährt sie
said-repl-asks = die REPL kann danach fragen
said-repl-asks-or-flag = die REPL kann danach fragen, und `{ $flag }` führt es ungefragt aus
said-denied-tools = { $tools } wurde verweigert oder blockiert und gelang auch danach nicht
said-check-still-fails = die Prüfung `{ $command }` schlägt weiter fehl. Versucht wurde:{ $tried }
said-hook-still-fails = der Hook { $name } schlägt nach { $count } weiteren Versuchen noch fehl

## Notices

said-secret-left-out = Der Wert eines Geheimnisses wird aus der Nachricht weggelassen.
said-unreadable-call = Das war kein lesbarer Aufruf; das Modell erfährt es.
said-near-limit = Diese Sitzung hat { $spent } $ von ihrem Limit von { $limit } $ gekostet.
said-near-limit-cheaper = Diese Sitzung hat { $spent } $ von ihrem Limit von { $limit } $ gekostet. `/model { $name }` kostet weniger.
said-filling = Die Sitzung füllt { $share } % der { $window } Token des Modells. Bei { $most } % wird sie verdichtet.
said-summarising = Das bisherige Gespräch wird zusammengefasst.
said-summarising-part = { $part } Es ist zu lang, um ganz gelesen zu werden; ein Teil vom Anfang entfällt.
said-not-summarised = Es wird nichts zusammengefasst: { $cause }.
said-no-summary = Das Modell hat keine Zusammenfassung geschrieben, daher wird das bisherige Gespräch gekürzt. Das Protokoll behält es.
said-long-results = Die letzten Ergebnisse sind zu lang für das Modell; nur der Anfang bleibt.
said-long-message = Die Nachricht ist zu lang für das Modell; nur der Anfang bleibt.
said-without-images = Die Sitzung läuft ohne ihre Bilder weiter; Grund: { $cause }
said-marked = Diese Sitzung hat Text von { $source } gelesen. Neue Hosts und Änderungen durch Plugins oder mit Geheimnissen brauchen daher jetzt eine Freigabe.
said-marked-screen = Diese Sitzung hat Text vom Bildschirm gelesen. Neue Hosts und Änderungen durch Plugins oder mit Geheimnissen brauchen daher jetzt eine Freigabe.
said-irreversible = Dieser Befehl lässt sich nicht rückgängig machen ({ $cause }).
said-changing-service = { $service } wird geändert: { $change }
said-rules = Regeln: { $list }
said-rules-changed = { $name } (geändert)
said-rules-gone = { $name } (entfallen)
said-context = Kontext: { $paths }
said-context-and-more = Kontext: { $paths } und { $count } weitere
said-recalled = Erinnert: { $names }
said-remembered-fix = Lösung gemerkt: { $names }
said-formatted = Der Formatierer { $formatter } hat { $path } geändert.
said-hook-skipped = Der Hook { $name } läuft nicht; Grund: { $cause }.
said-hook-failed = Der Hook { $name } ist mit Exit-Status { $code } fehlgeschlagen; das Modell erfährt es.
said-verify-hint = Um Änderungen zu prüfen und Fehler beheben zu lassen: /verify { $command }
said-no-such-mention = Keine solche Datei, daher wird für { $mentions } nichts angehängt.
said-partly-attached = { $mention } ist bis Zeile { $line } angehängt. Das Modell kann weiterlesen.
said-tried-again = { $model } wird erneut versucht.
said-plan-waits = Das ist ein Plan, und nichts wurde geändert. Zum Ausführen: { $command }
said-goal-waits = Das Ziel ist nicht erreicht. Zum Fortfahren: { $command }

## Rules files

said-rules-unused = Die Regeldatei { $path } wird nicht verwendet: { $cause }.
said-rules-cut = Die Regeldatei { $path } wird auf { $kept } ihrer { $whole } Bytes gekürzt, damit alle Regeln ins Budget von { $budget } passen; { $cause }.
said-too-large = sie ist größer als 1 MiB
said-not-plain = sie ist keine gewöhnliche Datei
said-not-text = sie ist kein Text oder UTF-16 ohne BOM; speichern Sie sie als UTF-8
said-leads-out = sie führt aus dem Projekt hinaus
said-leads-to-secret = sie führt zu einer geheimen Datei
