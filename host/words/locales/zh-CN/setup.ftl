### The first run.

setup-needs-model = Palisade 需要一个模型，但没有找到 API 密钥或本地服务器。
setup-provider = 提供商
setup-model = 模型
setup-address = 地址，例如 http://localhost:8080/v1
setup-key = API 密钥
setup-optional-key = API 密钥（如需要）
setup-type-number = 请输入其中一个编号。
setup-unlisted-number = 列表中没有这个编号。
setup-more = 另有 { $count } 个，可输入名称
setup-asking = 正在向 { $address } 查询模型。
setup-anyway = 仍要使用吗？
setup-key-saved = 密钥已保存。{ $place }
setup-saved = 已保存到 { $path }。
