### Notices and causes that lower layers word in English. Each English message is a pattern for one.

## Within approvals

said-loss-ignored = 無視対象のファイルを削除しますが、元に戻すためのコピーがありません
said-loss-stash = stash の作業を削除しますが、元に戻す操作は stash を変更しません
said-loss-commits = どのブランチにもない commit を削除しますが、元に戻すにはそれらが必要です
said-loss-files = { $paths } を元に戻すためのコピーがありません
said-forced = 強制：{ $commit } を上書きします
said-protected = { $word } は保護されています
said-adds-secret = シークレットファイル { $path } を追加します
said-note-deleting = { $part } の削除
said-note-saving = { $part } の保存（内容：「{ $text }」）
said-note-changing = { $part } の変更（新しい内容：「{ $text }」）
said-note = メモ { $word }
said-rule = ルール { $word }
said-note-everywhere = { $part }（すべてのプロジェクト用）
said-note-shared = { $part }（チーム用）
said-note-credential = { $part }（認証情報を含む可能性があります）
said-note-marked = { $part }（信頼できないテキストを読んだ後）

## Folder trust, and keys

said-mcp-server = MCP サーバー { $word }
said-skill = スキル { $word }
said-untrusted-folder = このフォルダーは信頼されていないため、{ $list } を設定できません。`palisade trust` で変更できます。
said-users-key = { $file } では { $key } を設定できません。自分の config.toml に書いてください。
said-in-keychain = キーチェーンにあります。
said-in-file = あなただけが読める { $path } にあります。理由：{ $cause }。

## Why a turn has ended

said-spent = セッションの費用は ${ $spent } で、上限は ${ $limit } です。無料のモデルで続けるか、--spending-limit を上げて --continue してください
said-cut-off = 応答がモデルの出力上限かコンテキストの終わりで途切れました。続けるよう伝えてください
said-withheld = プロバイダーが応答の続行を拒否しました
said-empty = モデルの応答が空でした
said-garbled = モデルが読み取れない形式の呼び出しを繰り返しています。別のモデルか、ネイティブの呼び出しを試してください
said-needs-approval = { $part }には承認が必要です。{ $cause }
said-key-grants = config.toml の `{ $key }` で許可できます
said-repl-asks = REPL なら承認を求められます
said-repl-asks-or-flag = REPL なら承認を求められます。`{ $flag }` では確認なしで実行されます
said-denied-tools = { $tools } が拒否またはブロックされ、その後も成功しませんでした
said-check-still-fails = チェック `{ $command }` はまだ失敗します。試したこと：{ $tried }
said-hook-still-fails = フック { $name } はさらに { $count } 回試しても失敗します

## Notices

said-secret-left-out = シークレットの値をメッセージから除きました。
said-unreadable-call = 読み取れない呼び出しだったため、モデルに伝えました。
said-near-limit = このセッションの費用は ${ $spent } です（上限 ${ $limit }）。
said-near-limit-cheaper = このセッションの費用は ${ $spent } です（上限 ${ $limit }）。`/model { $name }` のほうが安価です。
said-filling = セッションがモデルの { $window } トークンの { $share }% を占めています。{ $most }% で圧縮されます。
said-summarising = これまでの会話を要約しています。
said-summarising-part = { $part }長すぎて全体を読めないため、冒頭付近の一部を省きます。
said-not-summarised = 要約は行われませんでした：{ $cause }。
said-no-summary = モデルが要約を書かなかったため、これまでの会話を切り詰めます。ログには残ります。
said-long-results = 直前の結果がモデルには長すぎるため、先頭だけを残します。
said-long-message = メッセージがモデルには長すぎるため、先頭だけを残します。
said-without-images = 画像なしでセッションを続けます。理由：{ $cause }
said-marked = このセッションは { $source } のテキストを読んだため、新しいホストと、プラグインやシークレットによる変更には承認が必要になります。
said-marked-screen = このセッションは画面のテキストを読んだため、新しいホストと、プラグインやシークレットによる変更には承認が必要になります。
said-irreversible = このコマンドは元に戻せません（{ $cause }）。
said-changing-service = { $service } を変更します：{ $change }
said-rules = ルール：{ $list }
said-rules-changed = { $name }（変更あり）
said-rules-gone = { $name }（なくなりました）
said-context = コンテキスト：{ $paths }
said-context-and-more = コンテキスト：{ $paths } ほか { $count } 件
said-recalled = 思い出したメモ：{ $names }
said-remembered-fix = 修正方法を記憶しました：{ $names }
said-formatted = フォーマッター { $formatter } が { $path } を変更しました。
said-hook-skipped = フック { $name } は実行されません。理由：{ $cause }。
said-hook-failed = フック { $name } が終了ステータス { $code } で失敗したため、モデルに伝えました。
said-verify-hint = 変更をチェックして失敗を修正させるには：/verify { $command }
said-no-such-mention = ファイルが見つからないため、{ $mentions } には何も添付されません。
said-partly-attached = { $mention } は { $line } 行目まで添付しました。続きはモデルが読めます。
said-tried-again = { $model } をもう一度試します。
said-plan-waits = これは計画で、何も変更されていません。実行するには：{ $command }
said-goal-waits = 目標は未達成です。続けるには：{ $command }

## Rules files

said-rules-unused = ルールファイル { $path } は使われません：{ $cause }。
said-rules-cut = ルール全体を { $budget } バイトに収めるため、ルールファイル { $path } を { $whole } バイトから { $kept } バイトに切り詰めました。{ $cause }。
said-too-large = 1 MiB を超えています
said-not-plain = 通常のファイルではありません
said-not-text = テキストではないか、BOM のない UTF-16 です。UTF-8 で保存してください
said-leads-out = プロジェクトの外を指しています
said-leads-to-secret = シークレットファイルを指しています
