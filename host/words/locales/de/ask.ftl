### Questions: approvals and folder trust. The letters that answer them are the same in every language.

ask-yes-words = ja
ask-no-words = nein
ask-prompt = { $question }:
ask-allow = Erlauben: { $need }?
ask-allow-and-rerun = Erlauben: { $need }? Der Befehl läuft dann von vorn.
ask-allow-change = Diese Änderung an { $service } erlauben?
ask-once = einmal
ask-always = immer hier
ask-edit = bearbeiten
ask-reject = [Grund] nein
ask-no-answer = Das ist keine Antwort. Beginnen Sie mit einem der Buchstaben; Pfeil nach oben holt die Eingabe zurück.

## Folder trust

ask-folder-wants = Dieser Ordner verlangt mehr, als Ihre Konfiguration erlaubt:
ask-trust = Ihm vertrauen, bis er sich ändert?
ask-trusted = Diesem Ordner wird vertraut, bis sich seine Konfiguration ändert. Daher gilt jetzt:
ask-untrusted = Diesem Ordner wird nicht vertraut.
ask-nothing-to-trust = Nichts in diesem Ordner braucht Vertrauen.
