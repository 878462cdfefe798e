### Notices and causes that lower layers word in English. Each English message is a pattern for one.

## Within approvals

said-loss-ignored = ó ń pa àwọn fáìlì tí a fojú fò rẹ́, kò sì sí ẹ̀dà wọn láti dá padà
said-loss-stash = ó ń pa iṣẹ́ inú stash rẹ́, ìdápadà kì í sì í fọwọ́ kan stash
said-loss-commits = ó ń pa àwọn commit tí kò sí lórí ẹ̀ka kankan rẹ́, tí ìdápadà yóò nílò
said-loss-files = kò sí ẹ̀dà { $paths } láti dá padà
said-forced = pẹ̀lú ipá: ó ń kọ lé { $commit } lórí
said-protected = a dáàbò bo { $word }
said-adds-secret = ó ń fi fáìlì àṣírí { $path } kún un
said-note-deleting = pípa { $part } rẹ́
said-note-saving = fífi { $part } pamọ́, tí ó sọ pé "{ $text }"
said-note-changing = yíyí { $part } padà, láti sọ pé "{ $text }"
said-note = àkọsílẹ̀ { $word }
said-rule = òfin { $word }
said-note-everywhere = { $part }, fún gbogbo iṣẹ́ àkànṣe rẹ
said-note-shared = { $part }, fún ẹgbẹ́ rẹ
said-note-credential = { $part }, ó sì dà bíi pé ó ní àṣírí ìwọlé nínú
said-note-marked = { $part }, lẹ́yìn kíka ọ̀rọ̀ tí a kò fọkàn tán

## Folder trust, and keys

said-mcp-server = sáfà MCP { $word }
said-skill = ọgbọ́n { $word }
said-untrusted-folder = A kò fọkàn tán fódà yìí, nítorí náà kò lè ṣètò { $list }. `palisade trust` á yí ìyẹn padà.
said-users-key = { $file } kò lè ṣètò { $key }; fi sínú config.toml tìrẹ.
said-in-keychain = Ó wà nínú àpò kọ́kọ́rọ́.
said-in-file = Ó wà nínú { $path }, tí ìwọ nìkan lè kà; ìdí: { $cause }.

## Why a turn has ended

said-spent = ìjókòó ti ná ${ $spent }, òpin rẹ̀ sì jẹ́ ${ $limit }; tẹ̀síwájú pẹ̀lú àwòṣe ọ̀fẹ́, tàbí lo --continue pẹ̀lú --spending-limit tó ga jù bẹ́ẹ̀ lọ
said-cut-off = èsì gé ní òpin àbájáde àwòṣe, tàbí ní ìparí àyíká ọ̀rọ̀ rẹ̀; sọ fún un kó tẹ̀síwájú
said-withheld = olùpèsè kọ̀ láti tẹ̀síwájú pẹ̀lú èsì náà
said-empty = àwòṣe fún wa ní èsì òfo
said-garbled = àwòṣe ń kọ àwọn ìpè tí a kò lè kà léraléra; gbìyànjú òmíràn, tàbí àwọn ìpè àbínibí rẹ̀
said-needs-approval = { $part } nílò ìfọwọ́sí; { $cause }
said-key-grants = `{ $key }` nínú config.toml ló ń yọ̀ǹda rẹ̀
said-repl-asks = REPL lè béèrè fún un
said-repl-asks-or-flag = REPL lè béèrè fún un, `{ $flag }` á sì ṣe é láìbéèrè
said-denied-tools = a kọ { $tools } tàbí a dí i lọ́wọ́, kò sì yọrí lẹ́yìn náà
said-check-still-fails = àyẹ̀wò `{ $command }` ṣì ń kùnà. Ohun tí a gbìyànjú:{ $tried }
said-hook-still-fails = ìkọ́ { $name } ṣì ń kùnà lẹ́yìn ìgbìyànjú { $count } sí i

## Notices

said-secret-left-out = A yọ iye àṣírí kan kúrò nínú ìfiránṣẹ́ náà.
said-unreadable-call = A kò lè ka ìpè yẹn, a sì ti sọ fún àwòṣe.
said-near-limit = Ìjókòó yìí ti ná ${ $spent } nínú òpin rẹ̀ tí í ṣe ${ $limit }.
said-near-limit-cheaper = Ìjókòó yìí ti ná ${ $spent } nínú òpin rẹ̀ tí í ṣe ${ $limit }. `/model { $name }` dín ní owó.
said-filling = Ìjókòó ti gba { $share }% nínú tókìnnì { $window } ti àwòṣe. Ní { $most }% a ó ṣàkópọ̀ rẹ̀.
said-summarising = À ń ṣe àkópọ̀ ìjíròrò ìṣáájú.
said-summarising-part = { $part } Ó gùn jù láti kà tán, nítorí náà a fo apá kan nítòsí ìbẹ̀rẹ̀.
said-not-summarised = A kò ṣe àkópọ̀ kankan: { $cause }.
said-no-summary = Àwòṣe kò kọ àkópọ̀ kankan, nítorí náà a gé ìjíròrò ìṣáájú. Àkọsílẹ̀ pa á mọ́.
said-long-results = Àwọn àbájáde tó kẹ́yìn gùn jù fún àwòṣe, ìbẹ̀rẹ̀ nìkan la pa mọ́.
said-long-message = Ìfiránṣẹ́ náà gùn jù fún àwòṣe, ìbẹ̀rẹ̀ nìkan la pa mọ́.
said-without-images = Ìjókòó ń tẹ̀síwájú láìsí àwọn àwòrán rẹ̀; ìdí: { $cause }
said-marked = Ìjókòó yìí ti ka ọ̀rọ̀ láti { $source }, nítorí náà àwọn agbàlejò tuntun, àti àyípadà láti ọwọ́ àfikún tàbí pẹ̀lú àṣírí, nílò ìfọwọ́sí báyìí.
said-marked-screen = Ìjókòó yìí ti ka ọ̀rọ̀ láti ojú kọ̀ǹpútà, nítorí náà àwọn agbàlejò tuntun, àti àyípadà láti ọwọ́ àfikún tàbí pẹ̀lú àṣírí, nílò ìfọwọ́sí báyìí.
said-irreversible = A kò lè dá àṣẹ yìí padà ({ $cause }).
said-changing-service = À ń yí { $service } padà: { $change }
said-rules = Òfin: { $list }
said-rules-changed = { $name } (ó ti yí padà)
said-rules-gone = { $name } (kò sí mọ́)
said-context = Àyíká ọ̀rọ̀: { $paths }
said-context-and-more = Àyíká ọ̀rọ̀: { $paths } àti { $count } mìíràn
said-recalled = A rántí: { $names }
said-remembered-fix = A ti fi àtúnṣe náà sí ìrántí: { $names }
said-formatted = Olùtò { $formatter } yí { $path } padà.
said-hook-skipped = Ìkọ́ { $name } kò ṣiṣẹ́; ìdí: { $cause }.
said-hook-failed = Ìkọ́ { $name } kùnà pẹ̀lú ipò ìjáde { $code }, a sì ti sọ fún àwòṣe.
said-verify-hint = Láti ṣàyẹ̀wò àwọn àyípadà kí a sì tún ìkùnà ṣe: /verify { $command }
said-no-such-mention = Kò sí irú fáìlì bẹ́ẹ̀, nítorí náà a kò so nǹkan kan mọ́ ọn fún { $mentions }.
said-partly-attached = A so { $mention } mọ́ ọn dé ìlà { $line }. Àwòṣe lè ka ìyókù.
said-tried-again = A tún ń gbìyànjú { $model }.
said-plan-waits = Ètò iṣẹ́ nìyẹn, a kò tíì yí nǹkan kan padà. Láti ṣe é: { $command }
said-goal-waits = A kò tíì dé àfojúsùn. Láti tẹ̀síwájú: { $command }

## Rules files

said-rules-unused = A kò lo fáìlì òfin { $path }: { $cause }.
said-rules-cut = A gé fáìlì òfin { $path } sí báìtì { $kept } nínú { $whole }, kí gbogbo òfin lè wọ inú { $budget }; { $cause }.
said-too-large = ó tóbi ju 1 MiB lọ
said-not-plain = kì í ṣe fáìlì lásán
said-not-text = kì í ṣe ọ̀rọ̀, tàbí ó jẹ́ UTF-16 tí kò ní BOM; fi pamọ́ bíi UTF-8
said-leads-out = ó ń tọ́ka sí òde iṣẹ́ àkànṣe
said-leads-to-secret = ó ń tọ́ka sí fáìlì àṣírí
