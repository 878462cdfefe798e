### Questions: approvals and folder trust. The letters that answer them are the same in every language.

ask-yes-words = bẹ́ẹ̀ni bẹẹni beeni
ask-no-words = rárá rara
ask-prompt = { $question }:
ask-allow = Ṣé o gbà láàyè: { $need }?
ask-allow-and-rerun = Ṣé o gbà láàyè: { $need }? Àṣẹ náà yóò tún bẹ̀rẹ̀ láti ìbẹ̀rẹ̀.
ask-allow-change = Ṣé o gba àyípadà yìí sí { $service } láàyè?
ask-once = lẹ́ẹ̀kan
ask-always = nígbà gbogbo níbí
ask-edit = ṣàtúnṣe
ask-reject = [ìdí] rárá
ask-no-answer = Ìyẹn kì í ṣe èsì. Bẹ̀rẹ̀ pẹ̀lú ọ̀kan nínú àwọn lẹ́tà náà; ọfà òkè á mú un padà.

## Folder trust

ask-folder-wants = Fódà yìí ń béèrè ju ohun tí ètò rẹ gbà láàyè lọ:
ask-trust = Ṣé o fọkàn tán an títí yóò fi yí padà?
ask-trusted = A fọkàn tán fódà yìí títí ètò rẹ̀ yóò fi yí padà, nítorí náà ìwọ̀nyí ti ń ṣiṣẹ́:
ask-untrusted = A kò fọkàn tán fódà yìí.
ask-nothing-to-trust = Kò sí ohun tó nílò ìfọkàntán nínú fódà yìí.
