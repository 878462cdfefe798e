### /diff, /undo, /rewind and `palisade undo`.

undo-turn = セッション { $session } のターン { $number }
undo-turns = セッション { $session } のターン { $first }〜{ $last }
undo-more = ほか { $count } 件
undo-note-more = { $note }、ほか { $count } 件
undo-nothing-changed = 何も変更していません。

## Nothing to do

undo-usage = /undo は直前のターンの変更を元に戻し、`/undo redo` はそれをやり直します。さらに前へは /rewind で戻れます。
undo-diff-usage = /diff は直前のターン、`/diff session` はすべて、`/diff 3` はターン 3 以降の変更を表示します。
undo-no-redo = このセッションにはやり直せる操作がありません。
undo-unchanged-since = そのターン以降に変更されたファイルはありません。
undo-no-changes = このセッションにはファイルの変更がありません。
undo-no-changes-uncovered = このセッションにはファイルの変更がありません。undo.commands がオフのため、コマンドは対象外です。
undo-try-another = { $sentence }ほかのセッションの変更は `palisade undo` で元に戻せます。
undo-folder-no-redo = このフォルダーにはやり直せる操作がありません
undo-folder-nothing = このフォルダーには元に戻せる変更がありません
undo-folder-nothing-uncovered = このフォルダーには元に戻せる変更がありません。undo.commands がオフのため、コマンドは対象外です

## The diff

undo-diff-heading = { $turns } による変更です。
undo-diff-same = 元に戻せる範囲では、{ $turns } の前から変わっていません。
undo-not-shown = 表示しません：{ $cause }
undo-was-now = 以前は{ $old }、現在は{ $new }

## Doubts

undo-it = これ
undo-doubt-changed = { $name } はその後に変更されています
undo-doubt-shared = { $name } は別のセッションが変更した可能性があります
undo-doubt-interrupted = { $name } は途中で止まったコマンドか、その後にあなたが変更しました
undo-doubt-background = { $name } はバックグラウンドのプロセスか、その実行中にあなたが変更しました
undo-doubt-large = { $name } は大きすぎてコピーを残せません
undo-doubt-last = { $name } は、コピーのないファイルの唯一の名残かもしれません
undo-busy = セッションは現在コマンドを実行中です
undo-overlap = セッション { $session } も同時にここで作業していました
undo-risks = { $turns } を元に戻すと、ほかの作業が失われるおそれがあります：
undo-ask-go-on = 続けますか？ y/N:
undo-ask-doubts = a すべて戻す, k これらを残してほかを戻す, e 個別に選ぶ, N 中止:
undo-ask-restore = y 復元, k そのまま, N 中止:
undo-ask-remove = y 削除, k そのまま, N 中止:
undo-nobody-to-ask = 何も変更していません。--keep は疑わしいものを残してほかを戻し、--force はすべて戻します。

## What came of it

undo-undid = { $turns } を元に戻しました
undo-partly-undid = { $turns } を一部だけ元に戻しました
undo-redid = { $turns } をやり直しました
undo-partly-redid = { $turns } を一部だけやり直しました
undo-deed-list = { $deed }：
undo-deed-empty = { $deed }。戻すものはありませんでした。
undo-restored = 復元：{ $name }
undo-removed = 削除：{ $name }
undo-ref = { $name }（以前は { $value }）
undo-try-again = 問題を直して再試行するか、`palisade undo --keep` で飛ばしてください。
undo-not-covered = 無視対象のファイルやワークスペースの外に対するコマンドの操作は対象外です。`{ $command }` でこれらのファイルを取り戻せます。

## Rewinding

undo-no-turn = このセッションには戻れるターンがありません。
undo-unknown-turn = ターン { $number } はありません。/rewind で一覧できます
undo-earlier-turns = これより前の { $count } ターンも選べます。
undo-turn-gone = （会話には残っていません）
undo-turn-changes = 変更 { $count } 件
undo-ask-turn = どのターンの前に戻りますか？
undo-ask-what = f ファイル、c 会話、b 両方のどれを戻しますか？
undo-say-what = files、conversation、both のいずれかを指定してください。例：/rewind { $number } both
undo-redo-files-alone = やり直しで戻るのはファイルだけで、会話は戻りません。
undo-fork = このセッションはコピーのため、コピー前の変更は残ります。戻すには元のセッションを巻き戻してください。
