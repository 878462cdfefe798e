### /diff, /undo, /rewind and `palisade undo`.

undo-turn = ìyípo { $number } ti ìjókòó { $session }
undo-turns = ìyípo { $first } sí { $last } ti ìjókòó { $session }
undo-more = àti { $count } mìíràn
undo-note-more = { $note } àti { $count } mìíràn
undo-nothing-changed = Kò sí ohun tó yí padà.

## Nothing to do

undo-usage = /undo ń dá àwọn àyípadà ìyípo tó kẹ́yìn padà, `/undo redo` sì ń tún wọn ṣe. /rewind ń padà sẹ́yìn jù bẹ́ẹ̀ lọ.
undo-diff-usage = /diff ń fi àwọn àyípadà ìyípo tó kẹ́yìn hàn, `/diff session` gbogbo wọn, `/diff 3` sì àwọn láti ìyípo 3 lọ.
undo-no-redo = Ìjókòó yìí kò ní ohun tí a lè tún ṣe.
undo-unchanged-since = Kò sí fáìlì tó yí padà láti ìyípo yẹn.
undo-no-changes = Ìjókòó yìí kò ní àyípadà kankan sí fáìlì.
undo-no-changes-uncovered = Ìjókòó yìí kò ní àyípadà kankan sí fáìlì; kò kan àwọn àṣẹ, nítorí undo.commands wà ní pípa.
undo-try-another = { $sentence } `palisade undo` ń dá ti ìjókòó mìíràn padà.
undo-folder-no-redo = kò sí ohun tí a lè tún ṣe nínú fódà yìí
undo-folder-nothing = kò sí ohun tí a lè dá padà nínú fódà yìí
undo-folder-nothing-uncovered = kò sí ohun tí a lè dá padà nínú fódà yìí; kò kan àwọn àṣẹ, nítorí undo.commands wà ní pípa

## The diff

undo-diff-heading = Àwọn àyípadà láti ọwọ́ { $turns }.
undo-diff-same = Kò sí ohun tí a lè dá padà tó yàtọ̀ sí ti ṣáájú { $turns }.
undo-not-shown = A kò fi hàn: { $cause }
undo-was-now = { $old } tẹ́lẹ̀, { $new } báyìí

## Doubts

undo-it = èyí
undo-doubt-changed = { $name } ti yí padà láti ìgbà náà
undo-doubt-shared = ó ṣeé ṣe kí ìjókòó mìíràn ti yí { $name } padà
undo-doubt-interrupted = àṣẹ tí a gé kúrú ló yí { $name } padà, tàbí ìwọ lẹ́yìn rẹ̀
undo-doubt-background = iṣẹ́ abẹ́lẹ̀ kan ló yí { $name } padà, tàbí ìwọ nígbà tó ń ṣiṣẹ́
undo-doubt-large = { $name } tóbi jù láti pa ẹ̀dà rẹ̀ mọ́
undo-doubt-last = { $name } lè jẹ́ gbogbo ohun tó ṣẹ́kù nínú fáìlì tí kò ní ẹ̀dà
undo-busy = Ìjókòó náà ń ṣe àṣẹ kan lọ́wọ́
undo-overlap = Ìjókòó { $session } ń ṣiṣẹ́ níbí ní àkókò kan náà
undo-risks = Dídá { $turns } padà lè mú kí iṣẹ́ mìíràn sọnù:
undo-ask-go-on = Ṣé kí a tẹ̀síwájú? y/N:
undo-ask-doubts = a dá gbogbo rẹ̀ padà, k fi ìwọ̀nyí sílẹ̀ kí o dá ìyókù padà, e yan lọ́kọ̀ọ̀kan, N dúró:
undo-ask-restore = y dá a padà, k fi í sílẹ̀, N dúró:
undo-ask-remove = y yọ ọ́ kúrò, k fi í sílẹ̀, N dúró:
undo-nobody-to-ask = Kò sí ohun tó yí padà. --keep ń fi ohun tí kò dájú sílẹ̀, ó sì ń dá ìyókù padà; --force ń dá gbogbo rẹ̀ padà.

## What came of it

undo-undid = A ti dá { $turns } padà
undo-partly-undid = A ti dá apá kan { $turns } padà
undo-redid = A ti tún { $turns } ṣe
undo-partly-redid = A ti tún apá kan { $turns } ṣe
undo-deed-list = { $deed }:
undo-deed-empty = { $deed }, láìsí ohun tí a ó dá padà.
undo-restored = a dá { $name } padà
undo-removed = a yọ { $name } kúrò
undo-ref = { $name } (ó wà { $value } tẹ́lẹ̀)
undo-try-again = Ṣàtúnṣe ìyẹn kí o sì tún gbìyànjú, tàbí fò ó pẹ̀lú `palisade undo --keep`.
undo-not-covered = Kò kan ohun tí àwọn àṣẹ ṣe sí fáìlì tí a fojú fò, tàbí níta ibi iṣẹ́. `{ $command }` yóò mú àwọn fáìlì yìí padà wá.

## Rewinding

undo-no-turn = Ìjókòó yìí kò ní ìyípo tí a lè padà sí.
undo-unknown-turn = Kò sí ìyípo { $number }. /rewind ń tò wọ́n
undo-earlier-turns = O tún lè yan ìyípo { $count } tó ṣáájú.
undo-turn-gone = (kò sí nínú ìjíròrò mọ́)
undo-turn-changes = àyípadà { $count }
undo-ask-turn = Ṣáájú ìyípo wo ni kí a padà sí?
undo-ask-what = Kí ni kí a dá padà: f àwọn fáìlì, c ìjíròrò, tàbí b méjèèjì?
undo-say-what = Tẹ files, conversation tàbí both, bí àpẹẹrẹ: /rewind { $number } both
undo-redo-files-alone = Títún ṣe yóò mú àwọn fáìlì nìkan padà, kì í ṣe ìjíròrò.
undo-fork = Ẹ̀dà ni ìjókòó yìí, ohun tí a yí padà ṣáájú ẹ̀dà náà yóò sì wà. Padà sẹ́yìn nínú ojúlówó fún ìyẹn.
