### Notices and causes that lower layers word in English. Each English message is a pattern for one.

## Within approvals

said-loss-ignored = 它会删除被忽略的文件，撤销功能没有这些文件的副本
said-loss-stash = 它会删除 stash 中的工作，而撤销从不更改 stash
said-loss-commits = 它会删除不属于任何分支的 commit，而撤销需要它们
said-loss-files = 撤销功能没有 { $paths } 的副本
said-forced = 强制：会覆盖 { $commit }
said-protected = { $word } 受保护
said-adds-secret = 会添加机密文件 { $path }
said-note-deleting = 删除{ $part }
said-note-saving = 保存{ $part }，内容为“{ $text }”
said-note-changing = 更改{ $part }，内容改为“{ $text }”
said-note = 笔记 { $word }
said-rule = 规则 { $word }
said-note-everywhere = { $part }（用于你的所有项目）
said-note-shared = { $part }（用于你的团队）
said-note-credential = { $part }，且似乎包含凭据
said-note-marked = { $part }（此前读取了不可信文本）

## Folder trust, and keys

said-mcp-server = MCP 服务器 { $word }
said-skill = 技能 { $word }
said-untrusted-folder = 此文件夹不受信任，因此不能设置 { $list }。可用 `palisade trust` 更改。
said-users-key = { $file } 不能设置 { $key }；请写入你自己的 config.toml。
said-in-keychain = 它保存在钥匙串中。
said-in-file = 它保存在只有你能读取的 { $path } 中，原因：{ $cause }。

## Why a turn has ended

said-spent = 会话已花费 ${ $spent }，上限为 ${ $limit }；可换用免费模型，或用 --continue 并调高 --spending-limit
said-cut-off = 回复在模型的输出上限或上下文末尾处被截断；请让它继续
said-withheld = 提供商拒绝继续回复
said-empty = 模型给出了空回复
said-garbled = 模型一直以无法解析的形式编写工具调用；请换一个模型，或改用其原生调用
said-needs-approval = { $part } 需要批准；{ $cause }
said-key-grants = 可通过 config.toml 中的 `{ $key }` 授予
said-repl-asks = REPL 可以请求批准
said-repl-asks-or-flag = REPL 可以请求批准，`{ $flag }` 则不经询问直接运行
said-denied-tools = { $tools } 被拒绝或阻止，之后也未成功
said-check-still-fails = 检查 `{ $command }` 仍然失败。已尝试：{ $tried }
said-hook-still-fails = 钩子 { $name } 再试 { $count } 次后仍然失败

## Notices

said-secret-left-out = 消息中某个机密的值已被略去。
said-unreadable-call = 该调用无法解析，已告知模型。
said-near-limit = 本会话已花费 ${ $spent }，上限为 ${ $limit }。
said-near-limit-cheaper = 本会话已花费 ${ $spent }，上限为 ${ $limit }。`/model { $name }` 更便宜。
said-filling = 会话已占用模型 { $window } 个 token 的 { $share }%。达到 { $most }% 时会压缩。
said-summarising = 正在总结之前的对话。
said-summarising-part = { $part }对话过长，无法完整读取，因此略去了开头附近的一部分。
said-not-summarised = 未做任何总结：{ $cause }。
said-no-summary = 模型没有写出总结，因此之前的对话被截去。日志仍保留这些内容。
said-long-results = 最近的结果对模型来说过长，只保留开头。
said-long-message = 消息对模型来说过长，只保留开头。
said-without-images = 会话将在没有图片的情况下继续，原因：{ $cause }
said-marked = 本会话读取了来自 { $source } 的文本，因此新的主机以及由插件或使用机密所做的更改现在都需要批准。
said-marked-screen = 本会话读取了来自屏幕的文本，因此新的主机以及由插件或使用机密所做的更改现在都需要批准。
said-irreversible = 此命令无法撤销（{ $cause }）。
said-changing-service = 正在更改 { $service }：{ $change }
said-rules = 规则：{ $list }
said-rules-changed = { $name }（已更改）
said-rules-gone = { $name }（已移除）
said-context = 上下文：{ $paths }
said-context-and-more = 上下文：{ $paths }，另有 { $count } 个
said-recalled = 已回忆：{ $names }
said-remembered-fix = 已记住修复方法：{ $names }
said-formatted = 格式化工具 { $formatter } 更改了 { $path }。
said-hook-skipped = 钩子 { $name } 不会运行，原因：{ $cause }。
said-hook-failed = 钩子 { $name } 失败，退出状态为 { $code }，已告知模型。
said-verify-hint = 要检查更改并修复失败：/verify { $command }
said-no-such-mention = 文件不存在，因此未为 { $mentions } 附加任何内容。
said-partly-attached = { $mention } 已附加到第 { $line } 行。模型可以继续读取。
said-tried-again = 再次尝试 { $model }。
said-plan-waits = 这只是计划，尚未做任何更改。要执行它：{ $command }
said-goal-waits = 目标未达成。要继续：{ $command }

## Rules files

said-rules-unused = 未使用规则文件 { $path }：{ $cause }。
said-rules-cut = 规则文件 { $path } 共 { $whole } 字节，已截为 { $kept } 字节，以符合全部规则 { $budget } 字节的预算；{ $cause }。
said-too-large = 它大于 1 MiB
said-not-plain = 它不是普通文件
said-not-text = 它不是文本，或是没有字节顺序标记的 UTF-16；请保存为 UTF-8
said-leads-out = 它指向项目之外
said-leads-to-secret = 它指向机密文件
