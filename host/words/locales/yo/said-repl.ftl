### What the REPL's commands pass on from layers that word it in English. Each English message is a pattern.


## The guard

said-repl-guard-calls = ìyípo ti dé òpin ìpè irinṣẹ́ { $count } (--max-tool-calls)
said-repl-guard-tool = ìyípo ti dé òpin ìpè { $count } sí { $tool } (guard.tools)
said-repl-guard-events = ìyípo ti dé òpin ìṣẹ̀lẹ̀ { $count } (guard.events)
said-repl-guard-time = ìyípo ti dé òpin ìṣẹ́jú-àáyá { $count } láìsí olùmúlò (guard.time_s)
said-repl-guard-stuck = ó jọ pé ìyípo ti há: { $cause } wáyé ní ìgbà { $count } láìsí ìlọsíwájú (guard.repeats)
said-repl-guard-same-edit = àtúnṣe kan náà sí { $path }
said-repl-guard-same-error = àṣìṣe kan náà láti { $word }
said-repl-guard-same-call = ìpè { $word } kan náà
said-repl-guard-unread-call = ìpè tí kò ṣeé kà
said-repl-guard-same-answer = èsì tí kò yanjú nǹkan kan
said-repl-guard-say-go-on = { $cause }; sọ pé "tẹ̀síwájú" láti máa bá a lọ
said-repl-guard-continue = { $cause }; --continue yóò tẹ̀síwájú láti ibí

## What has happened to a file, and why its diff is not shown

said-repl-new-file = fáìlì tuntun
said-repl-new-folder = fódà tuntun
said-repl-new-link = ìtọ́ka tuntun sí { $path }
said-repl-new-ref = tuntun, { $part }
said-repl-removed-ref = a yọ ọ́, ó wà { $part } tẹ́lẹ̀
said-repl-ref-at = ní { $word }
said-repl-ref-on = lórí { $word }
said-repl-file = fáìlì
said-repl-folder = fódà
said-repl-link = ìtọ́ka sí { $path }
said-repl-removed = a yọ ọ́
said-repl-changed = ó yí padà
said-repl-mode = àṣẹ fáìlì láti { $word } sí { $new }
said-repl-changed-mode = ó yí padà, àṣẹ fáìlì láti { $word } sí { $new }
said-repl-large-or-special = ó tóbi jù, tàbí kì í ṣe fáìlì lásán
said-repl-cannot-be-read = a kò lè kà á
said-repl-secret = àṣírí

## A file's flaws, for the index too

said-repl-large = ó tóbi jù
said-repl-binary = aláméjì
said-repl-generated = ẹ̀rọ ló ṣe é
said-repl-minified = a fún un pọ̀
said-repl-syntax-errors = àṣìṣe ìhun
said-repl-too-deep = ó wọnú ara jù
said-repl-too-slow = ó pẹ́ jù láti tú
said-repl-unreadable = kò ṣeé kà

## What undo leaves as it is

said-repl-why-ignored = a fojú fò ó
said-repl-why-git = ti git fúnra rẹ̀
said-repl-why-large = ó ju undo.max_file_mb lọ
said-repl-why-full = ó kọjá òpin ẹ̀dà ìpamọ́
said-repl-why-special = kì í ṣe fáìlì lásán
said-repl-left-moved = A gbé e, kò sì ní ẹ̀dà ({ $cause }), nítorí náà gbé e padà fúnra rẹ: { $names }
said-repl-left-removed = A yọ ọ́, kò sì ní ẹ̀dà ({ $cause }), nítorí náà a kò dá a padà: { $names }
said-repl-left-changed = Ó yí padà, kò sì ní ẹ̀dà ({ $cause }), nítorí náà a kò dá a padà: { $names }
said-repl-left-new = Tuntun ni, kò sì ní ẹ̀dà ({ $cause }), nítorí náà a fi sílẹ̀: { $names }
said-repl-left-unread = A kò lè kà á ({ $cause }), nítorí náà a fi sílẹ̀ bó ṣe wà: { $names }
said-repl-left-stash = Ìdápadà kì í yí stash padà. Láti gba èyí tó wà lókè padà: { $command }
said-repl-left-stash-grown = Ìdápadà kì í yí stash padà, ọ̀kan sì ti kún un: { $names }
said-repl-left-remote = A kì í dá push tàbí fetch padà: { $names }
said-repl-left-no-commit = A kò dá a padà, nítorí git kò ní commit náà mọ́: { $names }
said-repl-left-no-copy = A kò dá a padà, nítorí a ti pa ẹ̀dà rẹ̀ rẹ́ kí ó má ju undo.max_history_mb lọ: { $names }
said-repl-left-protected = A kò dá a padà, nítorí ó lè ṣiṣẹ́ níta àhámọ́: { $names }
said-repl-left-kept = A fi sílẹ̀ bó ṣe wà báyìí: { $names }
said-repl-left-occupied = Tuntun ni, ṣùgbọ́n a fi sílẹ̀ nítorí àwọn fáìlì mìíràn wà nínú rẹ̀: { $names }
said-repl-left-index = A kò fọwọ́ kan atọ́ka git. Bí `git status` bá fi àyípadà tí a ti ṣètò hàn, `git reset -q` yóò mú wọn kúrò.
said-repl-left-just-changed = { $name } ṣẹ̀ṣẹ̀ yí padà, nítorí náà a fi sílẹ̀ bó ṣe wà.
said-repl-put-back = A kò lè dá { $name } padà: { $cause }.
said-repl-file-in-the-way = fáìlì tàbí ìtọ́ka kan wà níbi tí ọ̀kan nínú àwọn fódà rẹ̀ wà tẹ́lẹ̀
said-repl-folder-in-the-way = fódà tó ní àwọn fáìlì mìíràn wà níbẹ̀
said-repl-model-not-told = A kò sọ èyí fún àwòṣe ìjókòó yẹn, nítorí náà sọ ọ́ nínú ìfiránṣẹ́ rẹ tó kàn níbẹ̀ ({ $cause }).

## /rules

said-repl-rules-none = Kò ì tíì sí òfin kankan. /init yóò kọ àkọ́kọ́ AGENTS.md.
said-repl-rules-loaded = A ti gbé { $path } wọlé: báìtì { $count }
said-repl-rules-named = A dárúkọ { $path } fún àwòṣe, yóò sì kà á bí ó bá nílò rẹ̀
said-repl-rules-same = { $word } jẹ́ ọ̀kan náà pẹ̀lú { $other }
said-repl-rules-waits = { $path } ń dúró de iṣẹ́ lórí { $paths }
said-repl-rules-off = { $word } wà ní pípa
said-repl-rules-empty = { $path } kò ní ọ̀rọ̀ tirẹ̀
said-repl-rules-unused = A kò lo { $word }: { $cause }
said-repl-rules-cut = A gé { $word } kù sí báìtì { $kept } nínú { $whole }, kí ó lè wọ { $budget } ti gbogbo òfin; { $cause }
said-repl-rules-total = Lápapọ̀, báìtì { $used } nínú { $budget }. Ti fódà inú yóò dé pẹ̀lú iṣẹ́ àkọ́kọ́ níbẹ̀.

## Sessions

said-repl-no-session = fódà yìí kò ní ìjókòó { $name }; `palisade session list` ń fi wọ́n hàn
said-repl-no-sessions = fódà yìí kò ní ìjókòó kankan
said-repl-many-sessions = ìjókòó { $count } ló bá { $name } mu; fi kún ID náà
said-repl-bad-name = orúkọ jẹ́ ìlà kan tí kò ju lẹ́tà { $count } lọ
said-repl-name-taken = { $word } ti ń jẹ́ { $name } tẹ́lẹ̀; yan orúkọ mìíràn
said-repl-session-open = { $word } wà ní ṣíṣí nínú Palisade mìíràn; kọ́kọ́ tì í
said-repl-cannot-resume = a kò lè tẹ̀síwájú pẹ̀lú { $name }: { $cause }
said-repl-cannot-write = a kò lè kọ { $path }: { $cause }
said-repl-name-in-use = ó ti wà tẹ́lẹ̀; yan orúkọ mìíràn
said-repl-stays-with = Ìjókòó náà ṣì ń lo { $model }. --model, tàbí /model, ń dárúkọ òmíràn.
said-repl-was-with = ìjókòó yìí lo { $model } ({ $cause }); láti lo àwòṣe mìíràn, tẹ̀síwájú pẹ̀lú --model NAME
said-repl-no-provider = a kò ì tíì ṣètò olùpèsè rẹ̀
said-repl-unreadable-session = { $path } kò ní ìjókòó tó ṣeé kà, nítorí náà èyí ni èyí tó ṣáájú.

## Review, folders and pictures

said-repl-waits-elsewhere = Àwọn àyípadà ń dúró de àtúnyẹ̀wò nínú ìjókòó mìíràn: /resume { $id }, lẹ́yìn náà /review.
said-repl-waits-here = Àwọn àyípadà àtijọ́ ń dúró de àtúnyẹ̀wò: /review ń fi wọ́n hàn.
said-repl-waits-for-repl = Àwọn àyípadà àtijọ́ ń dúró de àtúnyẹ̀wò, èyí tó nílò REPL.
said-repl-waits-still = Àwọn àyípadà ṣì ń dúró de àtúnyẹ̀wò, a kò ì tíì kọ wọ́n: `palisade --resume { $id }`, lẹ́yìn náà /review.
said-repl-cannot-send = a kò lè fi { $path } ránṣẹ́: { $cause }
said-repl-not-a-file = kì í ṣe fáìlì
said-repl-not-a-picture = kì í ṣe PNG, JPEG, GIF tàbí WebP
said-repl-picture-damaged = ó ti bàjẹ́ tàbí kò pé
said-repl-picture-bytes = ó ní báìtì { $size }, òpin sì jẹ́ { $limit }
said-repl-picture-pixels = ó ní píkísẹ́ẹ̀lì { $width } sí { $height }, ẹ̀gbẹ́ kan kò sì gbọdọ̀ ju { $limit } lọ
said-repl-cannot-add-folder = a kò lè fi fódà { $path } kún un: { $cause }
said-repl-not-a-folder = kì í ṣe fódà
said-repl-path-not-utf8 = ọ̀nà rẹ̀ kì í ṣe UTF-8
said-repl-many-folders = ìjókòó kan lè ní fódà { $count } ní àfikún
said-repl-folder-within = ìjókòó ti ní i tẹ́lẹ̀, nínú { $path }
said-repl-folder-around = { $path } tí ìjókòó ní wà nínú rẹ̀; bẹ̀rẹ̀ Palisade níbẹ̀ dípò
said-repl-folder-runs = ohun tó wà nínú rẹ̀ yóò ṣiṣẹ́ níta àhámọ́ nígbà tó bá yá
said-repl-folder-lost = Ìjókòó ń tẹ̀síwájú láìsí fódà kan: { $cause }
said-repl-folder-elsewhere = { $path } ti ń lọ sí ibòmíràn báyìí
said-repl-own-files = Fódà yìí ní àwọn fáìlì Palisade fúnra rẹ̀, bíi { $path }. Láti dáàbò bò wọ́n, àwọn àṣẹ kò lè dá tàbí yọ fáìlì nínú àwọn fódà tó lọ sọ́dọ̀ wọn, títí kan èyí. Bẹ̀rẹ̀ nínú fódà iṣẹ́ àkànṣe láti yẹra fún ìyẹn.

## Messages, commands and the editor

said-repl-long-message = Ìfiránṣẹ́ kò gbọdọ̀ ju 1 MiB lọ. Fi ọ̀rọ̀ náà pamọ́ sínú fáìlì, kí o sì dárúkọ rẹ̀
said-repl-empty-range = { $mention } kò dárúkọ ìlà kankan: láti 1 ni a ti ń kà, àkọ́kọ́ sì ń ṣáájú ìkẹyìn, bíi @{ $path }:10-40
said-repl-long-command = àṣẹ kò gbọdọ̀ ju 16 KiB lọ; fi sínú script
said-repl-no-editor = a kò lè ṣí { $program } ({ $cause }); ṣètò EDITOR
said-repl-editor-failed = { $word } parí pẹ̀lú kóòdù ìjáde { $count }
said-repl-os-missing = kò sí irú fáìlì tàbí fódà bẹ́ẹ̀
said-repl-os-denied = kò sí ìyọ̀ǹda
said-repl-os-exists = fáìlì náà ti wà tẹ́lẹ̀

## Roles, notes, tasks, pages and tickets

said-repl-role-left-out = A fo ipa tó wà nínú { $path }: { $cause }.
said-repl-role-name-taken = a ti lo orúkọ rẹ̀; fún un ní òmíràn
said-repl-role-no-description = ó nílò `description` ní orí rẹ̀
said-repl-role-no-instructions = kò ní ìtọ́ni kankan
said-repl-no-note = Kò sí àkọsílẹ̀ tó ń jẹ́ { $name }. Ìwádìí yóò fún ọ ní àwọn orúkọ.
said-repl-which-note = Sọ èyí tí o fẹ́: { $one } tàbí { $other }.
said-repl-not-a-note = A kò lo { $path } bí àkọsílẹ̀: { $cause }.
said-repl-no-shared-store = Kò sí ibi ìpamọ́ àjọpín. [memory.postgres] nínú config.toml rẹ ń dárúkọ ọ̀kan.
said-repl-not-synced = A kò mú àwọn àkọsílẹ̀ àjọpín dọ́gba: { $cause }.
said-repl-no-open-tasks = Kò sí iṣẹ́ tí kò ì tíì parí.
said-repl-finished-tasks = [{ $count } ti parí, `all` ń fi wọ́n hàn.]
said-repl-no-page = A kò ì tíì ka ojú-ìwé kankan nínú iṣẹ́ àkànṣe yìí.
said-repl-pages-cleared = Ìtàn àti ibi ìpamọ́ ìgbà díẹ̀ ti ṣófo.
said-repl-no-task = kò sí iṣẹ́ { $id }; `palisade task list` ń fi àwọn tó wà hàn
said-repl-many-tasks = iṣẹ́ { $count } ló bẹ̀rẹ̀ pẹ̀lú { $id }; fi kún ID náà
said-repl-no-tracker = a kò so ètò tíkẹ́ẹ̀tì kankan pọ̀; `palisade connect jira`, gitlab, github tàbí linear yóò so ọ̀kan pọ̀
said-repl-no-ticket = A kò yan tíkẹ́ẹ̀tì tó ṣí sílẹ̀ kankan fún ọ. O lè fi kọ́kọ́rọ́ dárúkọ èyíkéyìí.
said-repl-ticket-number = Tẹ nọ́ńbà láti 1 sí { $count }, tàbí má tẹ nǹkan kan láti kúrò.
said-repl-two-tickets = { $other } àti { $one } ló ní { $key }; dárúkọ ọ̀kan, bíi { $example }
said-repl-said-no = o sọ pé rárá, nítorí náà kò sí ohun tó yí padà
said-repl-nobody-to-ask = kò sí ẹni tí a lè bi, nítorí náà kò sí ohun tó yí padà; --yes ń fọwọ́ sí i
said-repl-no-such-to-do = Kò sí iṣẹ́ #{ $id }. /tasks ń tò wọ́n.
said-repl-no-repository = inú worktree git ni iṣẹ́ ti ń lọ, { $path } kò sì sí nínú ibi ìpamọ́ git kankan; ṣe `git init`, kí o sì ṣe commit
said-repl-no-commit = láti commit ni iṣẹ́ ti ń bẹ̀rẹ̀, ibi ìpamọ́ yìí kò sì ní ọ̀kankan; kọ́kọ́ ṣe commit
said-repl-shorten-or-window = gé e kúrú, tàbí lo àwòṣe tí fèrèsé rẹ̀ tóbi jù
said-repl-shorten-or-budget = gé e kúrú, tàbí fi kún `rules.budget_kib`
said-repl-cannot-read = a kò lè ka { $path }: { $cause }
