### The status line, and /context.

status-share = { $share }% / { $window }
status-tokens = { $tokens } トークン
status-cost-of-limit = { $cost } / { $limit }
status-mode = { $mode } モード
status-goal = 目標：{ $goal }
status-indexing = インデックス作成 { $share }%

## /context

status-used = 約 { $used } トークン
status-used-of-window = { $window } トークン中、約 { $used }
status-system = システムプロンプト
status-tools = ツール
status-catalogue = カタログ
status-rules = ルール
status-messages = メッセージ
status-results = ツールの結果
status-images = 画像
status-free = 空き
status-compaction = 90% で圧縮されます。/compact で今すぐ圧縮できます。
status-no-window = ウィンドウの大きさが不明です。`context_tokens` で設定できます。
