### Questions: approvals and folder trust. The letters that answer them are the same in every language.

ask-yes-words = 是 是的
ask-no-words = 否 不 不要
ask-prompt = { $question }：
ask-allow = 是否允许{ $need }？
ask-allow-and-rerun = 是否允许{ $need }？命令随后会从头运行。
ask-allow-change = 是否允许对 { $service } 进行此更改？
ask-once = 仅此一次
ask-always = 在此始终允许
ask-edit = 编辑
ask-reject = [理由] 否
ask-no-answer = 这不是有效的回答。请以其中一个字母开头；按上方向键可找回输入。

## Folder trust

ask-folder-wants = 此文件夹的要求超出了你的配置所允许的范围：
ask-trust = 在它更改之前信任它吗？
ask-trusted = 在配置更改之前，此文件夹受信任，因此以下内容现已生效：
ask-untrusted = 此文件夹不受信任。
ask-nothing-to-trust = 此文件夹中没有需要信任的内容。
