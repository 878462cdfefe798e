### What the REPL's commands pass on from layers that word it in English. Each English message is a pattern.


## The guard

said-repl-guard-calls = 本轮已达到 { $count } 次工具调用的上限（--max-tool-calls）
said-repl-guard-tool = 本轮已达到调用 { $tool } { $count } 次的上限（guard.tools）
said-repl-guard-events = 本轮已达到 { $count } 个事件的上限（guard.events）
said-repl-guard-time = 本轮已达到无人参与 { $count } 秒的上限（guard.time_s）
said-repl-guard-stuck = 本轮似乎卡住了：{ $cause }出现了 { $count } 次，毫无进展（guard.repeats）
said-repl-guard-same-edit = 对 { $path } 的相同编辑
said-repl-guard-same-error = 来自 { $word } 的相同错误
said-repl-guard-same-call = 相同的 { $word } 调用
said-repl-guard-unread-call = 无法解析的调用
said-repl-guard-same-answer = 未解决任何问题的回复
said-repl-guard-say-go-on = { $cause }；输入“继续”即可继续
said-repl-guard-continue = { $cause }；--continue 可从这里继续

## What has happened to a file, and why its diff is not shown

said-repl-new-file = 新文件
said-repl-new-folder = 新文件夹
said-repl-new-link = 指向 { $path } 的新链接
said-repl-new-ref = 新建，{ $part }
said-repl-removed-ref = 已删除，原先{ $part }
said-repl-ref-at = 位于 { $word }
said-repl-ref-on = 位于 { $word }
said-repl-file = 文件
said-repl-folder = 文件夹
said-repl-link = 指向 { $path } 的链接
said-repl-removed = 已删除
said-repl-changed = 已更改
said-repl-mode = 权限从 { $word } 改为 { $new }
said-repl-changed-mode = 已更改，权限从 { $word } 改为 { $new }
said-repl-large-or-special = 太大，或不是普通文件
said-repl-cannot-be-read = 无法读取
said-repl-secret = 机密

## A file's flaws, for the index too

said-repl-large = 太大
said-repl-binary = 二进制
said-repl-generated = 自动生成
said-repl-minified = 已压缩
said-repl-syntax-errors = 语法错误
said-repl-too-deep = 嵌套过深
said-repl-too-slow = 解析太慢
said-repl-unreadable = 不可读

## What undo leaves as it is

said-repl-why-ignored = 被忽略
said-repl-why-git = 属于 git 自身
said-repl-why-large = 超过 undo.max_file_mb
said-repl-why-full = 超出快照上限
said-repl-why-special = 不是普通文件
said-repl-left-moved = 已移动且没有副本（{ $cause }），请自行移回：{ $names }
said-repl-left-removed = 已删除且没有副本（{ $cause }），因此未还原：{ $names }
said-repl-left-changed = 已更改且没有副本（{ $cause }），因此未还原：{ $names }
said-repl-left-new = 新建且没有副本（{ $cause }），因此保留：{ $names }
said-repl-left-unread = 无法读取（{ $cause }），因此保持原样：{ $names }
said-repl-left-stash = 撤销从不改动 stash。要找回原先最上面的条目：{ $command }
said-repl-left-stash-grown = 撤销从不改动 stash，它多了一个条目：{ $names }
said-repl-left-remote = push 或 fetch 不会被撤销：{ $names }
said-repl-left-no-commit = 未还原，因为 git 中已没有该 commit：{ $names }
said-repl-left-no-copy = 未还原，因为副本已因 undo.max_history_mb 的限制被清除：{ $names }
said-repl-left-protected = 未还原，因为它可能在沙箱外运行：{ $names }
said-repl-left-kept = 保持现状：{ $names }
said-repl-left-occupied = 虽是新建的，但其中有其他文件，因此保留：{ $names }
said-repl-left-index = git 的暂存区未改动。如果 `git status` 显示有已暂存的更改，`git reset -q` 可清除。
said-repl-left-just-changed = { $name } 刚刚被更改，因此保持原样。
said-repl-put-back = 无法还原 { $name }：{ $cause }。
said-repl-file-in-the-way = 它原先的某个文件夹位置上现在是文件或链接
said-repl-folder-in-the-way = 该位置是一个含有其他文件的文件夹
said-repl-model-not-told = 该会话的模型并不知情，请在那里的下一条消息中告诉它（{ $cause }）。

## /rules

said-repl-rules-none = 目前没有规则。/init 可起草 AGENTS.md。
said-repl-rules-loaded = { $path } 已加载：{ $count } 字节
said-repl-rules-named = { $path } 已告知模型，需要时它会读取
said-repl-rules-same = { $word } 与 { $other } 相同
said-repl-rules-waits = { $path } 将在处理 { $paths } 时生效
said-repl-rules-off = { $word } 已关闭
said-repl-rules-empty = { $path } 没有自己的内容
said-repl-rules-unused = { $word } 未被使用：{ $cause }
said-repl-rules-cut = { $word } 从 { $whole } 字节截至 { $kept } 字节，以符合全部规则 { $budget } 字节的预算；{ $cause }
said-repl-rules-total = 共 { $used }/{ $budget } 字节。子文件夹的规则会在首次处理该处时加载。

## Sessions

said-repl-no-session = 此文件夹没有会话 { $name }；`palisade session list` 可列出会话
said-repl-no-sessions = 此文件夹没有会话
said-repl-many-sessions = 有 { $count } 个会话匹配 { $name }；请给出更完整的 ID
said-repl-bad-name = 名称须为一行，最多 { $count } 个字符
said-repl-name-taken = { $word } 已经叫 { $name }；请换一个名称
said-repl-session-open = { $word } 正在另一个 Palisade 中打开；请先关闭它
said-repl-cannot-resume = 无法继续 { $name }：{ $cause }
said-repl-cannot-write = 无法写入 { $path }：{ $cause }
said-repl-name-in-use = 它已存在；请换一个名称
said-repl-stays-with = 此会话继续使用 { $model }。可用 --model 或 /model 指定其他模型。
said-repl-was-with = 此会话原先使用 { $model }（{ $cause }）；要改用其他模型，请加上 --model NAME 继续
said-repl-no-provider = 其提供商尚未配置
said-repl-unreadable-session = { $path } 中没有可读的会话，因此打开的是上一个。

## Review, folders and pictures

said-repl-waits-elsewhere = 另一个会话中有待审查的更改：先 /resume { $id }，再 /review。
said-repl-waits-here = 之前的更改仍待审查：/review 可显示。
said-repl-waits-for-repl = 之前的更改仍待审查，需要在 REPL 中进行。
said-repl-waits-still = 仍有更改待审查，尚未写入磁盘：先 `palisade --resume { $id }`，再 /review。
said-repl-cannot-send = 无法发送 { $path }：{ $cause }
said-repl-not-a-file = 它不是文件
said-repl-not-a-picture = 它不是 PNG、JPEG、GIF 或 WebP
said-repl-picture-damaged = 它已损坏或不完整
said-repl-picture-bytes = 它有 { $size } 字节，上限为 { $limit }
said-repl-picture-pixels = 它有 { $width }×{ $height } 像素，每边最多 { $limit }
said-repl-cannot-add-folder = 无法添加文件夹 { $path }：{ $cause }
said-repl-not-a-folder = 它不是文件夹
said-repl-path-not-utf8 = 其路径不是 UTF-8
said-repl-many-folders = 一个会话最多有 { $count } 个附加文件夹
said-repl-folder-within = 会话已包含它，位于 { $path } 中
said-repl-folder-around = 它包含会话已有的 { $path }；请改在那里启动 Palisade
said-repl-folder-runs = 其中的内容之后会在沙箱外运行
said-repl-folder-lost = 会话将在缺少一个文件夹的情况下继续：{ $cause }
said-repl-folder-elsewhere = { $path } 现在指向别处
said-repl-own-files = 此文件夹包含 Palisade 自己的文件，例如 { $path }。为保护它们，命令不能在通向它们的文件夹（包括此文件夹）中创建或删除文件。在项目文件夹中启动即可避免。

## Messages, commands and the editor

said-repl-long-message = 消息最大为 1 MiB。请把文本存入文件，再引用该文件
said-repl-empty-range = { $mention } 未指定任何行：行号从 1 开始，且起始行在前，例如 @{ $path }:10-40
said-repl-long-command = 命令最大为 16 KiB；请写入脚本
said-repl-no-editor = 无法运行 { $program }（{ $cause }）；请设置 EDITOR
said-repl-editor-failed = { $word } 结束，退出状态为 { $count }
said-repl-os-missing = 没有该文件或文件夹
said-repl-os-denied = 权限不足
said-repl-os-exists = 文件已存在

## Roles, notes, tasks, pages and tickets

said-repl-role-left-out = 已跳过 { $path } 中的角色：{ $cause }。
said-repl-role-name-taken = 名称已被占用；请换一个
said-repl-role-no-description = 它的头部信息需要 `description`
said-repl-role-no-instructions = 它没有任何指令
said-repl-no-note = 没有名为 { $name } 的笔记。搜索可得到名称。
said-repl-which-note = 请指明是哪一条：{ $one } 还是 { $other }。
said-repl-not-a-note = { $path } 未被用作笔记：{ $cause }。
said-repl-no-shared-store = 没有共享存储。可在 config.toml 的 [memory.postgres] 中指定。
said-repl-not-synced = 共享笔记未同步：{ $cause }。
said-repl-no-open-tasks = 没有未完成的任务。
said-repl-finished-tasks = [已完成 { $count } 个，用 `all` 可显示。]
said-repl-no-page = 此项目中还没有读过网页。
said-repl-pages-cleared = 历史和缓存已清空。
said-repl-no-task = 没有任务 { $id }；`palisade task list` 可列出现有任务
said-repl-many-tasks = 有 { $count } 个任务以 { $id } 开头；请给出更完整的 ID
said-repl-no-tracker = 未连接工单系统；可用 `palisade connect jira`（或 gitlab、github、linear）连接
said-repl-no-ticket = 没有分配给你的未结工单。可以用编号指定任意工单。
said-repl-ticket-number = 请输入 1 到 { $count } 的编号，留空则退出。
said-repl-two-tickets = { $other } 和 { $one } 都有 { $key }；请指明一个，例如 { $example }
said-repl-said-no = 你已拒绝，因此没有任何更改
said-repl-nobody-to-ask = 无人可询问，因此没有任何更改；--yes 表示同意
said-repl-no-such-to-do = 没有任务 #{ $id }。/tasks 可列出任务。
said-repl-no-repository = 任务在 git 工作树中进行，而 { $path } 不在任何仓库中；请运行 `git init` 并提交
said-repl-no-commit = 任务从某个 commit 开始，而此仓库还没有；请先提交
said-repl-shorten-or-window = 请缩短它，或使用窗口更大的模型
said-repl-shorten-or-budget = 请缩短它，或调高 `rules.budget_kib`
said-repl-cannot-read = 无法读取 { $path }：{ $cause }
