console-said-saved = A ti fi { $path } pamọ́.
console-said-next-start = Ó ti parí. Yóò bẹ̀rẹ̀ iṣẹ́ nígbà tí Palisade bá tún bẹ̀rẹ̀.
console-said-next-session = Ó ti parí. Yóò bẹ̀rẹ̀ iṣẹ́ nígbà tí ìjókòó kọ̀ọ̀kan bá tún bẹ̀rẹ̀.
console-said-automation-off = { $name } wà ní pípa nínú iṣẹ́ àkànṣe yìí.
console-said-automation-on =
    { $name } wà ní títàn nínú iṣẹ́ àkànṣe yìí ({ $work }).
    Ó nílò `palisade serve`, tàbí aago tó ń pe `palisade automation run`.
console-said-unsent = Ìyípo parí kí a tó fi èyí ránṣẹ́: { $text }
console-said-owner-only = olùní nìkan ló lè ṣe èyí

console-said-compact = Ṣàkópọ̀ ìjíròrò, kí àyè lè wà nínú fèrèsé àwòṣe
console-said-init = Jẹ́ kí àwòṣe kọ àkọ́kọ́ AGENTS.md
console-said-undo = Dá àwọn àyípadà tí ìyípo tó kẹ́yìn ṣe sí fáìlì padà
console-said-waiting = Ṣàtúnyẹ̀wò àwọn àyípadà tó ń dúró dè ọ́
console-said-analyze = Gbé iṣẹ́ àkànṣe tàbí apá rẹ̀ yẹ̀ wò: ìgbékalẹ̀, ibi ìṣòro, ewu àti ohun tí a ó kọ́kọ́ ṣe.
console-said-comment = Fi àlàyé kún kóòdù tàbí tún un ṣe, láìyí kóòdù padà.
console-said-commit-message = Kọ ọ̀rọ̀ commit fún àwọn àyípadà, ní àṣà iṣẹ́ àkànṣe náà.
console-said-diagram = Ya àwọn módù, kíláàsì, ìpè, ẹnu ọ̀nà API tàbí ìgbékalẹ̀ dátà, ní Mermaid, PlantUML tàbí ASCII.
console-said-docs = Kọ README, tàbí ìwé àlàyé API, ìgbékalẹ̀ tàbí àwọn ẹ̀yà, ní Markdown tàbí HTML.
console-said-explain = Ṣàlàyé fáìlì, àmì tàbí ẹ̀yà kan, láti inú kóòdù.
console-said-interview = Fi ọ̀rọ̀ wá mi lẹ́nu wò: àwọn ìbéèrè tó ń le sí i lórí kóòdù yìí, lọ́kọ̀ọ̀kan.
console-said-new-skill = Kọ ọgbọ́n kan fún iṣẹ́ àkànṣe yìí, láti inú ìbéèrè tàbí iṣẹ́ tí a ṣẹ̀ṣẹ̀ ṣe.
console-said-optimize = Mú kóòdù yára tàbí fúyẹ́ sí i, nípa wíwọ̀n ọ́n.
console-said-pr-review = Ṣàtúnyẹ̀wò ẹ̀ka kan bí i pull request: àwárí, ewu, àlàfo ìdánwò àti ìdájọ́.
console-said-refactor = Tún kóòdù tò láìyí ohun tó ń ṣe padà.
console-said-review = Ṣàtúnyẹ̀wò àwọn àyípadà tí kò tíì wọ commit, ààlà kan tàbí àwọn fáìlì, pẹ̀lú àwárí lórí ìlà kọ̀ọ̀kan.
console-said-hint-wishes = ÌFẸ́
console-said-hint-undo = keep tàbí redo
console-said-hint-analyze = FÓDÀ tàbí ÀNÍYÀN
console-said-hint-comment = FÁÌLÌ tàbí ÀMÌ
console-said-hint-diagram = KÓKÓ àti ÌRÍSÍ
console-said-hint-explain = FÁÌLÌ, ÀMÌ tàbí ÌBÉÈRÈ
console-said-hint-interview = ÀKÒRÍ
console-said-hint-new-skill = {"["}ohun tó yẹ kó ṣe]
console-said-hint-optimize = IBI àti ẸRÙ IṢẸ́
console-said-hint-pr-review = ÌPÌLẸ̀ tàbí ÌPÌLẸ̀...Ẹ̀KA
console-said-hint-refactor = IBI àti ÀFOJÚSÙN
console-said-hint-review = ÀÀLÀ tàbí FÁÌLÌ

console-said-cleanup = Yọ àwọn ohun àtijọ́ inú àpótí ìwọlé, iṣẹ́ tó ti parí, ìjókòó tó ti kọjá àkókò àti ìpamọ́ àtijọ́ kúrò
console-said-code-health = Àwọn TODO, fáìlì ńlá àti ibi ìṣòro
console-said-daily-summary = Àwọn commit, ìjókòó, iṣẹ́, iye owó àti àṣìṣe ọjọ́ náà
console-said-dependency-check = Àwọn ààlà ẹ̀yà tó ṣí sílẹ̀ tàbí tó léwu
console-said-git-watchdog = Àwọn àyípadà tí a fi sílẹ̀ láìsí commit
console-said-standup = Àwọn commit, fáìlì tí kò tíì wọ commit, àṣìṣe àti tíkẹ́ẹ̀tì tó ṣí sílẹ̀
console-said-tech-news = Ohun tuntun nínú àkójọ orísun ìròyìn RSS àti Atom
console-said-no-feeds = kò ní orísun ìròyìn kankan. Fún un ní àdírẹ́sì RSS tàbí Atom, bí i `palisade automation set { $name } feeds={ $feeds }`, tàbí fún gbogbo iṣẹ́ àkànṣe gẹ́gẹ́ bí `feeds = [...]` lábẹ́ [automations.{ $section }] nínú config.toml
