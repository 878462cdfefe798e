### What the REPL's commands list: sessions, roles, notes, the index, models, tasks and the inbox.

listing-deleted = { $names } を削除しました。
listing-and-more = { $names }、ほか { $count } 件
listing-roles-more = 独自のロールは { $user } または { $project } に Markdown ファイルとして追加できます。

## Sessions

listing-session-none = このフォルダーにはセッションがありません。
listing-session-turns =
    { $count ->
       *[other] ターン
    }
listing-session-renamed = { $id } の名前を { $name } にしました。
listing-session-copied = コピーは { $id } です。`palisade --resume { $id }` で開けます。
listing-session-ask-delete = { $names } を完全に削除しますか？
listing-session-ask-delete-waiting = レビュー待ちの変更も含めて、{ $names } を完全に削除しますか？

## Notes

listing-notes-none = メモはありません。`memory add TEXT` で保存できます。
listing-notes-no-match = 一致するメモはありません。
listing-note-saved = { $note } を保存しました。
listing-note-updated = { $note } を更新しました。
listing-note-deleted = { $note } を削除しました。
listing-note-moved = { $old } を { $new } に移動しました。
listing-note-known = 同じ内容が { $note } にあります。

## The index

listing-index = ファイル：{ $files }。シンボル：{ $symbols }。今回の解析：{ $parsed }（{ $seconds } 秒）。
listing-index-embedded = 埋め込み済み：{ $done }/{ $total } ファイル。
listing-index-progress = バックグラウンドでインデックスを作成中：{ $done }/{ $total } ファイル。
listing-index-busy = バックグラウンドでインデックスを作成中です。

## Models: the table's six headings, and its cells

listing-model-name = モデル
listing-model-use = 用途
listing-model-window = ウィンドウ
listing-model-calls = 呼び出し
listing-model-price = $/M 入力, 出力
listing-model-health = 状態
listing-model-prices = { $input }, { $output }
listing-model-free = 無料
listing-model-ready = 利用可能
listing-model-cooling = { $cause } のため休止中、残り { $seconds } 秒
listing-model-probing = { $cause } のため試行中、残り { $seconds } 秒

## The queue's tasks. The first seven are a $state.

listing-task-queued = 待機中
listing-task-running = 実行中
listing-task-waiting = 回答待ち
listing-task-done = 完了
listing-task-failed = 失敗
listing-task-cancelled = キャンセル済み
listing-task-applied = 適用済み
listing-task-none = タスクはありません。`palisade task add PROMPT` でキューに追加できます。
listing-task-files = { $count } ファイル +{ $added } -{ $removed }
listing-task-many-files = { $count } ファイル以上
listing-task-summary = { $id }：{ $state }（{ $facts }）
listing-task-priority = 優先度 { $priority }
listing-task-base = 起点 { $commit }
listing-task-profile = { $profile } プロファイル
listing-task-offline = オフライン
listing-task-round = { $round } 回目
listing-task-user = ユーザー { $user }
listing-task-worker = 実行先 { $worker }
listing-task-cause = 原因：{ $cause }
listing-task-webhook = Webhook が失敗しました：{ $cause }
listing-task-no-change = 変更されたファイルはありません。
listing-task-apply = { $files }。`palisade task apply { $id }` で適用できます。
listing-task-show-apply = { $files }。`palisade task show { $id }` で差分を表示し、`palisade task apply { $id }` で適用できます。
listing-task-question = { $what } を許可しますか？
listing-task-no-diff = （バイナリ、または大きすぎて差分を表示できません）
listing-task-how-to-answer = `palisade task approve { $task }` または `palisade task deny { $task }` で回答してください。
listing-task-asks-nothing = タスク { $id }（{ $state }）からの質問はありません
listing-task-allowed = 許可しました：{ $what }
listing-task-refused = 拒否しました：{ $what }
listing-task-added = キューに追加しました。`palisade task follow { $id }` で進行を確認できます。
listing-task-uncommitted = コミット { $commit } から開始します。未コミットの変更は含まれません。
listing-task-is-cancelled = { $id } をキャンセルしました。
listing-task-is-stopping = { $id } を停止しています。
listing-task-continued = { $id } の { $round } 回目をキューに追加しました。
listing-task-was-applied = { $id } を適用しました：{ $paths }
listing-task-ask-delete = 未適用の差分も含めて、{ $id } を完全に削除しますか？

## The inbox

listing-inbox-unread = 受信トレイに未読の結果が { $count } 件あります。/inbox で一覧できます。
listing-inbox-failed = { $source }（失敗）
listing-inbox-unknown = 受信トレイの { $count } 件に { $wanted } はありません。一覧の番号を指定してください
listing-inbox-empty = 受信トレイは空です。結果を届ける自動化は `palisade automation list` で確認できます。
listing-inbox-all-read = 未読はありません。
listing-inbox-all-read-hint = 未読はありません。{ $hint }
listing-inbox-cleared = { $count } 件を削除しました。未読のものは残ります。
