### The REPL: its greeting, its prompt, and what its commands answer.

repl-needs-terminal = REPL nílò tẹ́mínà; nínú script tàbí pipe, lo `palisade run`
repl-greeting = Palisade { $version } nínú { $folder }
repl-greeting-model = { $model }, ìpele àṣẹ { $profile }. /help ń to àwọn àṣẹ.
repl-continuing = À ń tẹ̀síwájú lẹ́yìn:
repl-takes-nothing = { $command } kò gba ohunkóhun lẹ́yìn rẹ̀.
repl-no-command = { $word } kì í ṣe àṣẹ. /help ń tò wọ́n, \{ $word } sì ń bẹ̀rẹ̀ ìfiránṣẹ́.
repl-did-you-mean = Ṣé { $command } ni o ní lọ́kàn?
repl-name-file = Dárúkọ fáìlì kan, bí àpẹẹrẹ: { $example }
repl-image-attached = { $name } yóò bá ìfiránṣẹ́ rẹ tó kàn lọ.
repl-image-limit = Ìfiránṣẹ́ kan lè ní àwòrán { $count }. Fi ránṣẹ́, kí o sì fi ìyókù kún èyí tó kàn.
repl-build-stays = Ẹ̀dà tí a kọ́ tẹ́lẹ̀ ló wà síbẹ̀: { $cause }
repl-interrupted = A ti dá a dúró.

## Typing

repl-not-utf8 = Ohun tí o tẹ̀ kì í ṣe UTF-8. Ṣètò tẹ́mínà sí UTF-8, kí o sì tún un tẹ̀.
repl-how-to-leave = Ctrl-D tàbí /exit ni a fi ń jáde.
repl-given-back = { $cause }.
repl-not-run = A kò ṣe é, ó wà nínú ìtàn: { $line }
repl-not-sent = A kò fi ránṣẹ́: { $text }
repl-not-sent-yet = A kò ì tíì fi ránṣẹ́: { $text }
repl-menu-more = Tab ń lọ sí àwọn tó kù
repl-keys-take-back = ↑ ń gbà á padà · Esc ń dá a dúró
repl-keys-complete = Tab ń parí rẹ̀
repl-keys-steer = Enter ń darí · Tab ń tò ó sílà · Esc ń dá a dúró
repl-keys-queue = Enter ń tò ó sílà · Esc ń dá a dúró
repl-waiting-step = Ìgbésẹ̀ tó kàn: { $text }
repl-waiting-queued = Ní ìlà ìdúró: { $text }
repl-waiting-more = { $count } mìíràn ń dúró
repl-paste-name = ọ̀rọ̀ { $number }
repl-paste-characters = lẹ́tà { $count }
repl-paste-lines = ìlà { $count }
repl-paste-broken = A ti yí àmì kan padà. Yọ ọ́ kúrò, tàbí dá a padà sí { $label }
repl-edit-failed = Ìfiránṣẹ́ náà wà bí ó ti wà: { $cause }
repl-edit-not-utf8 = kì í ṣe UTF-8
repl-edit-kept = Ohun tí o fi pamọ́ wà nínú { $path }, nítorí { $cause }.
repl-keymap = Ètò bọ́tìnì jẹ́ { $name }.
repl-keymap-unknown = Kò sí irú ètò bọ́tìnì bẹ́ẹ̀: lo emacs tàbí vi
repl-keymap-now = Ètò bọ́tìnì ti di { $name }. Láti pa á mọ́: palisade config set keymap { $name }
repl-language-hint = /language CODE ń yí i padà, fún èsì àwòṣe pẹ̀lú. /language auto ń tẹ̀lé èdè ẹ̀rọ rẹ.
repl-language-unknown = Kò sí irú èdè bẹ́ẹ̀. Lo ọ̀kan nínú { $codes }, tàbí auto láti tẹ̀lé èdè ẹ̀rọ rẹ.
repl-language-now = Èdè ti di { $name }. Láti pa á mọ́: palisade config set language { $code }

## The user's own commands

repl-bang-note = Yóò ṣiṣẹ́ láìsí àhámọ́. Pẹ̀lú !! àwòṣe yóò gba àbájáde rẹ̀.
repl-bang-note-shared = Yóò ṣiṣẹ́ láìsí àhámọ́. Àwòṣe yóò gba àbájáde rẹ̀.
repl-bang-name = Dárúkọ àṣẹ kan, bí àpẹẹrẹ: !git status. Pẹ̀lú !! àwòṣe yóò gba àbájáde rẹ̀.
repl-bang-ask = Ṣé kí a ṣe ìlà { $count } yìí nínú shell rẹ, láìsí àhámọ́?
repl-bang-no-shell = a kò lè ṣí shell rẹ, { $shell }
repl-bang-status = Ó parí pẹ̀lú kóòdù ìjáde { $code }.
repl-bang-signal = Ó parí pẹ̀lú àmì { $signal }.
repl-bang-cd = Àṣẹ kọ̀ọ̀kan ń bẹ̀rẹ̀ ní ibi iṣẹ́. /folder ń fi fódà mìíràn kún un.
repl-bang-shared = Àbájáde rẹ̀ yóò bá ìfiránṣẹ́ rẹ tó kàn lọ.

## Sessions, profiles and folders

repl-session-new = Ìjókòó tuntun nìyí.
repl-session-same = Ìjókòó yìí gan-an nìyẹn.
repl-session-resumed = Èyí ni ìjókòó { $session }, pẹ̀lú ìpele àṣẹ { $profile }.
repl-session-empty = Ìjókòó yìí kò ì tíì ní ìfiránṣẹ́ kankan.
repl-session-copy = Ẹ̀dà ni èyí. `/resume { $id }` yóò mú ọ padà.
repl-session-renamed = Orúkọ ìjókòó yìí ti di { $name }.
repl-wrote = A ti kọ { $file }.
repl-profile = Ìpele àṣẹ jẹ́ { $profile }.
repl-profile-unknown = Kò sí irú ìpele àṣẹ bẹ́ẹ̀: àwọn tó wà ni restricted, standard àti trusted.
repl-folder-name = Dárúkọ fódà kan, bí àpẹẹrẹ: /folder { $verb } ../library
repl-folder-unknown = { $folder } kì í ṣe fódà tí a fi kún ìjókòó yìí.
repl-folder-list = Ìjókòó yìí ń ṣiṣẹ́ nínú:
repl-init-exists = { $name } ti wà tẹ́lẹ̀, /init kò sì ní fọwọ́ kàn án. Béèrè àyípadà sí i nínú ìfiránṣẹ́.

## Modes, goals, checks, plans and the guard

repl-mode = Ipò jẹ́ { $mode }: { $meaning }.
repl-mode-now = Ipò ti di { $mode }: { $meaning }.
repl-mode-agent = ó ń ṣe iṣẹ́ náà
repl-mode-ask = ó ń dáhùn, kò sì lè yí nǹkan kan padà
repl-mode-plan = ó ń dábàá, kò sì lè yí nǹkan kan padà títí o ó fi fọwọ́ sí i
repl-mode-unknown = Kò sí irú ipò bẹ́ẹ̀: àwọn ipò ni agent, ask àti plan.
repl-goal-none = Kò sí àfojúsùn. `/goal cargo test` yóò jẹ́ kí ó máa ṣiṣẹ́ títí ìyẹn yóò fi yege.
repl-goal = Àfojúsùn ni kí `{ $goal }` yege. /goal off yóò pa á tì.
repl-goal-dropped = A ti pa àfojúsùn náà tì.
repl-goal-refused = Ìyẹn kì í ṣe àfojúsùn: { $cause }.
repl-goal-first = Àfojúsùn gbọ́dọ̀ yí fáìlì padà: kọ́kọ́ lo { $command }.
repl-verify-refused = Ìyẹn kì í ṣe àyẹ̀wò: { $cause }.
repl-verify = `{ $command }` ń ṣiṣẹ́ lẹ́yìn àtúnṣe. /verify off yóò dá ìyẹn dúró.
repl-verify-now = `{ $command }` yóò máa ṣiṣẹ́ lẹ́yìn àtúnṣe títí o ó fi jáde. verify.command nínú .palisade/config.toml yóò pa á mọ́.
repl-verify-none = Kò sí ohun tó ń ṣiṣẹ́ lẹ́yìn àtúnṣe. `/verify { $command }` yóò yí ìyẹn padà.
repl-plan-ask = Ṣé kí a mú ètò iṣẹ́ yìí ṣẹ?
repl-plan-yes = bẹ́ẹ̀ni
repl-plan-revise = Ọ̀RỌ̀ tún un ṣe
repl-plan-no = rárá
repl-plan-say-what = Sọ ohun tí a ó yí padà, bí àpẹẹrẹ: r fi API àtijọ́ sílẹ̀
repl-plan-rejected = Kò sí ohun tó yí padà. Ipò ṣì jẹ́ plan; /mode agent yóò kúrò nínú rẹ̀.
repl-guard-paused = A dánu dúró, nítorí { $cause }.
repl-guard-go-on = tẹ̀síwájú
repl-guard-stop = dúró
repl-guard-instead = Ọ̀RỌ̀ ṣe ìyẹn dípò

## Models

repl-model-spent = Ìjókòó yìí: { $spending }.
repl-model-spent-of = Ìjókòó yìí: { $spending }. Òpin rẹ̀ jẹ́ ${ $limit }.
repl-model-cheaper = `/model { $name }` kò wọ́n tó bẹ́ẹ̀.
repl-model-hint = /model NUMBER tàbí NAME ń pààrọ̀. /model failover ń lo àwọn mìíràn nígbà tí ọ̀kan bá kùnà.
repl-model-no-number = Nọ́ńbà yẹn kò sí nínú àtòjọ.
repl-model-unknown = { $provider } kò ní àwòṣe ìjíròrò tó ń jẹ́ { $name }. /model ń tò wọ́n.
repl-model-now-free = Àwòṣe ti di { $name }, ní { $address }. Ọ̀fẹ́ ni.
repl-model-now-priced = Àwòṣe ti di { $name }, ní { $address }. Mílíọ̀nù tókìnnì jẹ́ ${ $input } fún ìwọlé àti ${ $output } fún ìjáde.
repl-model-now-unpriced = Àwòṣe ti di { $name }, ní { $address }. Kò ní iye owó nínú tábìlì.
repl-failover-none = Kò sí olùpèsè mìíràn lárọ̀ọ́wọ́tó. Dárúkọ àwọn àwòṣe: /model failover NAME NAME
repl-failover-then = { $first }, lẹ́yìn náà { $next }
repl-failover-ask = Nígbà tí àwòṣe bá kùnà, ṣé kí a fi ìjókòó yìí ránṣẹ́ sí { $models }?
repl-failover-now = Àtòjọ adípò ti di { $list }. Láti pa á mọ́: palisade config set failover '{ $list }'

## Jobs, tasks, notes, pages, tickets and skills

repl-job-name = Dárúkọ iṣẹ́ abẹ́lẹ̀ kan, bíi `/jobs stop web`, tàbí lo `/jobs stop all`.
repl-job-unknown = Kò sí iṣẹ́ abẹ́lẹ̀ tó ń jẹ́ { $name }. /jobs ń tò wọ́n.
repl-job-none = Kò sí ohun tó ń ṣiṣẹ́ lábẹ́lẹ̀.
repl-job-stopped = A ti dá { $name } dúró.
repl-job-exited = ó jáde pẹ̀lú kóòdù { $code }
repl-job-killed = àmì { $signal } ló pa á
repl-job-seconds = ó ti ń ṣiṣẹ́ fún ìṣẹ́jú-àáyá { $seconds }
repl-job-minutes = ó ti ń ṣiṣẹ́ fún ìṣẹ́jú { $minutes }
repl-job-shell = shell kan
repl-job-silent = Kò tíì tẹ nǹkan kan jáde.
repl-tasks-number = Fi nọ́ńbà dárúkọ iṣẹ́ kan, bí àpẹẹrẹ: /tasks { $verb } 3
repl-tasks-usage = Lo /tasks, /tasks all, /tasks add TITLE, /tasks done ID tàbí /tasks remove ID.
repl-tasks-added = A ti fi kún un: { $task }
repl-tasks-updated = A ti ṣàtúnṣe: { $task }
repl-tasks-removed = A ti yọ ọ́: { $task }
repl-queue-usage = Lo /queue, /queue add PROMPT, /queue show|cancel|apply|approve|delete ID, /queue continue ID PROMPT tàbí /queue deny ID REASON.
repl-queue-priorities = Àwọn ipò àkọ́múṣe ni user, scheduled àti background.
repl-inbox-hint = /inbox NUMBER ń fi ọ̀kan hàn, /inbox all sì ń to gbogbo wọn.
repl-memory-usage = Lo /memory, /memory search WORDS, /memory show|remove NAME, /memory add TEXT, /memory update NAME TEXT tàbí /memory sync. Ṣáájú ọ̀rọ̀ o lè fi --kind knowledge|rule|decision|experience, --scope project|user|local|shared àti --tags A,B.
repl-read-name = Dárúkọ ojú-ìwé kan, bí àpẹẹrẹ: /read fresh example.com/docs
repl-read-unknown = Kò sí ojú-ìwé { $number } nínú ìtàn. /read ń tò ó.
repl-ticket-ask = Èwo ni kí a bẹ̀rẹ̀?
repl-ticket-started = O wà lórí ẹ̀ka { $branch }. Tíkẹ́ẹ̀tì náà yóò bá ìfiránṣẹ́ rẹ tó kàn lọ.
repl-skill-lacks = { $skill } nílò { $programs }, tí kò sí lórí ẹ̀rọ yìí.
repl-skill-lacks-install = { $skill } nílò { $programs }, tí kò sí lórí ẹ̀rọ yìí. Èyí yóò fi sórí ẹ̀rọ:
repl-skill-run-install = Ṣé kí a ṣe é níbí, níta àhámọ́?

## Reviewing changes

repl-review-unknown = Kò sí irú ipò bẹ́ẹ̀: àtúnyẹ̀wò jẹ́ off, each tàbí set.
repl-review-off = Àtúnyẹ̀wò ti wà ní pípa. `/review each` ń béèrè nípa àyípadà kọ̀ọ̀kan, `/review set` sì ń béèrè nípa ọ̀pọ̀ lẹ́ẹ̀kan.
repl-review-each = Àtúnyẹ̀wò ti wà ní títàn: àyípadà fáìlì kọ̀ọ̀kan ń dúró dè ọ́, bẹ́ẹ̀ náà ni àṣẹ kọ̀ọ̀kan.
repl-review-set = Àtúnyẹ̀wò ti wà ní títàn: àwọn àyípadà fáìlì ń dúró dè ọ́ lápapọ̀, a ó sì béèrè nípa àṣẹ kọ̀ọ̀kan.
repl-review-ask-all = Ṣé o gba àwọn àyípadà sí fáìlì { $count } yìí?
repl-review-ask-file = Ṣé o gba àyípadà sí { $name }?
repl-review-ask-hunk = Ṣé o gba apá { $number } nínú { $total } ní { $name }?
repl-review-accept-all = gba gbogbo rẹ̀
repl-review-by-file = fáìlì kọ̀ọ̀kan
repl-review-reject-all = [ìdí] kọ gbogbo rẹ̀
repl-review-accept = gbà á
repl-review-by-hunk = apá kọ̀ọ̀kan
repl-review-edit = ṣàtúnṣe
repl-review-reject = [ìdí] kọ̀ ọ́
repl-review-binary = aláméjì tàbí ní ìkọ̀wé mìíràn, láti báìtì { $before } sí { $after }
repl-review-new-file = { $name } (tuntun, { $size })
repl-review-removed-file = { $name } (a yọ ọ́, { $size })
repl-review-line = ìlà { $number }
repl-review-more-lines = ìlà { $count } mìíràn, tí a kò fi hàn. `e` yóò ṣí ọ̀rọ̀ tuntun.
repl-review-more-bytes = báìtì { $count } mìíràn
repl-review-no-newline = kò sí ìlà tuntun ní ìparí
repl-review-edit-unchanged = Kò sí àtúnṣe: a fi pamọ́ láìyí i padà.
repl-review-edit-failed = Kò sí àtúnṣe: { $cause }.
