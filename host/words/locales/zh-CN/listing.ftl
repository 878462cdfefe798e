### What the REPL's commands list: sessions, roles, notes, the index, models, tasks and the inbox.

listing-deleted = 已删除 { $names }。
listing-and-more = { $names }，另有 { $count } 个
listing-roles-more = 可在 { $user } 或 { $project } 中用 Markdown 文件添加自己的角色。

## Sessions

listing-session-none = 此文件夹没有会话。
listing-session-turns =
    { $count ->
       *[other] 轮
    }
listing-session-renamed = { $id } 已命名为 { $name }。
listing-session-copied = 副本是 { $id }。`palisade --resume { $id }` 可打开它。
listing-session-ask-delete = 永久删除 { $names }？
listing-session-ask-delete-waiting = 永久删除 { $names }，连同待审查的更改？

## Notes

listing-notes-none = 没有笔记。`memory add TEXT` 可保存一条。
listing-notes-no-match = 没有匹配的笔记。
listing-note-saved = 已保存 { $note }。
listing-note-updated = 已更新 { $note }。
listing-note-deleted = 已删除 { $note }。
listing-note-moved = 已将 { $old } 移至 { $new }。
listing-note-known = { $note } 已有相同内容。

## The index

listing-index = 文件：{ $files }。符号：{ $symbols }。本次解析：{ $parsed }，用时 { $seconds } 秒。
listing-index-embedded = 已向量化：{ $done }/{ $total } 个文件。
listing-index-progress = 正在后台建立索引：{ $done }/{ $total } 个文件。
listing-index-busy = 正在后台建立索引。

## Models: the table's six headings, and its cells

listing-model-name = 模型
listing-model-use = 用途
listing-model-window = 窗口
listing-model-calls = 调用方式
listing-model-price = $/M 输入, 输出
listing-model-health = 状态
listing-model-prices = { $input }, { $output }
listing-model-free = 免费
listing-model-ready = 就绪
listing-model-cooling = 因 { $cause } 冷却中，还剩 { $seconds } 秒
listing-model-probing = 因 { $cause } 试探中，还剩 { $seconds } 秒

## The queue's tasks. The first seven are a $state.

listing-task-queued = 排队中
listing-task-running = 运行中
listing-task-waiting = 等待答复
listing-task-done = 已完成
listing-task-failed = 失败
listing-task-cancelled = 已取消
listing-task-applied = 已应用
listing-task-none = 没有任务。`palisade task add PROMPT` 可将任务加入队列。
listing-task-files = { $count } 个文件 +{ $added } -{ $removed }
listing-task-many-files = 至少 { $count } 个文件
listing-task-summary = { $id }：{ $state }（{ $facts }）
listing-task-priority = 优先级 { $priority }
listing-task-base = 基于 { $commit }
listing-task-profile = 权限配置 { $profile }
listing-task-offline = 离线
listing-task-round = 第 { $round } 回合
listing-task-user = 用户 { $user }
listing-task-worker = 运行于 { $worker }
listing-task-cause = 原因：{ $cause }
listing-task-webhook = 有 webhook 失败：{ $cause }
listing-task-no-change = 它没有更改任何文件。
listing-task-apply = { $files }。`palisade task apply { $id }` 可应用。
listing-task-show-apply = { $files }。`palisade task show { $id }` 显示差异，`palisade task apply { $id }` 可应用。
listing-task-question = 允许 { $what }？
listing-task-no-diff = （二进制，或太大而无法显示差异）
listing-task-how-to-answer = 请用 `palisade task approve { $task }` 或 `palisade task deny { $task }` 答复。
listing-task-asks-nothing = 任务 { $id }（{ $state }）没有待答复的问题
listing-task-allowed = 已允许：{ $what }
listing-task-refused = 已拒绝：{ $what }
listing-task-added = 已排队。`palisade task follow { $id }` 可查看进展。
listing-task-uncommitted = 它从 commit { $commit } 开始，不含你未提交的更改。
listing-task-is-cancelled = { $id } 已取消。
listing-task-is-stopping = { $id } 正在停止。
listing-task-continued = { $id } 已排队等待第 { $round } 回合。
listing-task-was-applied = 已应用 { $id }：{ $paths }
listing-task-ask-delete = 永久删除 { $id }，连同尚未应用的差异？

## The inbox

listing-inbox-unread = 收件箱有 { $count } 条未读结果。/inbox 可列出。
listing-inbox-failed = { $source }（失败）
listing-inbox-unknown = 收件箱有 { $count } 条，其中没有 { $wanted }；请给出列表中的编号
listing-inbox-empty = 收件箱是空的。`palisade automation list` 显示哪些自动化会发来结果。
listing-inbox-all-read = 没有未读内容。
listing-inbox-all-read-hint = 没有未读内容。{ $hint }
listing-inbox-cleared = 已移除 { $count } 条。未读的会保留。
