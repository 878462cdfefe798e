### What a turn shows.

## Calls

draw-no-name = （无名称）
draw-and-more = 另有 { $count } 项
draw-left-out = … 另有 { $count } 行
draw-lines = { $count } 行
draw-lines-so-far = … 目前 { $count } 行
draw-no-diff = { $path } 是二进制文件或过大，无法显示差异
draw-rejected = 已拒绝：{ $text }
draw-failed = 失败：{ $text }
draw-denied = 被策略拒绝：{ $text }
draw-blocked = 被沙箱阻止：{ $text }
draw-timed-out = 已超时：{ $text }
draw-limited = 因达到上限而停止：{ $text }
draw-cut-short = 已中断：{ $text }

## The spinner

draw-spinner = { $seconds } 秒：{ $doing }
draw-waiting = 等待模型
draw-thinking = 思考中
draw-writing = 输出中
draw-writing-call = 正在编写调用，{ $bytes } 字节
draw-running = 正在运行 { $tool }
draw-stop-hint = （Ctrl-C 停止）
draw-typing-hint = 输入可引导

## The course of a turn

draw-silent = 模型已有 { $seconds } 秒没有响应。
draw-retry = { $seconds } 秒后第 { $attempt } 次重试：{ $cause }
draw-failover = { $from } 失败，改用 { $to }：{ $cause }
draw-prefix-reset = 提示词缓存重新开始（{ $reason ->
    [model] 模型已更换
    [instructions] 指令已更改
    [repair] 修复
    [compaction] 压缩
   *[other] { $reason }
    }）。
draw-not-compacted = 会话仍约为 { $after } 个 token。
draw-compacted = 已从约 { $before } 个 token 压缩到 { $after } 个。日志保留全部内容。
draw-profile = 权限配置现为 { $profile }。
draw-wrote = 已写入 { $paths }。
draw-changes-wait = 仍有更改在等待，尚未写入磁盘。用 /review 查看。
draw-rewound = 对话已回到第 { $turn } 轮之前。日志保留全部内容。
draw-turn-done = 本轮已完成。
draw-turn-stopped = 本轮已停止：{ $cause }。
draw-refused = 已拒绝：{ $cause }。
draw-stopped = 已停止：{ $cause }。
draw-interrupted = 已中断。

## Spending

draw-dollars = ${ $amount }
draw-tokens = 输入 { $input } token（缓存 { $cached }），输出 { $output }
draw-tokens-and-cost = { $tokens }，{ $cost }
draw-turn-and-session = { $turn }；本会话：{ $session }

## Checks

draw-check-class = { $class ->
    [syntax] 语法
    [type] 类型
    [test] 测试
    [dependency] 依赖
    [permission] 权限
    [network] 网络
    [timeout] 超时
    [resource] 资源
    [runtime] 运行时
    [other] 其他
   *[unknown] { $class }
    }
draw-check-failed = 检查失败（{ $class }）：{ $detail }
draw-goal-missed = 目标未达成（{ $class }）：{ $detail }
draw-check-passed = 检查已通过
draw-goal-reached = 目标已达成
draw-command-passes = `{ $command }` 现已通过
draw-passed = { $result }。
draw-passed-changed = { $result }，但此前测试被更改过：{ $changed }。
draw-passed-removed = { $result }，但此前测试被删除过：{ $removed }。
draw-passed-changed-and-removed = { $result }，但此前测试被更改过：{ $changed }；并被删除：{ $removed }。
draw-passed-piped = 这是 { $filter } 的退出状态，会掩盖它之前的失败。请在命令开头加上 `set -o pipefail;`。
draw-names-and-more = { $names }，另有 { $count } 项
