### The REPL: its greeting, its prompt, and what its commands answer.

repl-needs-terminal = REPL には端末が必要です。スクリプトやパイプでは `palisade run` を使ってください
repl-greeting = Palisade { $version }（{ $folder }）
repl-greeting-model = { $model }、{ $profile } プロファイル。/help でコマンドを一覧できます。
repl-continuing = 前回の続きです：
repl-takes-nothing = { $command } に引数はありません。
repl-no-command = { $word } はコマンドではありません。一覧は /help で、メッセージとして送るには \{ $word } と入力します。
repl-did-you-mean = { $command } のことですか？
repl-name-file = ファイルを指定してください。例：{ $example }
repl-image-attached = { $name } は次のメッセージと一緒に送られます。
repl-image-limit = 1 つのメッセージに添付できる画像は { $count } 枚までです。送信してから、残りを次のメッセージに追加してください。
repl-build-stays = 以前のビルドを使い続けます：{ $cause }
repl-interrupted = 中断しました。

## Typing

repl-not-utf8 = 入力が UTF-8 ではありません。端末を UTF-8 に設定して、もう一度入力してください。
repl-how-to-leave = 終了するには Ctrl-D または /exit です。
repl-given-back = { $cause }。
repl-not-run = 実行せず履歴に残しました：{ $line }
repl-not-sent = 未送信：{ $text }
repl-not-sent-yet = まだ未送信：{ $text }
repl-menu-more = Tab で残りの候補へ
repl-keys-take-back = ↑ で取り消し · Esc で停止
repl-keys-complete = Tab で補完
repl-keys-steer = Enter で指示 · Tab で予約 · Esc で停止
repl-keys-queue = Enter で予約 · Esc で停止
repl-waiting-step = 次のステップ：{ $text }
repl-waiting-queued = 予約済み：{ $text }
repl-waiting-more = ほか { $count } 件が待機中
repl-paste-name = テキスト { $number }
repl-paste-characters = { $count } 文字
repl-paste-lines = { $count } 行
repl-paste-broken = ラベルが書き換えられています。削除するか、{ $label } に戻してください
repl-edit-failed = メッセージは元のままです：{ $cause }
repl-edit-not-utf8 = UTF-8 ではありません
repl-edit-kept = 保存した内容は { $path } に残っています：{ $cause }。
repl-keymap = キー割り当ては { $name } です。
repl-keymap-unknown = そのキー割り当てはありません。emacs か vi を指定してください
repl-keymap-now = キー割り当てを { $name } にしました。保存するには：palisade config set keymap { $name }
repl-language-hint = /language CODE でモデルの応答も含めて切り替わります。/language auto はロケールに従います。
repl-language-unknown = その言語はありません。{ $codes } のいずれか、またはロケールに従う auto を指定してください。
repl-language-now = 言語を{ $name }にしました。保存するには：palisade config set language { $code }

## The user's own commands

repl-bang-note = サンドボックスの外で実行します。!! なら出力をモデルに渡します。
repl-bang-note-shared = サンドボックスの外で実行します。出力はモデルに渡します。
repl-bang-name = コマンドを指定してください。例：!git status。!! なら出力をモデルに渡します。
repl-bang-ask = この { $count } 行をサンドボックスの外のシェルで実行しますか？
repl-bang-no-shell = シェル { $shell } を実行できません
repl-bang-status = 終了ステータス { $code } で終了しました。
repl-bang-signal = シグナル { $signal } で終了しました。
repl-bang-cd = コマンドは毎回ワークスペースから始まります。別のフォルダーは /folder で追加できます。
repl-bang-shared = 出力は次のメッセージと一緒に送られます。

## Sessions, profiles and folders

repl-session-new = 新しいセッションです。
repl-session-same = それは現在のセッションです。
repl-session-resumed = セッション { $session }（{ $profile } プロファイル）です。
repl-session-empty = このセッションにはまだメッセージがありません。
repl-session-copy = これはコピーです。`/resume { $id }` で戻れます。
repl-session-renamed = このセッションの名前を { $name } にしました。
repl-wrote = { $file } に書き出しました。
repl-profile = プロファイルは { $profile } です。
repl-profile-unknown = そのプロファイルはありません。restricted、standard、trusted から選んでください。
repl-folder-name = フォルダーを指定してください。例：/folder { $verb } ../library
repl-folder-unknown = { $folder } はこのセッションの追加フォルダーではありません。
repl-folder-list = このセッションの作業場所：
repl-init-exists = { $name } はすでにあるため、/init では変更しません。変更はメッセージで依頼してください。

## Modes, goals, checks, plans and the guard

repl-mode = モードは { $mode } です：{ $meaning }。
repl-mode-now = モードを { $mode } にしました：{ $meaning }。
repl-mode-agent = 作業を実行します
repl-mode-ask = 回答のみで、何も変更できません
repl-mode-plan = 提案のみで、承認するまで何も変更できません
repl-mode-unknown = そのモードはありません。agent、ask、plan から選んでください。
repl-goal-none = 目標はありません。`/goal cargo test` とすると、成功するまで作業を続けます。
repl-goal = 目標は `{ $goal }` の成功です。/goal off で解除できます。
repl-goal-dropped = 目標を解除しました。
repl-goal-refused = 目標にできません：{ $cause }。
repl-goal-first = 目標にはファイルの変更が必要です。先に { $command } を実行してください。
repl-verify-refused = チェックにできません：{ $cause }。
repl-verify = 編集後に `{ $command }` を実行します。/verify off で止められます。
repl-verify-now = 終了するまで、編集後に `{ $command }` を実行します。保存するには .palisade/config.toml に verify.command を設定します。
repl-verify-none = 編集後には何も実行しません。`/verify { $command }` で設定できます。
repl-plan-ask = この計画を実行しますか？
repl-plan-yes = はい
repl-plan-revise = <内容> 修正
repl-plan-no = いいえ
repl-plan-say-what = 変更点を書いてください。例：r 古い API は残す
repl-plan-rejected = 何も変更していません。モードは plan のままです。/mode agent で抜けられます。
repl-guard-paused = 一時停止しました：{ $cause }。
repl-guard-go-on = 続行
repl-guard-stop = 停止
repl-guard-instead = <指示> 代わりにそれを実行

## Models

repl-model-spent = このセッション：{ $spending }。
repl-model-spent-of = このセッション：{ $spending }。上限は ${ $limit } です。
repl-model-cheaper = `/model { $name }` のほうが安価です。
repl-model-hint = /model NUMBER または NAME で切り替えます。/model failover で障害時の代替モデルを設定できます。
repl-model-no-number = その番号は一覧にありません。
repl-model-unknown = { $provider } に { $name } というチャットモデルはありません。/model で一覧できます。
repl-model-now-free = モデルを { $name }（{ $address }）にしました。無料です。
repl-model-now-priced = モデルを { $name }（{ $address }）にしました。100 万トークンあたり入力 ${ $input }、出力 ${ $output } です。
repl-model-now-unpriced = モデルを { $name }（{ $address }）にしました。価格表には載っていません。
repl-failover-none = ほかに使えるプロバイダーがありません。モデルを指定してください：/model failover NAME NAME
repl-failover-then = { $first }、次に { $next }
repl-failover-ask = モデルの障害時に、このセッションを { $models } に送りますか？
repl-failover-now = 代替モデルを { $list } にしました。保存するには：palisade config set failover '{ $list }'

## Jobs, tasks, notes, pages, tickets and skills

repl-job-name = `/jobs stop web` のようにジョブを指定するか、`/jobs stop all` を使ってください。
repl-job-unknown = { $name } というジョブはありません。/jobs で一覧できます。
repl-job-none = バックグラウンドで実行中のものはありません。
repl-job-stopped = { $name } を停止しました。
repl-job-exited = ステータス { $code } で終了
repl-job-killed = シグナル { $signal } で強制終了
repl-job-seconds = { $seconds } 秒間実行中
repl-job-minutes = { $minutes } 分間実行中
repl-job-shell = シェル
repl-job-silent = 出力はありません。
repl-tasks-number = タスクを番号で指定してください。例：/tasks { $verb } 3
repl-tasks-usage = 使い方：/tasks、/tasks all、/tasks add TITLE、/tasks done ID、/tasks remove ID。
repl-tasks-added = 追加しました：{ $task }
repl-tasks-updated = 更新しました：{ $task }
repl-tasks-removed = 削除しました：{ $task }
repl-queue-usage = 使い方：/queue、/queue add PROMPT、/queue show|cancel|apply|approve|delete ID、/queue continue ID PROMPT、/queue deny ID REASON。
repl-queue-priorities = 優先度は user、scheduled、background のいずれかです。
repl-inbox-hint = /inbox NUMBER で 1 件を表示し、/inbox all ですべてを一覧します。
repl-memory-usage = 使い方：/memory、/memory search WORDS、/memory show|remove NAME、/memory add TEXT、/memory update NAME TEXT、/memory sync。本文の前に --kind knowledge|rule|decision|experience、--scope project|user|local|shared、--tags A,B を指定できます。
repl-read-name = ページを指定してください。例：/read fresh example.com/docs
repl-read-unknown = 履歴に { $number } 番のページはありません。/read で一覧できます。
repl-ticket-ask = どれを始めますか？
repl-ticket-started = 現在のブランチは { $branch } です。チケットは次のメッセージと一緒に送られます。
repl-skill-lacks = { $skill } には { $programs } が必要ですが、このマシンにはありません。
repl-skill-lacks-install = { $skill } には { $programs } が必要ですが、このマシンにはありません。次のコマンドでインストールできます：
repl-skill-run-install = ここで、サンドボックスの外で実行しますか？

## Reviewing changes

repl-review-unknown = そのモードはありません。レビューは off、each、set のいずれかです。
repl-review-off = レビューはオフです。`/review each` は変更ごとに、`/review set` はまとめて確認します。
repl-review-each = レビューはオンです。ファイルの変更もコマンドも、1 つずつ確認を待ちます。
repl-review-set = レビューはオンです。ファイルの変更はまとめて、コマンドは 1 つずつ確認します。
repl-review-ask-all = この { $count } 個のファイルへの変更を受け入れますか？
repl-review-ask-file = { $name } への変更を受け入れますか？
repl-review-ask-hunk = { $name } のハンク { $number }/{ $total } を受け入れますか？
repl-review-accept-all = すべて受け入れ
repl-review-by-file = ファイルごと
repl-review-reject-all = [理由] すべて却下
repl-review-accept = 受け入れ
repl-review-by-hunk = ハンクごと
repl-review-edit = 編集
repl-review-reject = [理由] 却下
repl-review-binary = バイナリまたは別の文字コード、{ $before } バイトから { $after } バイトへ
repl-review-new-file = { $name }（新規、{ $size }）
repl-review-removed-file = { $name }（削除、{ $size }）
repl-review-line = { $number } 行目
repl-review-more-lines = ほか { $count } 行は表示していません。`e` で新しいテキストを開けます。
repl-review-more-bytes = ほか { $count } バイト
repl-review-no-newline = 末尾に改行なし
repl-review-edit-unchanged = 編集はありません。変更されずに保存されました。
repl-review-edit-failed = 編集はありません：{ $cause }。
