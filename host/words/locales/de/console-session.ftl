console-welcome = Woran arbeiten wir?
console-welcome-about = Werkzeuge laufen in einer Sandbox, und alles darüber hinaus wartet auf Ihre Freigabe.
console-rename = Umbenennen
console-rename-title = Sitzung umbenennen
console-delete-session = Diese Sitzung löschen?
console-delete-session-loss = Ihre Unterhaltung geht verloren. Die geänderten Dateien bleiben, wie sie sind.

console-message = Nachricht
console-message-hint = Fragen Sie etwas, oder tippen Sie / für Befehle
console-message-hint-busy = Runde lenken oder mit Esc stoppen
console-commands = Befehle
console-send = Senden
console-steer = Lenken
console-stop = Stoppen
console-attach = Dateien anhängen
console-attachments = Anhänge
console-attach-large-image = { $name } wurde nicht angehängt: Ein Bild darf höchstens { $size } MiB groß sein.
console-attach-large-text = { $name } wurde nicht angehängt: Ein Text darf höchstens { $size } MiB groß sein. Nennen Sie die Datei mit @, wenn sie im Arbeitsbereich liegt.
console-attach-unknown = { $name } wurde nicht angehängt: Die Datei ist weder Text in UTF-8 oder UTF-16 noch ein PNG-, JPEG-, GIF- oder WebP-Bild.
console-attach-too-many = { $name } wurde nicht angehängt: Eine Nachricht hat höchstens { $most } Anhänge, davon { $images } Bilder.

console-mode = Modus
console-mode-default = Standardmodus
console-mode-agent = Agent
console-mode-plan = Planen
console-mode-ask = Fragen
console-model-default = Standardmodell
console-effort = Aufwand
console-effort-default = Standardaufwand
console-effort-none = Ohne Überlegung
console-effort-minimal = Minimaler Aufwand
console-effort-low = Geringer Aufwand
console-effort-medium = Mittlerer Aufwand
console-effort-high = Hoher Aufwand
console-effort-very-high = Sehr hoher Aufwand
console-effort-most = Höchster Aufwand
console-review = Durchsicht
console-review-default = Standarddurchsicht
console-review-off = Keine Durchsicht
console-review-each = Jede Änderung durchsehen
console-review-set = Am Ende durchsehen

console-working = Arbeitet…
console-silent = Das Modell schweigt seit { $seconds } s…
console-calling = Schreibt einen Aufruf…
console-summarising = Fasst den Verlauf zusammen…
console-queued = Danach
console-steering = Lenkung

console-conversation = Unterhaltung
console-to-end = Zum Ende
console-turn-ended = Die Runde ist beendet: { $outcome }
console-steered = Während der Runde gesendet
console-whole-message = Die ganze Nachricht
console-copy-reply = Antwort kopieren
console-thinking = Überlegt…
console-reasoning = Überlegung
console-call-arguments = Argumente
console-call-output = Ausgabe
console-note-retry = Die Anfrage ist fehlgeschlagen und wird erneut gesendet: { $cause }
console-note-failover = { $from } ist ausgefallen, daher wird { $to } gefragt: { $cause }
console-note-changed = { $path } geändert
console-note-removed = { $path } entfernt
console-note-asked = Angefragt: { $what }
console-note-not-compacted = Der Verlauf bleibt bei etwa { $amount } Token
console-note-compacted = Der Verlauf wurde von etwa { $before } auf { $after } Token verdichtet
console-note-mode = Der Modus ist jetzt { $mode }
console-note-profile = Das Profil ist jetzt { $profile }
console-note-rewound = Auf Runde { $turn } zurückgesetzt
console-note-check-failed = Prüfung fehlgeschlagen: { $command } ({ $failure })
console-note-check-doubtful = Prüfung bestanden, aber erst nach Ändern oder Entfernen ihrer Tests: { $command }
console-note-check-passed = Prüfung bestanden: { $command }
console-note-changes-wait =
    { $count ->
        [one] { $count } Änderung wartet: /waiting zeigt sie zur Durchsicht
       *[other] { $count } Änderungen warten: /waiting zeigt sie zur Durchsicht
    }
console-note-written = Geschrieben: { $paths }
console-note-nothing-written = Es wurde nichts geschrieben
console-note-unsent = Gestoppt, bevor dies an der Reihe war: { $text }
console-note-unsent-long = Gestoppt, bevor eine Nachricht an der Reihe war

console-plain-text = Text
console-image = Bild:
console-diagram = Diagramm
console-diagram-source = Quelltext
console-diagram-enlarge = Vergrößern
console-diagram-failed = Dieses Diagramm wird nicht gezeichnet: { $cause }
console-diagram-too-long = Es hat mehr als { $most } Zeichen
console-diagram-too-slow = Es hat länger als { $seconds } Sekunden gedauert
console-diagram-no-renderer = Der Renderer ist nicht gestartet
console-diagram-unshown = Der Browser kann es nicht anzeigen
console-diff-more =
    { $count ->
        [one] Mehr anzeigen (noch { $count } Zeile)
       *[other] Mehr anzeigen (noch { $count } Zeilen)
    }
console-diff-none = Es gibt keine Zeilen zu zeigen: Die Datei ist binär, leer oder sehr groß.

console-approval-title = Dies erlauben?
console-approval-review = Diese Änderungen durchsehen
console-approval-waits = Eine Freigabe wartet: { $what }
console-approval-long = Der Text ist lang (Zeilen: { $lines }, Zeichen: { $characters }). Lesen Sie ihn bis zum Ende.
console-approval-owner-only = Nur der Eigentümer kann dies erlauben.
console-approval-settled = Diese Frage war bereits erledigt.
console-approval-change = diese Änderung an { $service }:
console-approval-answer = Antwort
console-approval-reason = Grund
console-approval-reason-hint = Grund der Ablehnung, für das Modell
console-allow-once = Einmal erlauben
console-allow-always = Immer erlauben
console-reject = Ablehnen
console-reject-all = Alle ablehnen
console-accept = Annehmen
console-accept-some = { $count } von { $all } annehmen
console-accept-file = { $path } annehmen
console-edit = Bearbeiten
console-edit-command = Befehl bearbeiten
console-command = Befehl
console-run = Ausführen
console-answered-once = Einmal erlaubt
console-answered-always = Ab jetzt erlaubt
console-answered-reject = Abgelehnt
console-answered-edit = Bearbeitet und erlaubt
console-answered-files = Durchgesehen
console-answered-lapsed = Nicht beantwortet

console-timeline = Zeitleiste
console-timeline-show = Zeitleiste dieser Runde anzeigen
console-timeline-turn = Runde { $turn }
console-timeline-steps = Schritte
console-timeline-summary = Zusammenfassung
console-timeline-check = Prüfung
console-timeline-approval = Freigabe
console-timeline-waiting = Warten auf Antwort
console-timeline-open = läuft noch
console-timeline-none = Noch keine Runde
console-timeline-earlier = Vorige Runde
console-timeline-later = Nächste Runde
