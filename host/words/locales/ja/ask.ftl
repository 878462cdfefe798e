### Questions: approvals and folder trust. The letters that answer them are the same in every language.

ask-yes-words = はい
ask-no-words = いいえ ん
ask-prompt = { $question }：
ask-allow = { $need }：許可しますか？
ask-allow-and-rerun = { $need }：許可しますか？コマンドは最初から実行し直されます。
ask-allow-change = { $service } へのこの変更を許可しますか？
ask-once = 今回のみ
ask-always = ここでは常に許可
ask-edit = 編集
ask-reject = [理由] いいえ
ask-no-answer = 回答として読み取れません。いずれかの英字で始めてください。上矢印キーで入力を呼び戻せます。

## Folder trust

ask-folder-wants = このフォルダーは、あなたの設定が許可する以上のことを求めています：
ask-trust = 変更されるまで信頼しますか？
ask-trusted = 設定が変更されるまでこのフォルダーを信頼します。次の内容が有効になりました：
ask-untrusted = このフォルダーは信頼されていません。
ask-nothing-to-trust = このフォルダーに信頼が必要なものはありません。
