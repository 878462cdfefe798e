### What the user is asked to allow, as noun phrases that can stand alone.

need-host = Verbindung zu { $host }
need-private-host = Verbindung zu { $host } in einem privaten Netz
need-port = Verbindung zu Port { $port } auf diesem Rechner
need-socket = Verbindung zum Socket { $path }
need-secret = Verwendung der geheimen Datei { $path }
need-read = Lesen von { $path } außerhalb des Arbeitsbereichs
need-command = Ausführen von `{ $command }`
need-destruction = Ausführen von `{ $command }`, was sich nicht rückgängig machen lässt ({ $loss })
need-unreviewed = Ausführen von `{ $command }` ohne Durchsicht der Änderungen
need-review-file = Ändern von { $path }
need-review = Ändern von { $count } Dateien
need-outside = Ausführen von `{ $command }` außerhalb der Sandbox
need-new-host = Verbindung zu { $host } nach dem Lesen von nicht vertrauenswürdigem Text
need-exposed-host = Verbindung zu { $host }, während Befehle eine geheime Datei lesen können
need-change = Senden von { $request } an { $host } nach dem Lesen von nicht vertrauenswürdigem Text
need-announced = Ändern von { $service } ({ $change })
need-onward = Fortfahren trotz: { $cause }
need-fetch = Fetch von { $address }
need-push = Push von { $refs } nach { $address }
need-risky-push = Push von { $refs } nach { $address } ({ $risk })
need-own = { $need }, nur für { $plugin }
need-disclosure = Offenlegen des Geheimnisses `{ $secret }` gegenüber { $plugin }

## The desktop

need-look = ein Bildschirmfoto von allem, was auf dem Bildschirm ist
need-move = Bewegen der Maus nach { $at }
need-click = { $count }× Klicken mit der { $button ->
    [left] linken
    [middle] mittleren
    [right] rechten
   *[other] { $button }
    } Maustaste bei { $at }
need-scroll = Scrollen um { $down } nach unten und { $right } nach rechts bei { $at }
need-drag = Ziehen von { $from } nach { $to }
need-type = Tippen von { $text }
need-press = Drücken von { $keys }
need-in-window = { $part } im Fenster { $window }
need-input = Bedienen von Maus oder Tastatur
