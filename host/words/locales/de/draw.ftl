### What a turn shows.

## Calls

draw-no-name = (ohne Namen)
draw-and-more = und { $count } weitere
draw-left-out = … { $count } weitere
draw-lines = { $count ->
    [one] { $count } Zeile
   *[other] { $count } Zeilen
    }
draw-lines-so-far = … bisher { $count } Zeilen
draw-no-diff = { $path } ist binär oder zu groß für einen Diff
draw-rejected = Abgelehnt: { $text }
draw-failed = Fehlgeschlagen: { $text }
draw-denied = Durch die Richtlinie verweigert: { $text }
draw-blocked = Von der Sandbox blockiert: { $text }
draw-timed-out = Zeit abgelaufen: { $text }
draw-limited = Durch ein Limit gestoppt: { $text }
draw-cut-short = Unterbrochen: { $text }

## The spinner

draw-spinner = { $seconds } s: { $doing }
draw-waiting = wartet auf das Modell
draw-thinking = überlegt
draw-writing = schreibt
draw-writing-call = schreibt einen Aufruf, { $bytes } Bytes
draw-running = führt { $tool } aus
draw-stop-hint = (Ctrl-C stoppt)
draw-typing-hint = zum Lenken tippen

## The course of a turn

draw-silent = Das Modell schweigt seit { $seconds } s.
draw-retry = Wiederholung { $attempt } in { $seconds } s: { $cause }
draw-failover = { $from } ist fehlgeschlagen, daher wird { $to } gefragt: { $cause }
draw-prefix-reset = Der Prompt-Cache beginnt von vorn ({ $reason ->
    [model] anderes Modell
    [instructions] andere Anweisungen
    [repair] Reparatur
    [compaction] Verdichtung
   *[other] { $reason }
    }).
draw-not-compacted = Die Sitzung bleibt bei etwa { $after } Token.
draw-compacted = Von etwa { $before } auf { $after } Token verdichtet. Das Protokoll behält alles.
draw-profile = Das Profil ist jetzt { $profile }.
draw-wrote = Geschrieben: { $paths }.
draw-changes-wait = Änderungen warten noch und sind nicht gespeichert. /review zeigt sie.
draw-rewound = Das Gespräch ist wieder wie vor Runde { $turn }. Das Protokoll behält alles.
draw-turn-done = Die Runde ist beendet.
draw-turn-stopped = Die Runde wurde angehalten: { $cause }.
draw-refused = Verweigert: { $cause }.
draw-stopped = Angehalten: { $cause }.
draw-interrupted = Unterbrochen.

## Spending

draw-dollars = { $amount } $
draw-tokens = { $input } Token Eingabe ({ $cached } aus dem Cache), { $output } Ausgabe
draw-tokens-and-cost = { $tokens }, { $cost }
draw-turn-and-session = { $turn }; diese Sitzung: { $session }

## Checks

draw-check-class = { $class ->
    [syntax] Syntax
    [type] Typen
    [test] Test
    [lint] Lint
    [dependency] Abhängigkeit
    [permission] Berechtigung
    [network] Netzwerk
    [timeout] Zeitlimit
    [resource] Ressourcen
    [runtime] Laufzeit
    [other] Sonstiges
   *[unknown] { $class }
    }
draw-check-failed = Die Prüfung ist fehlgeschlagen ({ $class }): { $detail }
draw-goal-missed = Das Ziel ist nicht erreicht ({ $class }): { $detail }
draw-check-passed = Die Prüfung ist bestanden
draw-goal-reached = Das Ziel ist erreicht
draw-command-passes = `{ $command }` läuft jetzt durch
draw-passed = { $result }.
draw-passed-changed = { $result }, aber erst nachdem Tests geändert wurden: { $changed }.
draw-passed-removed = { $result }, aber erst nachdem Tests entfernt wurden: { $removed }.
draw-passed-changed-and-removed = { $result }, aber erst nachdem Tests geändert wurden: { $changed }; und entfernt: { $removed }.
draw-passed-piped = Das ist der Status von { $filter }, der einen Fehler davor verdeckt. Beginnen Sie den Befehl mit `set -o pipefail;`
draw-names-and-more = { $names } und { $count } weitere
