### What a turn shows.

## Calls

draw-no-name = （名前なし）
draw-and-more = ほか { $count } 件
draw-left-out = … ほか { $count } 行
draw-lines = { $count } 行
draw-lines-so-far = … ここまで { $count } 行
draw-no-diff = { $path } はバイナリか、大きすぎるため差分を表示できません
draw-rejected = 却下：{ $text }
draw-failed = 失敗：{ $text }
draw-denied = ポリシーにより拒否：{ $text }
draw-blocked = サンドボックスがブロック：{ $text }
draw-timed-out = タイムアウト：{ $text }
draw-limited = 上限により停止：{ $text }
draw-cut-short = 中断：{ $text }

## The spinner

draw-spinner = { $seconds } 秒：{ $doing }
draw-waiting = モデルを待機中
draw-thinking = 推論中
draw-writing = 出力中
draw-writing-call = 呼び出しを作成中、{ $bytes } バイト
draw-running = { $tool } を実行中
draw-stop-hint = （Ctrl-C で停止）
draw-typing-hint = 入力で指示を追加

## The course of a turn

draw-silent = モデルから { $seconds } 秒間応答がありません。
draw-retry = { $seconds } 秒後に { $attempt } 回目の再試行：{ $cause }
draw-failover = { $from } が失敗したため { $to } に切り替えます：{ $cause }
draw-prefix-reset = プロンプトキャッシュを作り直します（{ $reason ->
    [model] モデルの変更
    [instructions] 指示の変更
    [repair] 修復
    [compaction] 圧縮
   *[other] { $reason }
    }）。
draw-not-compacted = セッションは約 { $after } トークンのままです。
draw-compacted = 約 { $before } トークンから { $after } トークンに圧縮しました。ログにはすべて残ります。
draw-profile = プロファイルを { $profile } にしました。
draw-wrote = { $paths } を書き込みました。
draw-changes-wait = 未確定の変更があり、ディスクには書き込まれていません。/review で確認できます。
draw-rewound = 会話をターン { $turn } の前に戻しました。ログにはすべて残ります。
draw-turn-done = ターンが完了しました。
draw-turn-stopped = ターンが停止しました：{ $cause }。
draw-refused = 拒否：{ $cause }。
draw-stopped = 停止：{ $cause }。
draw-interrupted = 中断しました。

## Spending

draw-dollars = ${ $amount }
draw-tokens = 入力 { $input } トークン（キャッシュ { $cached }）、出力 { $output }
draw-tokens-and-cost = { $tokens }、{ $cost }
draw-turn-and-session = { $turn }／このセッション：{ $session }

## Checks

draw-check-class = { $class ->
    [syntax] 構文
    [type] 型
    [test] テスト
    [dependency] 依存関係
    [permission] 権限
    [network] ネットワーク
    [timeout] タイムアウト
    [resource] リソース
    [runtime] 実行時
    [other] その他
   *[unknown] { $class }
    }
draw-check-failed = チェックに失敗しました（{ $class }）：{ $detail }
draw-goal-missed = 目標は未達成です（{ $class }）：{ $detail }
draw-check-passed = チェックに合格しました
draw-goal-reached = 目標を達成しました
draw-command-passes = `{ $command }` が通るようになりました
draw-passed = { $result }。
draw-passed-changed = { $result }。ただしテストが変更されています：{ $changed }。
draw-passed-removed = { $result }。ただしテストが削除されています：{ $removed }。
draw-passed-changed-and-removed = { $result }。ただしテストが変更されています：{ $changed }。削除されたもの：{ $removed }。
draw-passed-piped = これは { $filter } の終了ステータスで、その前の失敗は隠れます。コマンドの先頭に `set -o pipefail;` を付けてください。
draw-names-and-more = { $names } ほか { $count } 件
