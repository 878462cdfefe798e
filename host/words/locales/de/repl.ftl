### The REPL: its greeting, its prompt, and what its commands answer.

repl-needs-terminal = die REPL braucht ein Terminal; verwenden Sie in Skripten und Pipes `palisade run`
repl-greeting = Palisade { $version } in { $folder }
repl-greeting-model = { $model }, Profil { $profile }. /help listet die Befehle auf.
repl-continuing = Weiter nach:
repl-takes-nothing = { $command } nimmt keine Argumente.
repl-no-command = { $word } ist kein Befehl. /help listet sie auf, und \{ $word } beginnt eine Nachricht.
repl-did-you-mean = Ist { $command } gemeint?
repl-name-file = Nennen Sie eine Datei, etwa: { $example }
repl-image-attached = { $name } wird mit Ihrer nächsten Nachricht gesendet.
repl-image-limit = Eine Nachricht kann { $count } Bilder haben. Senden Sie sie, und fügen Sie die übrigen der nächsten hinzu.
repl-build-stays = Der frühere Build bleibt: { $cause }
repl-interrupted = Unterbrochen.

## Typing

repl-not-utf8 = Diese Eingabe war kein UTF-8. Stellen Sie das Terminal auf UTF-8 und tippen Sie sie erneut.
repl-how-to-leave = Ctrl-D oder /exit beendet.
repl-given-back = { $cause }.
repl-not-run = Nicht ausgeführt, aber im Verlauf: { $line }
repl-not-sent = Nicht gesendet: { $text }
repl-not-sent-yet = Noch nicht gesendet: { $text }
repl-menu-more = Tab blättert durch den Rest
repl-keys-take-back = ↑ holt es zurück · Esc hält an
repl-keys-complete = Tab vervollständigt
repl-keys-steer = Enter lenkt · Tab reiht ein · Esc hält an
repl-keys-queue = Enter reiht ein · Esc hält an
repl-waiting-step = Nächster Schritt: { $text }
repl-waiting-queued = Eingereiht: { $text }
repl-waiting-more = { $count } weitere warten
repl-paste-name = Text { $number }
repl-paste-characters = { $count } Zeichen
repl-paste-lines = { $count } Zeilen
repl-paste-broken = Ein Platzhalter wurde verändert. Entfernen Sie ihn, oder schreiben Sie wieder { $label }
repl-edit-failed = Die Nachricht bleibt, wie sie war: { $cause }
repl-edit-not-utf8 = es ist kein UTF-8
repl-edit-kept = Was Sie gespeichert haben, bleibt in { $path }: { $cause }.
repl-keymap = Die Tastenbelegung ist { $name }.
repl-keymap-unknown = Diese Tastenbelegung gibt es nicht: Verwenden Sie emacs oder vi
repl-keymap-now = Die Tastenbelegung ist jetzt { $name }. Dauerhaft: palisade config set keymap { $name }
repl-language-hint = /language CODE wechselt sie, auch für die Antworten des Modells. /language auto folgt dem Gebietsschema.
repl-language-unknown = Diese Sprache gibt es nicht. Verwenden Sie eine von { $codes }, oder auto für das Gebietsschema.
repl-language-now = Die Sprache ist jetzt { $name }. Dauerhaft: palisade config set language { $code }

## The user's own commands

repl-bang-note = Läuft ohne Sandbox. Mit !! erhält das Modell die Ausgabe.
repl-bang-note-shared = Läuft ohne Sandbox. Das Modell erhält die Ausgabe.
repl-bang-name = Nennen Sie einen Befehl, etwa: !git status. Mit !! erhält das Modell die Ausgabe.
repl-bang-ask = Diese { $count } Zeilen in Ihrer Shell ausführen, ohne Sandbox?
repl-bang-no-shell = Ihre Shell { $shell } lässt sich nicht starten
repl-bang-status = Er endete mit Exit-Status { $code }.
repl-bang-signal = Er endete durch Signal { $signal }.
repl-bang-cd = Jeder Befehl beginnt im Arbeitsbereich. /folder fügt ihm einen weiteren Ordner hinzu.
repl-bang-shared = Die Ausgabe wird mit Ihrer nächsten Nachricht gesendet.

## Sessions, profiles and folders

repl-session-new = Dies ist eine neue Sitzung.
repl-session-same = Das ist diese Sitzung.
repl-session-resumed = Dies ist die Sitzung { $session }, mit dem Profil { $profile }.
repl-session-empty = Diese Sitzung hat noch keine Nachricht.
repl-session-copy = Dies ist eine Kopie. `/resume { $id }` führt zurück.
repl-session-renamed = Diese Sitzung heißt jetzt { $name }.
repl-wrote = { $file } wurde geschrieben.
repl-profile = Das Profil ist { $profile }.
repl-profile-unknown = Dieses Profil gibt es nicht: Die Profile sind restricted, standard und trusted.
repl-folder-name = Nennen Sie einen Ordner, etwa: /folder { $verb } ../library
repl-folder-unknown = { $folder } ist kein zusätzlicher Ordner dieser Sitzung.
repl-folder-list = Diese Sitzung arbeitet in:
repl-init-exists = { $name } gibt es schon, und /init lässt die Datei in Ruhe. Bitten Sie in einer Nachricht um Änderungen.

## Modes, goals, checks, plans and the guard

repl-mode = Der Modus ist { $mode }: { $meaning }.
repl-mode-now = Der Modus ist jetzt { $mode }: { $meaning }.
repl-mode-agent = Er erledigt die Arbeit
repl-mode-ask = Er antwortet und kann nichts ändern
repl-mode-plan = Er schlägt vor und kann bis zu Ihrer Freigabe nichts ändern
repl-mode-unknown = Diesen Modus gibt es nicht: Die Modi sind agent, ask und plan.
repl-goal-none = Es gibt kein Ziel. Mit `/goal cargo test` geht die Arbeit weiter, bis das gelingt.
repl-goal = Das Ziel ist, dass `{ $goal }` gelingt. /goal off verwirft es.
repl-goal-dropped = Das Ziel ist verworfen.
repl-goal-refused = Das ist kein Ziel: { $cause }.
repl-goal-first = Ein Ziel muss Dateien ändern: zuerst { $command }.
repl-verify-refused = Das ist keine Prüfung: { $cause }.
repl-verify = `{ $command }` läuft nach Änderungen. /verify off beendet das.
repl-verify-now = `{ $command }` läuft nach Änderungen, bis Sie beenden. verify.command in .palisade/config.toml macht es dauerhaft.
repl-verify-none = Nach Änderungen läuft nichts. `/verify { $command }` ändert das.
repl-plan-ask = Diesen Plan ausführen?
repl-plan-yes = ja
repl-plan-revise = TEXT überarbeiten
repl-plan-no = nein
repl-plan-say-what = Sagen Sie, was sich ändern soll, etwa: r die alte API behalten
repl-plan-rejected = Nichts wurde geändert. Der Modus ist weiter plan; /mode agent verlässt ihn.
repl-guard-paused = Angehalten: { $cause }.
repl-guard-go-on = weiter
repl-guard-stop = anhalten
repl-guard-instead = TEXT stattdessen das tun

## Models

repl-model-spent = Diese Sitzung: { $spending }.
repl-model-spent-of = Diese Sitzung: { $spending }. Ihr Limit ist ${ $limit }.
repl-model-cheaper = `/model { $name }` kostet weniger.
repl-model-hint = /model NUMBER oder NAME wechselt. /model failover weicht auf andere aus, wenn eines ausfällt.
repl-model-no-number = Diese Nummer steht nicht in der Liste.
repl-model-unknown = { $provider } hat kein Chat-Modell namens { $name }. /model listet sie auf.
repl-model-now-free = Das Modell ist jetzt { $name }, unter { $address }. Es ist kostenlos.
repl-model-now-priced = Das Modell ist jetzt { $name }, unter { $address }. Eine Million Token kostet ${ $input } als Eingabe und ${ $output } als Ausgabe.
repl-model-now-unpriced = Das Modell ist jetzt { $name }, unter { $address }. In der Tabelle steht kein Preis dafür.
repl-failover-none = Kein anderer Anbieter ist verfügbar. Nennen Sie Modelle: /model failover NAME NAME
repl-failover-then = { $first }, dann { $next }
repl-failover-ask = Diese Sitzung bei Ausfall eines Modells an { $models } senden?
repl-failover-now = Die Ausweichliste ist jetzt { $list }. Dauerhaft: palisade config set failover '{ $list }'

## Jobs, tasks, notes, pages, tickets and skills

repl-job-name = Nennen Sie einen Job, etwa `/jobs stop web`, oder verwenden Sie `/jobs stop all`.
repl-job-unknown = Es gibt keinen Job namens { $name }. /jobs listet sie auf.
repl-job-none = Im Hintergrund läuft nichts.
repl-job-stopped = { $name } wurde beendet.
repl-job-exited = beendet mit Status { $code }
repl-job-killed = beendet durch Signal { $signal }
repl-job-seconds = läuft seit { $seconds } s
repl-job-minutes = läuft seit { $minutes } min
repl-job-shell = eine Shell
repl-job-silent = Er hat nichts ausgegeben.
repl-tasks-number = Nennen Sie die Nummer einer Aufgabe, etwa: /tasks { $verb } 3
repl-tasks-usage = Verwenden Sie /tasks, /tasks all, /tasks add TITLE, /tasks done ID oder /tasks remove ID.
repl-tasks-added = Hinzugefügt: { $task }
repl-tasks-updated = Geändert: { $task }
repl-tasks-removed = Entfernt: { $task }
repl-queue-usage = Verwenden Sie /queue, /queue add PROMPT, /queue show|cancel|apply|approve|delete ID, /queue continue ID PROMPT oder /queue deny ID REASON.
repl-queue-priorities = Die Prioritäten sind user, scheduled und background.
repl-inbox-hint = /inbox NUMBER zeigt einen Eintrag, und /inbox all listet alle auf.
repl-memory-usage = Verwenden Sie /memory, /memory search WORDS, /memory show|remove NAME, /memory add TEXT, /memory update NAME TEXT oder /memory sync. Vor dem Text können --kind knowledge|rule|decision|experience, --scope project|user|local|shared und --tags A,B stehen.
repl-read-name = Nennen Sie eine Seite, etwa: /read fresh example.com/docs
repl-read-unknown = Im Verlauf gibt es keine Seite { $number }. /read listet ihn auf.
repl-ticket-ask = Welches beginnen?
repl-ticket-started = Sie sind auf dem Branch { $branch }. Das Ticket wird mit Ihrer nächsten Nachricht gesendet.
repl-skill-lacks = { $skill } braucht { $programs }, was auf diesem Rechner fehlt.
repl-skill-lacks-install = { $skill } braucht { $programs }, was auf diesem Rechner fehlt. So wird es installiert:
repl-skill-run-install = Das hier ausführen, außerhalb der Sandbox?

## Reviewing changes

repl-review-unknown = Diesen Modus gibt es nicht: Die Durchsicht ist off, each oder set.
repl-review-off = Die Durchsicht ist aus. `/review each` fragt bei jeder Änderung, `/review set` bei mehreren zusammen.
repl-review-each = Die Durchsicht ist an: Jede Dateiänderung wartet auf Sie, ebenso jeder Befehl.
repl-review-set = Die Durchsicht ist an: Dateiänderungen warten gesammelt auf Sie, und bei jedem Befehl wird gefragt.
repl-review-ask-all = Die Änderungen an diesen { $count } Dateien annehmen?
repl-review-ask-file = Die Änderung an { $name } annehmen?
repl-review-ask-hunk = Abschnitt { $number } von { $total } in { $name } annehmen?
repl-review-accept-all = alle annehmen
repl-review-by-file = Datei für Datei
repl-review-reject-all = [Grund] alle ablehnen
repl-review-accept = annehmen
repl-review-by-hunk = abschnittsweise
repl-review-edit = bearbeiten
repl-review-reject = [Grund] ablehnen
repl-review-binary = binär oder anders kodiert, von { $before } auf { $after } Bytes
repl-review-new-file = { $name } (neu, { $size })
repl-review-removed-file = { $name } (entfernt, { $size })
repl-review-line = Zeile { $number }
repl-review-more-lines =
    { $count ->
        [one] { $count } weitere Zeile wird nicht gezeigt. `e` öffnet den neuen Text.
       *[other] { $count } weitere Zeilen werden nicht gezeigt. `e` öffnet den neuen Text.
    }
repl-review-more-bytes =
    { $count ->
        [one] { $count } weiteres Byte
       *[other] { $count } weitere Bytes
    }
repl-review-no-newline = kein Zeilenumbruch am Ende
repl-review-edit-unchanged = Keine Bearbeitung: Der Text wurde unverändert gespeichert.
repl-review-edit-failed = Keine Bearbeitung: { $cause }.
