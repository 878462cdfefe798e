### The status line, and /context.

status-share = { $share }% / { $window }
status-tokens = { $tokens } token
status-cost-of-limit = { $cost } / { $limit }
status-mode = { $mode } 模式
status-goal = 目标：{ $goal }
status-indexing = 索引中 { $share }%

## /context

status-used = 约 { $used } 个 token
status-used-of-window = 约 { $used } 个 token，共 { $window } 个
status-system = 系统提示词
status-tools = 工具
status-catalogue = 工具目录
status-rules = 规则
status-messages = 消息
status-results = 工具结果
status-images = 图片
status-free = 空闲
status-compaction = 达到 90% 时会压缩，也可用 /compact 立即压缩。
status-no-window = 窗口大小未知；可用 `context_tokens` 设置。
