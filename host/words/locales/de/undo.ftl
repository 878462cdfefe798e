### /diff, /undo, /rewind and `palisade undo`.

undo-turn = Runde { $number } der Sitzung { $session }
undo-turns = Runde { $first } bis { $last } der Sitzung { $session }
undo-more = und { $count } weitere
undo-note-more = { $note } und { $count } weitere
undo-nothing-changed = Nichts wurde geändert.

## Nothing to do

undo-usage = /undo macht die Änderungen der letzten Runde rückgängig, `/undo redo` stellt sie wieder her. /rewind geht weiter zurück.
undo-diff-usage = /diff zeigt die Änderungen der letzten Runde, `/diff session` alle und `/diff 3` die ab Runde 3.
undo-no-redo = In dieser Sitzung gibt es nichts wiederherzustellen.
undo-unchanged-since = Seit dieser Runde hat sich keine Datei geändert.
undo-no-changes = Diese Sitzung hat keine Dateien geändert.
undo-no-changes-uncovered = Diese Sitzung hat keine Dateien geändert; Befehle sind nicht erfasst, da undo.commands aus ist.
undo-try-another = { $sentence } `palisade undo` macht die Änderungen einer anderen rückgängig.
undo-folder-no-redo = in diesem Ordner gibt es nichts wiederherzustellen
undo-folder-nothing = in diesem Ordner gibt es nichts rückgängig zu machen
undo-folder-nothing-uncovered = in diesem Ordner gibt es nichts rückgängig zu machen; Befehle sind nicht erfasst, da undo.commands aus ist

## The diff

undo-diff-heading = Geändert in { $turns }.
undo-diff-same = Nichts, was sich rückgängig machen ließe, ist anders als vor { $turns }.
undo-not-shown = Nicht gezeigt: { $cause }
undo-was-now = vorher { $old }, jetzt { $new }

## Doubts

undo-it = dies
undo-doubt-changed = { $name } wurde seitdem geändert
undo-doubt-shared = { $name } wurde vielleicht von einer anderen Sitzung geändert
undo-doubt-interrupted = { $name } wurde von einem abgebrochenen Befehl geändert, oder danach von Ihnen
undo-doubt-background = { $name } wurde von einem Hintergrundprozess geändert, oder währenddessen von Ihnen
undo-doubt-large = { $name } ist zu groß für eine Kopie
undo-doubt-last = { $name } ist vielleicht der einzige Rest einer Datei, von der es keine Kopie gibt
undo-busy = Die Sitzung führt gerade einen Befehl aus
undo-overlap = Die Sitzung { $session } arbeitete zur selben Zeit hier
undo-risks = Wird { $turns } rückgängig gemacht, kann andere Arbeit verloren gehen:
undo-ask-go-on = Fortfahren? y/N:
undo-ask-doubts = a alles zurücksetzen, k diese behalten und den Rest zurücksetzen, e einzeln wählen, N abbrechen:
undo-ask-restore = y zurücksetzen, k behalten, N abbrechen:
undo-ask-remove = y entfernen, k behalten, N abbrechen:
undo-nobody-to-ask = Nichts wurde geändert. --keep lässt Zweifelhaftes stehen und setzt den Rest zurück; --force setzt alles zurück.

## What came of it

undo-undid = { $turns } wurde rückgängig gemacht
undo-partly-undid = { $turns } wurde teilweise rückgängig gemacht
undo-redid = { $turns } wurde wiederhergestellt
undo-partly-redid = { $turns } wurde teilweise wiederhergestellt
undo-deed-list = { $deed }:
undo-deed-empty = { $deed }; zurückzusetzen gab es nichts.
undo-restored = zurückgesetzt: { $name }
undo-removed = entfernt: { $name }
undo-ref = { $name } (stand { $value })
undo-try-again = Beheben Sie das und versuchen Sie es erneut, oder übergehen Sie es mit `palisade undo --keep`.
undo-not-covered = Was Befehle an ignorierten Dateien oder außerhalb des Arbeitsbereichs taten, ist nicht erfasst. `{ $command }` holt diese Dateien zurück.

## Rewinding

undo-no-turn = Diese Sitzung hat keine Runde, zu der man zurückgehen kann.
undo-unknown-turn = Es gibt keine Runde { $number }. /rewind listet sie auf
undo-earlier-turns =
    { $count ->
        [one] { $count } frühere Runde ist ebenfalls wählbar.
       *[other] { $count } frühere Runden sind ebenfalls wählbar.
    }
undo-turn-gone = (nicht mehr im Gespräch)
undo-turn-changes =
    { $count ->
        [one] { $count } Änderung
       *[other] { $count } Änderungen
    }
undo-ask-turn = Vor welche Runde zurückgehen?
undo-ask-what = Was zurücknehmen: f die Dateien, c das Gespräch oder b beides?
undo-say-what = Geben Sie files, conversation oder both an, etwa: /rewind { $number } both
undo-redo-files-alone = Das Wiederherstellen holt nur die Dateien zurück, nicht das Gespräch.
undo-fork = Diese Sitzung ist eine Kopie, und was vor dem Kopieren geändert wurde, bleibt. Gehen Sie dafür im Original zurück.
