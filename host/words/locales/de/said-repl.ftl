### What the REPL's commands pass on from layers that word it in English. Each English message is a pattern.


## The guard

said-repl-guard-calls =
    { $count ->
        [one] die Runde hat ihr Limit von { $count } Werkzeugaufruf erreicht (--max-tool-calls)
       *[other] die Runde hat ihr Limit von { $count } Werkzeugaufrufen erreicht (--max-tool-calls)
    }
said-repl-guard-tool =
    { $count ->
        [one] die Runde hat ihr Limit von { $count } Aufruf von { $tool } erreicht (guard.tools)
       *[other] die Runde hat ihr Limit von { $count } Aufrufen von { $tool } erreicht (guard.tools)
    }
said-repl-guard-events =
    { $count ->
        [one] die Runde hat ihr Limit von { $count } Ereignis erreicht (guard.events)
       *[other] die Runde hat ihr Limit von { $count } Ereignissen erreicht (guard.events)
    }
said-repl-guard-time = die Runde hat ihr Limit von { $count } s ohne Rückfrage erreicht (guard.time_s)
said-repl-guard-stuck = die Runde scheint festzustecken: { $cause } kam { $count }-mal ohne Fortschritt (guard.repeats)
said-repl-guard-same-edit = dieselbe Änderung an { $path }
said-repl-guard-same-error = derselbe Fehler von { $word }
said-repl-guard-same-call = derselbe Aufruf von { $word }
said-repl-guard-unread-call = ein unlesbarer Aufruf
said-repl-guard-same-answer = eine Antwort, die nichts klärte,
said-repl-guard-say-go-on = { $cause }; schreiben Sie „weiter“, um fortzufahren
said-repl-guard-continue = { $cause }; --continue macht hier weiter

## What has happened to a file, and why its diff is not shown

said-repl-new-file = neue Datei
said-repl-new-folder = neuer Ordner
said-repl-new-link = neuer Link auf { $path }
said-repl-new-ref = neu, { $part }
said-repl-removed-ref = entfernt, stand { $part }
said-repl-ref-at = bei { $word }
said-repl-ref-on = auf { $word }
said-repl-file = Datei
said-repl-folder = Ordner
said-repl-link = Link auf { $path }
said-repl-removed = entfernt
said-repl-changed = geändert
said-repl-mode = Rechte von { $word } auf { $new }
said-repl-changed-mode = geändert, Rechte von { $word } auf { $new }
said-repl-large-or-special = zu groß oder keine reguläre Datei
said-repl-cannot-be-read = nicht lesbar
said-repl-secret = geheim

## A file's flaws, for the index too

said-repl-large = zu groß
said-repl-binary = binär
said-repl-generated = generiert
said-repl-minified = minifiziert
said-repl-syntax-errors = Syntaxfehler
said-repl-too-deep = zu tief verschachtelt
said-repl-too-slow = zu langsam einzulesen
said-repl-unreadable = unlesbar

## What undo leaves as it is

said-repl-why-ignored = ignoriert
said-repl-why-git = git-intern
said-repl-why-large = über undo.max_file_mb
said-repl-why-full = jenseits der Grenzen des Schnappschusses
said-repl-why-special = keine reguläre Datei
said-repl-left-moved = Verschoben und ohne Kopie ({ $cause }), bitte selbst zurückschieben: { $names }
said-repl-left-removed = Entfernt und ohne Kopie ({ $cause }), daher nicht zurückgesetzt: { $names }
said-repl-left-changed = Geändert und ohne Kopie ({ $cause }), daher nicht zurückgesetzt: { $names }
said-repl-left-new = Neu und ohne Kopie ({ $cause }), daher belassen: { $names }
said-repl-left-unread = Nicht lesbar ({ $cause }), daher unverändert: { $names }
said-repl-left-stash = Der Stash wird nie zurückgesetzt. So holen Sie den obersten Eintrag zurück: { $command }
said-repl-left-stash-grown = Der Stash wird nie zurückgesetzt; er hat einen Eintrag mehr: { $names }
said-repl-left-remote = Ein Push oder Fetch wird nicht rückgängig gemacht: { $names }
said-repl-left-no-commit = Nicht zurückgesetzt, da git den Commit nicht mehr hat: { $names }
said-repl-left-no-copy = Nicht zurückgesetzt, da die Kopie wegen undo.max_history_mb gelöscht wurde: { $names }
said-repl-left-protected = Nicht zurückgesetzt, da es außerhalb der Sandbox laufen könnte: { $names }
said-repl-left-kept = Im jetzigen Zustand behalten: { $names }
said-repl-left-occupied = Neu, aber belassen, da andere Dateien darin liegen: { $names }
said-repl-left-index = Der Index von git ist unberührt. Zeigt `git status` vorgemerkte Änderungen, entfernt `git reset -q` sie.
said-repl-left-just-changed = { $name } hat sich gerade geändert und bleibt daher, wie es ist.
said-repl-put-back = { $name } lässt sich nicht zurücksetzen: { $cause }.
said-repl-file-in-the-way = wo einer seiner Ordner war, liegt eine Datei oder ein Link
said-repl-folder-in-the-way = dort liegt ein Ordner mit anderen Dateien
said-repl-model-not-told = Das Modell jener Sitzung erfährt nichts davon; sagen Sie es dort in Ihrer nächsten Nachricht ({ $cause }).

## /rules

said-repl-rules-none = Bisher gibt es keine Regeln. /init entwirft AGENTS.md.
said-repl-rules-loaded =
    { $count ->
        [one] { $path } ist geladen: { $count } Byte
       *[other] { $path } ist geladen: { $count } Bytes
    }
said-repl-rules-named = { $path } wird dem Modell genannt, das die Datei bei Bedarf liest
said-repl-rules-same = { $word } gleicht { $other }
said-repl-rules-waits = { $path } wartet auf Arbeit an { $paths }
said-repl-rules-off = { $word } ist ausgeschaltet
said-repl-rules-empty = { $path } hat keinen eigenen Text
said-repl-rules-unused = { $word } wird nicht verwendet: { $cause }
said-repl-rules-cut = { $word } ist auf { $kept } von { $whole } Bytes gekürzt, um in die { $budget } für alle Regeln zu passen; { $cause }
said-repl-rules-total = Insgesamt { $used } von { $budget } Bytes. Die eines Unterordners kommen mit der ersten Arbeit dort.

## Sessions

said-repl-no-session = dieser Ordner hat keine Sitzung { $name }; `palisade session list` zeigt sie
said-repl-no-sessions = dieser Ordner hat keine Sitzung
said-repl-many-sessions = { $count } Sitzungen passen zu { $name }; geben Sie mehr von der ID an
said-repl-bad-name = ein Name ist eine Zeile mit bis zu { $count } Zeichen
said-repl-name-taken = { $word } heißt schon { $name }; wählen Sie einen anderen Namen
said-repl-session-open = { $word } ist in einem anderen Palisade geöffnet; schließen Sie das zuerst
said-repl-cannot-resume = { $name } lässt sich nicht fortsetzen: { $cause }
said-repl-cannot-write = { $path } lässt sich nicht schreiben: { $cause }
said-repl-name-in-use = die Datei gibt es schon; wählen Sie einen anderen Namen
said-repl-stays-with = Die Sitzung bleibt bei { $model }. --model oder /model wählt ein anderes.
said-repl-was-with = diese Sitzung lief mit { $model } ({ $cause }); für ein anderes Modell setzen Sie sie mit --model NAME fort
said-repl-no-provider = sein Anbieter ist nicht eingerichtet
said-repl-unreadable-session = { $path } enthält keine lesbare Sitzung, daher ist dies die vorige.

## Review, folders and pictures

said-repl-waits-elsewhere = In einer anderen Sitzung warten Änderungen auf Durchsicht: /resume { $id }, dann /review.
said-repl-waits-here = Frühere Änderungen warten auf Durchsicht: /review zeigt sie.
said-repl-waits-for-repl = Frühere Änderungen warten auf Durchsicht, und dafür braucht es die REPL.
said-repl-waits-still = Änderungen warten noch auf Durchsicht und sind nicht geschrieben: `palisade --resume { $id }`, dann /review.
said-repl-cannot-send = { $path } lässt sich nicht senden: { $cause }
said-repl-not-a-file = es ist keine Datei
said-repl-not-a-picture = es ist kein PNG, JPEG, GIF oder WebP
said-repl-picture-damaged = es ist beschädigt oder abgeschnitten
said-repl-picture-bytes = es hat { $size } Bytes, und das Limit ist { $limit }
said-repl-picture-pixels = es hat { $width } mal { $height } Pixel, und eine Seite darf { $limit } haben
said-repl-cannot-add-folder = der Ordner { $path } lässt sich nicht hinzufügen: { $cause }
said-repl-not-a-folder = es ist kein Ordner
said-repl-path-not-utf8 = sein Pfad ist kein UTF-8
said-repl-many-folders = eine Sitzung kann { $count } zusätzliche Ordner haben
said-repl-folder-within = die Sitzung hat ihn schon, in { $path }
said-repl-folder-around = er enthält { $path }, den die Sitzung hat; starten Sie Palisade stattdessen dort
said-repl-folder-runs = sein Inhalt würde später außerhalb der Sandbox laufen
said-repl-folder-lost = Die Sitzung geht ohne einen ihrer Ordner weiter: { $cause }
said-repl-folder-elsewhere = { $path } führt jetzt woandershin
said-repl-own-files = Dieser Ordner enthält Palisades eigene Dateien, etwa { $path }. Zu deren Schutz können Befehle in den Ordnern auf dem Weg dorthin, auch in diesem, keine Dateien anlegen oder entfernen. Starten Sie im Ordner eines Projekts, um das zu vermeiden.

## Messages, commands and the editor

said-repl-long-message = Eine Nachricht hat höchstens 1 MiB. Speichern Sie den Text in einer Datei und nennen Sie diese
said-repl-empty-range = { $mention } nennt keine Zeilen: Sie zählen ab 1, und die erste steht vor der letzten, wie in @{ $path }:10-40
said-repl-long-command = ein Befehl hat höchstens 16 KiB; schreiben Sie ihn in ein Skript
said-repl-no-editor = { $program } lässt sich nicht starten ({ $cause }); setzen Sie EDITOR
said-repl-editor-failed = { $word } endete mit Exit-Status { $count }
said-repl-os-missing = Datei oder Ordner nicht gefunden
said-repl-os-denied = keine Berechtigung
said-repl-os-exists = die Datei gibt es schon

## Roles, notes, tasks, pages and tickets

said-repl-role-left-out = Die Rolle in { $path } wird ausgelassen: { $cause }.
said-repl-role-name-taken = ihr Name ist vergeben; geben Sie ihr einen anderen
said-repl-role-no-description = sie braucht eine `description` im Kopfteil
said-repl-role-no-instructions = sie hat keine Anweisungen
said-repl-no-note = Es gibt keine Notiz namens { $name }. Eine Suche liefert die Namen.
said-repl-which-note = Geben Sie an, welche: { $one } oder { $other }.
said-repl-not-a-note = { $path } wird nicht als Notiz verwendet: { $cause }.
said-repl-no-shared-store = Es gibt keinen gemeinsamen Speicher. [memory.postgres] in Ihrer config.toml nennt einen.
said-repl-not-synced = Die gemeinsamen Notizen sind nicht abgeglichen: { $cause }.
said-repl-no-open-tasks = Es gibt keine offenen Aufgaben.
said-repl-finished-tasks = [{ $count } erledigt; `all` zeigt sie.]
said-repl-no-page = In diesem Projekt wurde keine Seite gelesen.
said-repl-pages-cleared = Verlauf und Cache sind leer.
said-repl-no-task = es gibt keine Aufgabe { $id }; `palisade task list` zeigt die vorhandenen
said-repl-many-tasks = { $count } Aufgaben beginnen mit { $id }; geben Sie mehr von der ID an
said-repl-no-tracker = kein Ticketsystem ist verbunden; `palisade connect jira`, gitlab, github oder linear verbindet eines
said-repl-no-ticket = Ihnen ist kein offenes Ticket zugewiesen. Sie können jedes mit seinem Schlüssel nennen.
said-repl-ticket-number = Geben Sie eine Nummer von 1 bis { $count } an, oder nichts zum Verlassen.
said-repl-two-tickets = sowohl { $other } als auch { $one } haben { $key }; nennen Sie eines, etwa { $example }
said-repl-said-no = Sie haben abgelehnt, daher hat sich nichts geändert
said-repl-nobody-to-ask = niemand kann gefragt werden, daher hat sich nichts geändert; --yes stimmt zu
said-repl-no-such-to-do = Es gibt keine Aufgabe #{ $id }. /tasks listet sie auf.
said-repl-no-repository = eine Aufgabe arbeitet in einem git-Worktree, und { $path } liegt in keinem Repository; führen Sie `git init` aus und committen Sie
said-repl-no-commit = eine Aufgabe beginnt bei einem Commit, und dieses Repository hat keinen; committen Sie zuerst
said-repl-shorten-or-window = kürzen Sie die Datei, oder verwenden Sie ein Modell mit größerem Fenster
said-repl-shorten-or-budget = kürzen Sie die Datei, oder erhöhen Sie `rules.budget_kib`
said-repl-cannot-read = { $path } lässt sich nicht lesen: { $cause }
