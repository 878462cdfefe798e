### What the REPL's commands list: sessions, roles, notes, the index, models, tasks and the inbox.

listing-deleted = Gelöscht: { $names }.
listing-and-more = { $names } und { $count } weitere
listing-roles-more = Eigene legen Sie als Markdown-Dateien in { $user } oder { $project } an.

## Sessions

listing-session-none = Dieser Ordner hat keine Sitzung.
listing-session-turns =
    { $count ->
        [one] Runde
       *[other] Runden
    }
listing-session-renamed = { $id } heißt jetzt { $name }.
listing-session-copied = Die Kopie ist { $id }. `palisade --resume { $id }` öffnet sie.
listing-session-ask-delete = { $names } endgültig löschen?
listing-session-ask-delete-waiting = { $names } endgültig löschen, samt den Änderungen, die auf Durchsicht warten?

## Notes

listing-notes-none = Es gibt keine Notizen. `memory add TEXT` speichert eine.
listing-notes-no-match = Keine Notiz passt.
listing-note-saved = Gespeichert: { $note }.
listing-note-updated = Geändert: { $note }.
listing-note-deleted = Gelöscht: { $note }.
listing-note-moved = { $old } wurde nach { $new } verschoben.
listing-note-known = Das steht schon in { $note }.

## The index

listing-index = Dateien: { $files }. Symbole: { $symbols }. Jetzt eingelesen: { $parsed }, in { $seconds } s.
listing-index-embedded = Eingebettet: { $done } von { $total } Dateien.
listing-index-progress = Indexierung im Hintergrund: { $done } von { $total } Dateien.
listing-index-busy = Indexierung im Hintergrund.

## Models: the table's six headings, and its cells

listing-model-name = MODELL
listing-model-use = EINSATZ
listing-model-window = FENSTER
listing-model-calls = AUFRUFE
listing-model-price = $/M EIN, AUS
listing-model-health = ZUSTAND
listing-model-prices = { $input } / { $output }
listing-model-free = kostenlos
listing-model-ready = bereit
listing-model-cooling = pausiert nach { $cause }, noch { $seconds } s
listing-model-probing = auf Probe nach { $cause }, noch { $seconds } s

## The queue's tasks. The first seven are a $state.

listing-task-queued = eingereiht
listing-task-running = läuft
listing-task-waiting = wartet
listing-task-done = fertig
listing-task-failed = fehlgeschlagen
listing-task-cancelled = abgebrochen
listing-task-applied = übernommen
listing-task-none = Es gibt keine Aufgabe. `palisade task add PROMPT` reiht eine ein.
listing-task-files =
    { $count ->
        [one] { $count } Datei +{ $added } -{ $removed }
       *[other] { $count } Dateien +{ $added } -{ $removed }
    }
listing-task-many-files = { $count } Dateien oder mehr
listing-task-summary = { $id }: { $state } ({ $facts })
listing-task-priority = Priorität { $priority }
listing-task-base = ab { $commit }
listing-task-profile = Profil { $profile }
listing-task-offline = offline
listing-task-round = Durchgang { $round }
listing-task-user = für { $user }
listing-task-worker = auf { $worker }
listing-task-cause = Ursache: { $cause }
listing-task-webhook = Ein Webhook ist fehlgeschlagen: { $cause }
listing-task-no-change = Sie hat keine Datei geändert.
listing-task-apply = { $files }. `palisade task apply { $id }` übernimmt das.
listing-task-show-apply = { $files }. `palisade task show { $id }` zeigt den Diff, und `palisade task apply { $id }` übernimmt ihn.
listing-task-question = { $what } erlauben?
listing-task-no-diff = (binär oder zu groß für einen Diff)
listing-task-how-to-answer = Antworten Sie mit `palisade task approve { $task }` oder `palisade task deny { $task }`.
listing-task-asks-nothing = die Aufgabe { $id } ({ $state }) fragt nichts
listing-task-allowed = Erlaubt: { $what }
listing-task-refused = Verweigert: { $what }
listing-task-added = Eingereiht. `palisade task follow { $id }` zeigt sie bei der Arbeit.
listing-task-uncommitted = Sie beginnt beim Commit { $commit }, ohne Ihre Änderungen seitdem.
listing-task-is-cancelled = { $id } ist abgebrochen.
listing-task-is-stopping = { $id } wird angehalten.
listing-task-continued = { $id } ist für Durchgang { $round } eingereiht.
listing-task-was-applied = { $id } wurde übernommen: { $paths }
listing-task-ask-delete = { $id } endgültig löschen, samt einem nicht übernommenen Diff?

## The inbox

listing-inbox-unread =
    { $count ->
        [one] Im Posteingang liegt { $count } ungelesenes Ergebnis. /inbox zeigt es.
       *[other] Im Posteingang liegen { $count } ungelesene Ergebnisse. /inbox listet sie auf.
    }
listing-inbox-failed = { $source } (fehlgeschlagen)
listing-inbox-unknown =
    { $count ->
        [one] der Posteingang hat { $count } Eintrag, und keiner ist { $wanted }; nennen Sie eine Nummer aus der Liste
       *[other] der Posteingang hat { $count } Einträge, und keiner ist { $wanted }; nennen Sie eine Nummer aus der Liste
    }
listing-inbox-empty = Der Posteingang ist leer. `palisade automation list` zeigt, was ihn füllen kann.
listing-inbox-all-read = Nichts ist ungelesen.
listing-inbox-all-read-hint = Nichts ist ungelesen. { $hint }
listing-inbox-cleared =
    { $count ->
        [one] { $count } Eintrag entfernt. Ungelesene bleiben.
       *[other] { $count } Einträge entfernt. Ungelesene bleiben.
    }
