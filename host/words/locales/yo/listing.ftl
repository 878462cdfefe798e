### What the REPL's commands list: sessions, roles, notes, the index, models, tasks and the inbox.

listing-deleted = A ti pa { $names } rẹ́.
listing-and-more = { $names } àti { $count } mìíràn
listing-roles-more = Fi tìrẹ kún un bíi fáìlì Markdown nínú { $user } tàbí { $project }.

## Sessions

listing-session-none = Fódà yìí kò ní ìjókòó kankan.
listing-session-turns =
    { $count ->
       *[other] ìyípo
    }
listing-session-renamed = Orúkọ { $id } ti di { $name }.
listing-session-copied = Ẹ̀dà náà ni { $id }. `palisade --resume { $id }` yóò ṣí i.
listing-session-ask-delete = Ṣé kí a pa { $names } rẹ́ pátápátá?
listing-session-ask-delete-waiting = Ṣé kí a pa { $names } rẹ́ pátápátá, pẹ̀lú àwọn àyípadà tó ń dúró de àtúnyẹ̀wò?

## Notes

listing-notes-none = Kò sí àkọsílẹ̀ kankan. `memory add TEXT` yóò fi ọ̀kan pamọ́.
listing-notes-no-match = Kò sí àkọsílẹ̀ tó bá a mu.
listing-note-saved = A ti fi { $note } pamọ́.
listing-note-updated = A ti ṣàtúnṣe { $note }.
listing-note-deleted = A ti pa { $note } rẹ́.
listing-note-moved = A ti gbé { $old } lọ sí { $new }.
listing-note-known = { $note } ti sọ bẹ́ẹ̀ tẹ́lẹ̀.

## The index

listing-index = Fáìlì: { $files }. Àmì: { $symbols }. Èyí tí a tú báyìí: { $parsed }, ní ìṣẹ́jú-àáyá { $seconds }.
listing-index-embedded = Èyí tí a ti sọ di fẹ́kítọ̀: fáìlì { $done } nínú { $total }.
listing-index-progress = À ń ṣe atọ́ka lábẹ́lẹ̀: fáìlì { $done } nínú { $total }.
listing-index-busy = À ń ṣe atọ́ka lábẹ́lẹ̀.

## Models: the table's six headings, and its cells

listing-model-name = ÀWÒṢE
listing-model-use = ÌLÒ
listing-model-window = FÈRÈSÉ
listing-model-calls = ÌPÈ
listing-model-price = $/M WỌLÉ, JÁDE
listing-model-health = ÌLERA
listing-model-prices = { $input }, { $output }
listing-model-free = ọ̀fẹ́
listing-model-ready = ó ṣetán
listing-model-cooling = ó ń sinmi lẹ́yìn { $cause }, ó ku ìṣẹ́jú-àáyá { $seconds }
listing-model-probing = à ń dán an wò lẹ́yìn { $cause }, ó ku ìṣẹ́jú-àáyá { $seconds }

## The queue's tasks. The first seven are a $state.

listing-task-queued = ní ìlà
listing-task-running = ń lọ lọ́wọ́
listing-task-waiting = ń dúró
listing-task-done = ti parí
listing-task-failed = kùnà
listing-task-cancelled = a fagi lé e
listing-task-applied = a ti lò ó
listing-task-none = Kò sí iṣẹ́ kankan. `palisade task add PROMPT` yóò fi ọ̀kan sí ìlà ìdúró.
listing-task-files = fáìlì { $count } +{ $added } -{ $removed }
listing-task-many-files = fáìlì { $count } tàbí jù bẹ́ẹ̀ lọ
listing-task-summary = { $id }: { $state } ({ $facts })
listing-task-priority = ipò àkọ́múṣe { $priority }
listing-task-base = láti { $commit }
listing-task-profile = ìpele àṣẹ { $profile }
listing-task-offline = láìsí nẹ́tíwọ̀ọ̀kì
listing-task-round = ìgbà { $round }
listing-task-user = fún { $user }
listing-task-worker = lórí { $worker }
listing-task-cause = Ìdí: { $cause }
listing-task-webhook = Webhook kan kùnà: { $cause }
listing-task-no-change = Kò yí fáìlì kankan padà.
listing-task-apply = { $files }. `palisade task apply { $id }` yóò lò ó.
listing-task-show-apply = { $files }. `palisade task show { $id }` ń fi ìyàtọ̀ hàn, `palisade task apply { $id }` yóò sì lò ó.
listing-task-question = Ṣé kí a gba { $what } láàyè?
listing-task-no-diff = (aláméjì, tàbí ó tóbi jù láti fi ìyàtọ̀ hàn)
listing-task-how-to-answer = Dáhùn pẹ̀lú `palisade task approve { $task }`, tàbí `palisade task deny { $task }`.
listing-task-asks-nothing = iṣẹ́ { $id } ({ $state }) kò béèrè nǹkan kan
listing-task-allowed = A gbà á láàyè: { $what }
listing-task-refused = A kọ̀ ọ́: { $what }
listing-task-added = Ó ti wà ní ìlà ìdúró. `palisade task follow { $id }` ń fi bí ó ṣe ń lọ hàn.
listing-task-uncommitted = Ó bẹ̀rẹ̀ láti commit { $commit }, láìsí àwọn àyípadà rẹ tí kò ì tíì ní commit.
listing-task-is-cancelled = A ti fagi lé { $id }.
listing-task-is-stopping = { $id } ń dúró lọ́wọ́.
listing-task-continued = { $id } wà ní ìlà ìdúró fún ìgbà { $round }.
listing-task-was-applied = A ti lo { $id }: { $paths }
listing-task-ask-delete = Ṣé kí a pa { $id } rẹ́ pátápátá, pẹ̀lú ìyàtọ̀ tí a kò ì tíì lò?

## The inbox

listing-inbox-unread = Àpótí ìwọlé ní àbájáde { $count } tí a kò ì tíì kà. /inbox ń tò wọ́n.
listing-inbox-failed = { $source } (ó kùnà)
listing-inbox-unknown = àpótí ìwọlé ní nǹkan { $count }, kò sì sí èyí tó jẹ́ { $wanted }; fún wa ní nọ́ńbà láti inú àtòjọ rẹ̀
listing-inbox-empty = Àpótí ìwọlé ṣófo. `palisade automation list` ń fi ohun tó lè kún un hàn.
listing-inbox-all-read = Kò sí ohun tí a kò ì tíì kà.
listing-inbox-all-read-hint = Kò sí ohun tí a kò ì tíì kà. { $hint }
listing-inbox-cleared = A ti yọ nǹkan { $count } kúrò. Àwọn tí a kò ì tíì kà ṣì wà.
