### What a turn shows.

## Calls

draw-no-name = (kò lórúkọ)
draw-and-more = àti { $count } mìíràn
draw-left-out = … { $count } mìíràn
draw-lines = ìlà { $count }
draw-lines-so-far = … ìlà { $count } títí di báyìí
draw-no-diff = { $path } kì í ṣe ọ̀rọ̀ kíkà, tàbí ó tóbi jù láti fi ìyàtọ̀ hàn
draw-rejected = O kọ̀ ọ́: { $text }
draw-failed = Ó kùnà: { $text }
draw-denied = Ìlànà kọ̀ ọ́: { $text }
draw-blocked = Àhámọ́ dí i lọ́wọ́: { $text }
draw-timed-out = Àkókò ti tán: { $text }
draw-limited = Òpin dá a dúró: { $text }
draw-cut-short = A dá a dúró: { $text }

## The spinner

draw-spinner = { $seconds } s: { $doing }
draw-waiting = à ń dúró de àwòṣe
draw-thinking = ó ń ronú
draw-writing = ó ń kọ̀wé
draw-writing-call = ó ń kọ ìpè, báìtì { $bytes }
draw-running = ó ń lo { $tool }
draw-stop-hint = (Ctrl-C á dá a dúró)
draw-typing-hint = tẹ̀wé láti darí

## The course of a turn

draw-silent = Àwòṣe ti dákẹ́ fún ìṣẹ́jú-àáyá { $seconds }.
draw-retry = Àtúngbìyànjú { $attempt } ní ìṣẹ́jú-àáyá { $seconds }: { $cause }
draw-failover = { $from } kùnà, nítorí náà a ń béèrè lọ́wọ́ { $to }: { $cause }
draw-prefix-reset = Ibi ìpamọ́ ìtọ́ni bẹ̀rẹ̀ lọ́tun ({ $reason ->
    [model] àwòṣe mìíràn
    [instructions] ìtọ́ni mìíràn
    [repair] àtúnṣe
    [compaction] ìṣàkópọ̀
   *[other] { $reason }
    }).
draw-not-compacted = Ìjókòó ṣì wà ní nǹkan bí tókìnnì { $after }.
draw-compacted = A ṣàkópọ̀ láti nǹkan bí tókìnnì { $before } sí { $after }. Àkọsílẹ̀ pa gbogbo rẹ̀ mọ́.
draw-profile = Ìpele àṣẹ ti di { $profile }.
draw-wrote = A ti kọ { $paths }.
draw-changes-wait = Àwọn àyípadà ṣì ń dúró, wọn kò sì tíì sí lórí dísíìkì. /review á fi wọ́n hàn.
draw-rewound = Ìjíròrò ti padà sí bó ṣe wà ṣáájú ìyípo { $turn }. Àkọsílẹ̀ pa gbogbo rẹ̀ mọ́.
draw-turn-done = Ìyípo ti parí.
draw-turn-stopped = Ìyípo ti dúró: { $cause }.
draw-refused = A kọ̀ ọ́: { $cause }.
draw-stopped = Ó dúró: { $cause }.
draw-interrupted = A dá a dúró.

## Spending

draw-dollars = ${ $amount }
draw-tokens = tókìnnì { $input } wọlé ({ $cached } láti ibi ìpamọ́), { $output } jáde
draw-tokens-and-cost = { $tokens }, { $cost }
draw-turn-and-session = { $turn }; ìjókòó yìí: { $session }

## Checks

draw-check-class = { $class ->
    [syntax] gírámà
    [type] irúfẹ́
    [test] ìdánwò
    [dependency] ìgbáralé
    [permission] ìyọ̀ǹda
    [network] nẹ́tíwọ́ọ̀kì
    [timeout] àkókò tán
    [resource] ohun èlò
    [runtime] ìṣiṣẹ́
    [other] òmíràn
   *[unknown] { $class }
    }
draw-check-failed = Àyẹ̀wò kùnà ({ $class }): { $detail }
draw-goal-missed = A kò tíì dé àfojúsùn ({ $class }): { $detail }
draw-check-passed = Àyẹ̀wò yege
draw-goal-reached = A ti dé àfojúsùn
draw-command-passes = `{ $command }` ti yege báyìí
draw-passed = { $result }.
draw-passed-changed = { $result }, ṣùgbọ́n lẹ́yìn tí a yí àwọn ìdánwò rẹ̀ padà: { $changed }.
draw-passed-removed = { $result }, ṣùgbọ́n lẹ́yìn tí a yọ àwọn ìdánwò rẹ̀ kúrò: { $removed }.
draw-passed-changed-and-removed = { $result }, ṣùgbọ́n lẹ́yìn tí a yí àwọn ìdánwò rẹ̀ padà: { $changed }; tí a sì yọ: { $removed }.
draw-passed-piped = Àbájáde { $filter } nìyẹn, ó sì ń bo ìkùnà tó ṣáájú rẹ̀. Fi `set -o pipefail;` bẹ̀rẹ̀ àṣẹ náà.
draw-names-and-more = { $names } àti { $count } mìíràn
