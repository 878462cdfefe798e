### The status line, and /context.

status-share = { $share }% nínú { $window }
status-tokens = tókìnnì { $tokens }
status-cost-of-limit = { $cost } nínú { $limit }
status-mode = ipò { $mode }
status-goal = àfojúsùn: { $goal }
status-indexing = atọ́ka { $share }%

## /context

status-used = Nǹkan bí tókìnnì { $used }
status-used-of-window = Nǹkan bí tókìnnì { $used } nínú { $window }
status-system = Ìtọ́ni ètò
status-tools = Irinṣẹ́
status-catalogue = Àkójọ
status-rules = Òfin
status-messages = Ìfiránṣẹ́
status-results = Àbájáde irinṣẹ́
status-images = Àwòrán
status-free = Àyè tó kù
status-compaction = A ó ṣàkópọ̀ rẹ̀ ní 90%, tàbí nísinsìnyí pẹ̀lú /compact.
status-no-window = A kò mọ ìwọ̀n fèrèsé; `context_tokens` ló ń ṣètò rẹ̀.
