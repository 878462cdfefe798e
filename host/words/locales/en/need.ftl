### What the user is asked to allow, as noun phrases that can stand alone.

need-host = connecting to { $host }
need-private-host = connecting to { $host }, which is on a private network
need-port = connecting to port { $port } on this machine
need-socket = connecting to the socket { $path }
need-secret = using the secret file { $path }
need-read = reading { $path }, outside the workspace
need-command = running `{ $command }`
need-destruction = running `{ $command }`, which cannot be undone ({ $loss })
need-unreviewed = running `{ $command }`, whose changes are not reviewed
need-review-file = changing { $path }
need-review = changing { $count } files
need-outside = running `{ $command }` outside the sandbox
need-new-host = connecting to { $host } after reading untrusted text
need-exposed-host = connecting to { $host } while commands can read a secret file
need-change = sending { $request } to { $host } after reading untrusted text
need-announced = changing { $service } ({ $change })
need-onward = going on, though { $cause }
need-fetch = fetching from { $address }
need-push = pushing { $refs } to { $address }
need-risky-push = pushing { $refs } to { $address } ({ $risk })
# $need is another of these.
need-own = { $need }, for { $plugin } alone
need-disclosure = revealing the secret `{ $secret }` to { $plugin }

## The desktop

need-look = a screenshot of all that is on the screen
# A place is two numbers in brackets.
need-move = moving the mouse to { $at }
need-click = clicking { $button } { $count }× at { $at }
need-scroll = scrolling { $down } down, { $right } right at { $at }
need-drag = dragging from { $from } to { $to }
need-type = typing { $text }
need-press = pressing { $keys }
need-in-window = { $part } in the window { $window }
# For a notification, which must not show what would be typed.
need-input = using the mouse or the keyboard
