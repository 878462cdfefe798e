### What the user is asked to allow, as noun phrases that can stand alone.

need-host = la connexion à { $host }
need-private-host = la connexion à { $host }, qui est sur un réseau privé
need-port = la connexion au port { $port } de cette machine
need-socket = la connexion au socket { $path }
need-secret = l’utilisation du fichier secret { $path }
need-read = la lecture de { $path }, hors de l’espace de travail
need-command = l’exécution de `{ $command }`
need-destruction = l’exécution de `{ $command }`, qui ne peut pas être annulée ({ $loss })
need-unreviewed = l’exécution de `{ $command }`, dont les modifications ne passent pas en revue
need-review-file = la modification de { $path }
need-review = la modification de { $count } fichiers
need-outside = l’exécution de `{ $command }` hors du bac à sable
need-new-host = la connexion à { $host } après la lecture d’un texte non fiable
need-exposed-host = la connexion à { $host } alors que les commandes peuvent lire un fichier secret
need-change = l’envoi de { $request } à { $host } après la lecture d’un texte non fiable
need-announced = la modification de { $service } ({ $change })
need-onward = la poursuite, malgré ceci : { $cause }
need-fetch = un fetch depuis { $address }
need-push = un push de { $refs } vers { $address }
need-risky-push = un push de { $refs } vers { $address } ({ $risk })
need-own = { $need }, pour { $plugin } uniquement
need-disclosure = la divulgation du secret `{ $secret }` à { $plugin }

## The desktop

need-look = une capture de tout ce qui est à l’écran
need-move = le déplacement de la souris vers { $at }
need-click = { $count }× clic { $button ->
    [left] gauche
    [middle] du milieu
    [right] droit
   *[other] { $button }
    } en { $at }
need-scroll = le défilement de { $down } vers le bas et de { $right } vers la droite en { $at }
need-drag = le glissement de { $from } à { $to }
need-type = la saisie de { $text }
need-press = l’appui sur { $keys }
need-in-window = { $part } dans la fenêtre { $window }
need-input = l’utilisation de la souris ou du clavier
