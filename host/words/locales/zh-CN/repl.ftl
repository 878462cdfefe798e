### The REPL: its greeting, its prompt, and what its commands answer.

repl-needs-terminal = REPL 需要终端；在脚本或管道中请使用 `palisade run`
repl-greeting = Palisade { $version }，位于 { $folder }
repl-greeting-model = { $model }，权限配置 { $profile }。/help 列出所有命令。
repl-continuing = 接续于：
repl-takes-nothing = { $command } 不接受参数。
repl-no-command = { $word } 不是命令。/help 列出所有命令；以 \{ $word } 开头则作为消息发送。
repl-did-you-mean = 是要输入 { $command } 吗？
repl-name-file = 请指定文件，例如：{ $example }
repl-image-attached = { $name } 将随下一条消息发送。
repl-image-limit = 一条消息最多可带 { $count } 张图片。请先发送，再把其余的加到下一条。
repl-build-stays = 继续使用之前的构建：{ $cause }
repl-interrupted = 已中断。

## Typing

repl-not-utf8 = 该输入不是 UTF-8。请将终端设为 UTF-8 后重新输入。
repl-how-to-leave = 按 Ctrl-D 或输入 /exit 退出。
repl-given-back = { $cause }。
repl-not-run = 未运行，已存入历史：{ $line }
repl-not-sent = 未发送：{ $text }
repl-not-sent-yet = 尚未发送：{ $text }
repl-menu-more = 按 Tab 浏览其余项
repl-keys-take-back = ↑ 撤回 · Esc 停止
repl-keys-complete = Tab 补全
repl-keys-steer = Enter 引导 · Tab 排队 · Esc 停止
repl-keys-queue = Enter 排队 · Esc 停止
repl-waiting-step = 下一步：{ $text }
repl-waiting-queued = 已排队：{ $text }
repl-waiting-more = 另有 { $count } 条在等待
repl-paste-name = 文本 { $number }
repl-paste-characters = { $count } 个字符
repl-paste-lines = { $count } 行
repl-paste-broken = 有标签被改动了。请删除它，或改回 { $label }
repl-edit-failed = 消息保持原样：{ $cause }
repl-edit-not-utf8 = 它不是 UTF-8
repl-edit-kept = 你保存的内容留在 { $path } 中：{ $cause }。
repl-keymap = 当前键位是 { $name }。
repl-keymap-unknown = 没有这种键位：请使用 emacs 或 vi
repl-keymap-now = 键位已改为 { $name }。如需保留：palisade config set keymap { $name }
repl-language-hint = /language CODE 切换语言，模型的回复也随之改变。/language auto 跟随区域设置。
repl-language-unknown = 没有这种语言。请使用 { $codes } 之一，或用 auto 跟随区域设置。
repl-language-now = 语言已改为{ $name }。如需保留：palisade config set language { $code }

## The user's own commands

repl-bang-note = 在沙箱外运行。用 !! 则模型会收到输出。
repl-bang-note-shared = 在沙箱外运行。模型会收到输出。
repl-bang-name = 请指定命令，例如：!git status。用 !! 则模型会收到输出。
repl-bang-ask = 在沙箱外用你的 shell 运行这 { $count } 行？
repl-bang-no-shell = 无法运行你的 shell（{ $shell }）
repl-bang-status = 命令结束，退出状态为 { $code }。
repl-bang-signal = 命令因信号 { $signal } 结束。
repl-bang-cd = 每条命令都从工作区开始。/folder 可添加其他文件夹。
repl-bang-shared = 输出将随下一条消息发送。

## Sessions, profiles and folders

repl-session-new = 这是一个新会话。
repl-session-same = 那就是当前会话。
repl-session-resumed = 当前是会话 { $session }，权限配置为 { $profile }。
repl-session-empty = 此会话还没有消息。
repl-session-copy = 这是副本。`/resume { $id }` 可返回。
repl-session-renamed = 此会话已命名为 { $name }。
repl-wrote = 已写入 { $file }。
repl-profile = 当前权限配置是 { $profile }。
repl-profile-unknown = 没有这种权限配置：可选 restricted、standard 和 trusted。
repl-folder-name = 请指定文件夹，例如：/folder { $verb } ../library
repl-folder-unknown = { $folder } 不是此会话的附加文件夹。
repl-folder-list = 此会话的工作位置：
repl-init-exists = { $name } 已存在，/init 不会改动它。如需修改，请在消息中提出。

## Modes, goals, checks, plans and the guard

repl-mode = 当前是 { $mode } 模式：{ $meaning }。
repl-mode-now = 已切换到 { $mode } 模式：{ $meaning }。
repl-mode-agent = 直接完成工作
repl-mode-ask = 只回答，不能做任何更改
repl-mode-plan = 只提出方案，经你批准前不能做任何更改
repl-mode-unknown = 没有这种模式：可选 agent、ask 和 plan。
repl-goal-none = 没有目标。`/goal cargo test` 会让它持续工作，直到该命令通过。
repl-goal = 目标是让 `{ $goal }` 通过。/goal off 可取消。
repl-goal-dropped = 目标已取消。
repl-goal-refused = 这不能作为目标：{ $cause }。
repl-goal-first = 达成目标需要更改文件：请先 { $command }。
repl-verify-refused = 这不能作为检查：{ $cause }。
repl-verify = 编辑后会运行 `{ $command }`。/verify off 可关闭。
repl-verify-now = 退出前，每次编辑后都会运行 `{ $command }`。在 .palisade/config.toml 中设置 verify.command 可保留。
repl-verify-none = 编辑后不运行任何检查。可用 `/verify { $command }` 设置。
repl-plan-ask = 执行此计划？
repl-plan-yes = 是
repl-plan-revise = <意见> 修改
repl-plan-no = 否
repl-plan-say-what = 请说明要改什么，例如：r 保留旧的 API
repl-plan-rejected = 未做任何更改。仍处于 plan 模式；/mode agent 可退出。
repl-guard-paused = 已暂停：{ $cause }。
repl-guard-go-on = 继续
repl-guard-stop = 停止
repl-guard-instead = <指示> 改做此事

## Models

repl-model-spent = 本会话：{ $spending }。
repl-model-spent-of = 本会话：{ $spending }。上限为 ${ $limit }。
repl-model-cheaper = `/model { $name }` 费用更低。
repl-model-hint = /model NUMBER 或 NAME 可切换。/model failover 可在某个模型失败时改用其他模型。
repl-model-no-number = 列表中没有该编号。
repl-model-unknown = { $provider } 没有名为 { $name } 的对话模型。/model 可列出模型。
repl-model-now-free = 模型已改为 { $name }（{ $address }）。它是免费的。
repl-model-now-priced = 模型已改为 { $name }（{ $address }）。每百万 token 输入 ${ $input }，输出 ${ $output }。
repl-model-now-unpriced = 模型已改为 { $name }（{ $address }）。价格表中没有它的价格。
repl-failover-none = 没有其他可用的提供商。请指定模型：/model failover NAME NAME
repl-failover-then = { $first }，然后是 { $next }
repl-failover-ask = 模型失败时，将此会话发送给 { $models }？
repl-failover-now = 备用列表已改为 { $list }。如需保留：palisade config set failover '{ $list }'

## Jobs, tasks, notes, pages, tickets and skills

repl-job-name = 请指定作业，例如 `/jobs stop web`，或使用 `/jobs stop all`。
repl-job-unknown = 没有名为 { $name } 的作业。/jobs 可列出作业。
repl-job-none = 后台没有正在运行的作业。
repl-job-stopped = 已停止 { $name }。
repl-job-exited = 已退出，状态为 { $code }
repl-job-killed = 被信号 { $signal } 终止
repl-job-seconds = 已运行 { $seconds } 秒
repl-job-minutes = 已运行 { $minutes } 分钟
repl-job-shell = 一个 shell
repl-job-silent = 它没有任何输出。
repl-tasks-number = 请用编号指定任务，例如：/tasks { $verb } 3
repl-tasks-usage = 用法：/tasks、/tasks all、/tasks add TITLE、/tasks done ID 或 /tasks remove ID。
repl-tasks-added = 已添加：{ $task }
repl-tasks-updated = 已更新：{ $task }
repl-tasks-removed = 已移除：{ $task }
repl-queue-usage = 用法：/queue、/queue add PROMPT、/queue show|cancel|apply|approve|delete ID、/queue continue ID PROMPT 或 /queue deny ID REASON。
repl-queue-priorities = 优先级可选 user、scheduled 和 background。
repl-inbox-hint = /inbox NUMBER 显示一条，/inbox all 列出全部。
repl-memory-usage = 用法：/memory、/memory search WORDS、/memory show|remove NAME、/memory add TEXT、/memory update NAME TEXT 或 /memory sync。正文之前可加 --kind knowledge|rule|decision|experience、--scope project|user|local|shared 和 --tags A,B。
repl-read-name = 请指定网页，例如：/read fresh example.com/docs
repl-read-unknown = 历史中没有第 { $number } 个网页。/read 可列出历史。
repl-ticket-ask = 开始哪一个？
repl-ticket-started = 你现在位于分支 { $branch }。工单将随下一条消息发送。
repl-skill-lacks = { $skill } 需要 { $programs }，但本机没有。
repl-skill-lacks-install = { $skill } 需要 { $programs }，但本机没有。安装命令：
repl-skill-run-install = 现在在沙箱外运行它？

## Reviewing changes

repl-review-unknown = 没有这种模式：审查可选 off、each 或 set。
repl-review-off = 审查已关闭。`/review each` 逐项询问更改，`/review set` 一并询问多项更改。
repl-review-each = 审查已开启：每项文件更改和每条命令都会等你确认。
repl-review-set = 审查已开启：文件更改会汇总后等你确认，每条命令都会询问。
repl-review-ask-all = 接受对这 { $count } 个文件的更改？
repl-review-ask-file = 接受对 { $name } 的更改？
repl-review-ask-hunk = 接受 { $name } 中的区块 { $number }/{ $total }？
repl-review-accept-all = 全部接受
repl-review-by-file = 逐个文件
repl-review-reject-all = [理由] 全部拒绝
repl-review-accept = 接受
repl-review-by-hunk = 逐个区块
repl-review-edit = 编辑
repl-review-reject = [理由] 拒绝
repl-review-binary = 二进制或其他编码，从 { $before } 字节变为 { $after } 字节
repl-review-new-file = { $name }（新建，{ $size }）
repl-review-removed-file = { $name }（已删除，{ $size }）
repl-review-line = 第 { $number } 行
repl-review-more-lines = 另有 { $count } 行未显示。`e` 可打开新文本。
repl-review-more-bytes = 另有 { $count } 字节
repl-review-no-newline = 末尾无换行
repl-review-edit-unchanged = 没有编辑：保存时内容未变。
repl-review-edit-failed = 没有编辑：{ $cause }。
