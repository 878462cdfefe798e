console-said-saved = 已保存 { $path }。
console-said-next-start = 已完成。将在 Palisade 下次启动时生效。
console-said-next-session = 已完成。将在每个会话下次启动时生效。
console-said-automation-off = { $name } 在此项目中已停用。
console-said-automation-on =
    { $name } 在此项目中已启用（{ $work }）。
    这需要 `palisade serve`，或一个调用 `palisade automation run` 的定时器。
console-said-unsent = 本轮在发送此内容前已结束：{ $text }
console-said-owner-only = 只有所有者可以这样做

console-said-compact = 总结对话，为模型的上下文窗口腾出空间
console-said-init = 让模型起草 AGENTS.md
console-said-undo = 撤销上一轮对文件的更改
console-said-waiting = 审查待你处理的更改
console-said-analyze = 评估项目或其一部分：结构、热点、风险和优先事项。
console-said-comment = 添加或修正文档注释，不改动代码。
console-said-commit-message = 按项目的风格为更改编写 commit 消息。
console-said-diagram = 用 Mermaid、PlantUML 或 ASCII 绘制模块、类、调用、端点或数据模型。
console-said-docs = 用 Markdown 或 HTML 编写 README，或 API、架构、组件文档。
console-said-explain = 根据代码解释文件、符号或功能。
console-said-interview = 面试我：就这份代码逐个提出越来越难的问题。
console-said-new-skill = 根据要求或刚完成的工作，为此项目编写技能。
console-said-optimize = 通过测量让代码更快或更省资源。
console-said-pr-review = 按拉取请求审查分支：发现的问题、风险、测试缺口和结论。
console-said-refactor = 在不改变行为的前提下重构代码。
console-said-review = 审查未提交的更改、某个范围或文件，并将问题定位到行。
console-said-hint-wishes = 要求
console-said-hint-undo = keep 或 redo
console-said-hint-analyze = 文件夹或关注点
console-said-hint-comment = 文件或符号
console-said-hint-diagram = 主题和格式
console-said-hint-explain = 文件、符号或问题
console-said-hint-interview = 主题
console-said-hint-new-skill = {"["}它应做什么]
console-said-hint-optimize = 对象和负载
console-said-hint-pr-review = 基准或基准...分支
console-said-hint-refactor = 对象和目标
console-said-hint-review = 范围或文件

console-said-cleanup = 移除旧的收件箱条目、已结束的任务、过期的会话和陈旧的缓存
console-said-code-health = TODO、大文件和热点
console-said-daily-summary = 当天的 commit、会话、任务、费用和错误
console-said-dependency-check = 通配符和有风险的版本范围
console-said-git-watchdog = 一直未提交的更改
console-said-standup = commit、未提交的文件、错误和未关闭的工单
console-said-tech-news = 一组 RSS 和 Atom 订阅源中的新内容
console-said-no-feeds = 它没有订阅源。请提供 RSS 或 Atom 订阅源的地址，例如 `palisade automation set { $name } feeds={ $feeds }`；或在 config.toml 的 [automations.{ $section }] 下写 `feeds = [...]`，用于所有项目
