### What the REPL's commands pass on from layers that word it in English. Each English message is a pattern.


## The guard

said-repl-guard-calls = ターンがツール呼び出しの上限 { $count } 回に達しました（--max-tool-calls）
said-repl-guard-tool = ターンが { $tool } の呼び出しの上限 { $count } 回に達しました（guard.tools）
said-repl-guard-events = ターンがイベントの上限 { $count } 件に達しました（guard.events）
said-repl-guard-time = ターンがユーザー不在の上限 { $count } 秒に達しました（guard.time_s）
said-repl-guard-stuck = ターンが行き詰まっているようです。{ $cause }が進展なく { $count } 回続きました（guard.repeats）
said-repl-guard-same-edit = { $path } への同じ編集
said-repl-guard-same-error = { $word } の同じエラー
said-repl-guard-same-call = 同じ { $word } の呼び出し
said-repl-guard-unread-call = 読み取れない呼び出し
said-repl-guard-same-answer = 何も解決しない応答
said-repl-guard-say-go-on = { $cause }。続けるには「続けて」と伝えてください
said-repl-guard-continue = { $cause }。--continue でここから再開できます

## What has happened to a file, and why its diff is not shown

said-repl-new-file = 新規ファイル
said-repl-new-folder = 新規フォルダー
said-repl-new-link = { $path } への新規リンク
said-repl-new-ref = 新規、{ $part }
said-repl-removed-ref = 削除、以前は { $part }
said-repl-ref-at = { $word }
said-repl-ref-on = { $word }
said-repl-file = ファイル
said-repl-folder = フォルダー
said-repl-link = { $path } へのリンク
said-repl-removed = 削除
said-repl-changed = 変更
said-repl-mode = 権限 { $word } から { $new } へ
said-repl-changed-mode = 変更、権限 { $word } から { $new } へ
said-repl-large-or-special = 大きすぎるか、通常のファイルではありません
said-repl-cannot-be-read = 読み取れません
said-repl-secret = シークレット

## A file's flaws, for the index too

said-repl-large = 大きすぎる
said-repl-binary = バイナリ
said-repl-generated = 自動生成
said-repl-minified = ミニファイ済み
said-repl-syntax-errors = 構文エラー
said-repl-too-deep = 入れ子が深すぎる
said-repl-too-slow = 解析が遅すぎる
said-repl-unreadable = 読み取り不可

## What undo leaves as it is

said-repl-why-ignored = 無視対象
said-repl-why-git = git の管理下
said-repl-why-large = undo.max_file_mb 超過
said-repl-why-full = スナップショットの上限超過
said-repl-why-special = 通常のファイル以外
said-repl-left-moved = 移動されましたがコピーがないため（{ $cause }）、手動で戻してください：{ $names }
said-repl-left-removed = 削除されましたがコピーがないため（{ $cause }）、復元しません：{ $names }
said-repl-left-changed = 変更されましたがコピーがないため（{ $cause }）、復元しません：{ $names }
said-repl-left-new = 新規でコピーがないため（{ $cause }）、そのまま残します：{ $names }
said-repl-left-unread = 読み取れないため（{ $cause }）、そのままにします：{ $names }
said-repl-left-stash = stash は元に戻しません。一番上にあったエントリを取り戻すには：{ $command }
said-repl-left-stash-grown = stash は元に戻しません。エントリが 1 つ増えています：{ $names }
said-repl-left-remote = push や fetch は元に戻しません：{ $names }
said-repl-left-no-commit = git にコミットが残っていないため、復元しません：{ $names }
said-repl-left-no-copy = undo.max_history_mb に収めるためコピーを削除済みで、復元できません：{ $names }
said-repl-left-protected = サンドボックスの外で実行されるおそれがあるため、復元しません：{ $names }
said-repl-left-kept = 現在のまま残しました：{ $names }
said-repl-left-occupied = 新規ですが、ほかのファイルがあるため残します：{ $names }
said-repl-left-index = git のインデックスは変更していません。`git status` にステージ済みの変更が出る場合は `git reset -q` で消せます。
said-repl-left-just-changed = { $name } はたった今変更されたため、そのままにします。
said-repl-put-back = { $name } を戻せません：{ $cause }。
said-repl-file-in-the-way = 親フォルダーのあった場所にファイルかリンクがあります
said-repl-folder-in-the-way = その場所に、ほかのファイルの入ったフォルダーがあります
said-repl-model-not-told = そのセッションのモデルには伝わっていません。次のメッセージで伝えてください（{ $cause }）。

## /rules

said-repl-rules-none = ルールはまだありません。/init で AGENTS.md を下書きできます。
said-repl-rules-loaded = { $path } は読み込み済み：{ $count } バイト
said-repl-rules-named = { $path } は名前だけをモデルに伝え、必要なときに読ませます
said-repl-rules-same = { $word } は { $other } と同じ内容です
said-repl-rules-waits = { $path } は { $paths } の作業時に有効になります
said-repl-rules-off = { $word } はオフです
said-repl-rules-empty = { $path } 自体には本文がありません
said-repl-rules-unused = { $word } は使われません：{ $cause }
said-repl-rules-cut = { $word } はルール全体の枠 { $budget } バイトに収めるため、{ $whole } バイト中 { $kept } バイトに切り詰めました。{ $cause }
said-repl-rules-total = 合計 { $used }/{ $budget } バイト。サブフォルダーのルールは、そこで初めて作業するときに読み込みます。

## Sessions

said-repl-no-session = このフォルダーにセッション { $name } はありません。`palisade session list` で一覧できます
said-repl-no-sessions = このフォルダーにはセッションがありません
said-repl-many-sessions = { $name } に一致するセッションが { $count } 件あります。ID をもう少し長く指定してください
said-repl-bad-name = 名前は 1 行、{ $count } 文字以内にしてください
said-repl-name-taken = { $name } はすでに { $word } の名前です。別の名前にしてください
said-repl-session-open = { $word } は別の Palisade で開かれています。先にそちらを閉じてください
said-repl-cannot-resume = { $name } を再開できません：{ $cause }
said-repl-cannot-write = { $path } に書き込めません：{ $cause }
said-repl-name-in-use = すでに存在します。別の名前を選んでください
said-repl-stays-with = セッションは引き続き { $model } を使います。変更するには --model または /model を使ってください。
said-repl-was-with = このセッションは { $model } を使っていました（{ $cause }）。別のモデルで続けるには --model NAME を付けて再開してください
said-repl-no-provider = プロバイダーが未設定です
said-repl-unreadable-session = { $path } に読み取れるセッションがないため、1 つ前のものを開きました。

## Review, folders and pictures

said-repl-waits-elsewhere = 別のセッションにレビュー待ちの変更があります。/resume { $id } のあと /review を実行してください。
said-repl-waits-here = 以前の変更がレビュー待ちです。/review で表示できます。
said-repl-waits-for-repl = 以前の変更がレビュー待ちです。レビューには REPL が必要です。
said-repl-waits-still = レビュー待ちで未書き込みの変更があります。`palisade --resume { $id }` のあと /review を実行してください。
said-repl-cannot-send = { $path } を送信できません：{ $cause }
said-repl-not-a-file = ファイルではありません
said-repl-not-a-picture = PNG、JPEG、GIF、WebP のいずれでもありません
said-repl-picture-damaged = 破損しているか、途中で切れています
said-repl-picture-bytes = { $size } バイトありますが、上限は { $limit } です
said-repl-picture-pixels = { $width }×{ $height } ピクセルですが、1 辺の上限は { $limit } です
said-repl-cannot-add-folder = フォルダー { $path } を追加できません：{ $cause }
said-repl-not-a-folder = フォルダーではありません
said-repl-path-not-utf8 = パスが UTF-8 ではありません
said-repl-many-folders = 追加フォルダーは 1 セッションに { $count } 個までです
said-repl-folder-within = すでに { $path } の一部としてセッションに含まれています
said-repl-folder-around = セッションにある { $path } を含んでいます。そのフォルダーで Palisade を起動してください
said-repl-folder-runs = 中身があとでサンドボックスの外で実行されます
said-repl-folder-lost = フォルダーを 1 つ除いてセッションを続けます：{ $cause }
said-repl-folder-elsewhere = { $path } は現在別の場所を指しています
said-repl-own-files = このフォルダーには { $path } など Palisade 自身のファイルがあります。保護のため、そこへ至るフォルダー（ここを含む）ではコマンドがファイルを作成・削除できません。プロジェクトのフォルダーで起動すれば避けられます。

## Messages, commands and the editor

said-repl-long-message = メッセージは 1 MiB までです。テキストをファイルに保存し、その名前を指定してください
said-repl-empty-range = { $mention } に該当する行はありません。行番号は 1 から数え、@{ $path }:10-40 のように開始行を先に書きます
said-repl-long-command = コマンドは 16 KiB までです。スクリプトにしてください
said-repl-no-editor = { $program } を実行できません（{ $cause }）。EDITOR を設定してください
said-repl-editor-failed = { $word } が終了ステータス { $count } で終了しました
said-repl-os-missing = そのようなファイルやフォルダーはありません
said-repl-os-denied = 権限がありません
said-repl-os-exists = ファイルがすでにあります

## Roles, notes, tasks, pages and tickets

said-repl-role-left-out = { $path } のロールは除外しました：{ $cause }。
said-repl-role-name-taken = その名前は使用済みです。別の名前にしてください
said-repl-role-no-description = フロントマターに `description` が必要です
said-repl-role-no-instructions = 指示が書かれていません
said-repl-no-note = { $name } というメモはありません。名前は検索で確認できます。
said-repl-which-note = { $one } と { $other } のどちらかを指定してください。
said-repl-not-a-note = { $path } はメモとして使われません：{ $cause }。
said-repl-no-shared-store = 共有ストアがありません。config.toml の [memory.postgres] で指定できます。
said-repl-not-synced = 共有メモは同期されていません：{ $cause }。
said-repl-no-open-tasks = 未完了のタスクはありません。
said-repl-finished-tasks = [完了済み { $count } 件。`all` で表示できます。]
said-repl-no-page = このプロジェクトで読んだページはありません。
said-repl-pages-cleared = 履歴とキャッシュを空にしました。
said-repl-no-task = タスク { $id } はありません。`palisade task list` で一覧できます
said-repl-many-tasks = { $id } で始まるタスクが { $count } 件あります。ID をもう少し長く指定してください
said-repl-no-tracker = チケット管理システムが未接続です。`palisade connect jira`（または gitlab、github、linear）で接続できます
said-repl-no-ticket = あなたに割り当てられた未完了のチケットはありません。キーで任意のチケットを指定できます。
said-repl-ticket-number = 1 から { $count } の番号を入力してください。空欄で終了します。
said-repl-two-tickets = { $other } と { $one } の両方に { $key } があります。{ $example } のように指定してください
said-repl-said-no = 「いいえ」が選ばれたため、何も変更していません
said-repl-nobody-to-ask = 確認できる相手がいないため、何も変更していません。--yes で同意できます
said-repl-no-such-to-do = タスク #{ $id } はありません。/tasks で一覧できます。
said-repl-no-repository = タスクは git のワークツリーで動きますが、{ $path } はリポジトリの中にありません。`git init` を実行してコミットしてください
said-repl-no-commit = タスクはコミットから始まりますが、このリポジトリにはありません。先にコミットしてください
said-repl-shorten-or-window = 短くするか、ウィンドウの大きいモデルを使ってください
said-repl-shorten-or-budget = 短くするか、`rules.budget_kib` を増やしてください
said-repl-cannot-read = { $path } を読み取れません：{ $cause }
