### /diff, /undo, /rewind and `palisade undo`.

undo-turn = 会话 { $session } 的第 { $number } 轮
undo-turns = 会话 { $session } 的第 { $first } 至 { $last } 轮
undo-more = 另有 { $count } 项
undo-note-more = { $note }，另有 { $count } 项
undo-nothing-changed = 未做任何更改。

## Nothing to do

undo-usage = /undo 撤销上一轮的更改，`/undo redo` 重做。/rewind 可回到更早。
undo-diff-usage = /diff 显示上一轮的更改，`/diff session` 显示全部，`/diff 3` 显示第 3 轮起的更改。
undo-no-redo = 此会话没有可重做的撤销。
undo-unchanged-since = 从那一轮起没有文件被更改。
undo-no-changes = 此会话没有更改过文件。
undo-no-changes-uncovered = 此会话没有更改过文件；undo.commands 已关闭，因此不包括命令所做的更改。
undo-try-another = { $sentence }`palisade undo` 可撤销其他会话的更改。
undo-folder-no-redo = 此文件夹中没有可重做的撤销
undo-folder-nothing = 此文件夹中没有可撤销的更改
undo-folder-nothing-uncovered = 此文件夹中没有可撤销的更改；undo.commands 已关闭，因此不包括命令所做的更改

## The diff

undo-diff-heading = 以下更改来自{ $turns }。
undo-diff-same = 与{ $turns }之前相比，可撤销的内容没有任何不同。
undo-not-shown = 未显示：{ $cause }
undo-was-now = 原为{ $old }，现为{ $new }

## Doubts

undo-it = 它
undo-doubt-changed = { $name } 此后又被更改过
undo-doubt-shared = { $name } 可能被其他会话更改过
undo-doubt-interrupted = { $name } 被中途停止的命令更改过，或是你之后更改的
undo-doubt-background = { $name } 被后台进程更改过，或是你在其运行期间更改的
undo-doubt-large = { $name } 太大，无法保留副本
undo-doubt-last = { $name } 可能是某个没有副本的文件仅存的内容
undo-busy = 该会话正在运行命令
undo-overlap = 会话 { $session } 当时也在这里工作
undo-risks = 撤销{ $turns }可能丢失其他工作：
undo-ask-go-on = 继续？ y/N:
undo-ask-doubts = a 全部还原, k 保留这些并还原其余, e 逐项选择, N 停止:
undo-ask-restore = y 还原, k 保留, N 停止:
undo-ask-remove = y 删除, k 保留, N 停止:
undo-nobody-to-ask = 未做任何更改。--keep 保留存疑项并还原其余；--force 全部还原。

## What came of it

undo-undid = 已撤销{ $turns }
undo-partly-undid = 已部分撤销{ $turns }
undo-redid = 已重做{ $turns }
undo-partly-redid = 已部分重做{ $turns }
undo-deed-list = { $deed }：
undo-deed-empty = { $deed }，没有需要还原的内容。
undo-restored = 已还原 { $name }
undo-removed = 已删除 { $name }
undo-ref = { $name }（原先{ $value }）
undo-try-again = 请修正后重试，或用 `palisade undo --keep` 跳过。
undo-not-covered = 命令对被忽略的文件或工作区之外所做的更改不在此列。`{ $command }` 可找回这些文件。

## Rewinding

undo-no-turn = 此会话没有可返回的轮次。
undo-unknown-turn = 没有第 { $number } 轮。/rewind 可列出轮次
undo-earlier-turns = 也可以选择更早的 { $count } 轮。
undo-turn-gone = （已不在对话中）
undo-turn-changes = { $count } 项更改
undo-ask-turn = 回到哪一轮之前？
undo-ask-what = 回退 f 文件、c 对话，还是 b 两者？
undo-say-what = 请输入 files、conversation 或 both，例如：/rewind { $number } both
undo-redo-files-alone = 重做只会找回文件，不会找回对话。
undo-fork = 此会话是副本，复制之前的更改会保留。如需撤销，请回退原会话。
