### What the user is asked to allow, as noun phrases that can stand alone.

need-host = 连接到 { $host }
need-private-host = 连接到位于私有网络的 { $host }
need-port = 连接到本机的 { $port } 端口
need-socket = 连接到套接字 { $path }
need-secret = 使用机密文件 { $path }
need-read = 读取工作区之外的 { $path }
need-command = 运行 `{ $command }`
need-destruction = 运行 `{ $command }`，此操作无法撤销（{ $loss }）
need-unreviewed = 运行 `{ $command }`，其更改不经审查
need-review-file = 更改 { $path }
need-review = 更改 { $count } 个文件
need-outside = 在沙箱之外运行 `{ $command }`
need-new-host = 在读取不可信文本后连接到 { $host }
need-exposed-host = 在命令可读取机密文件时连接到 { $host }
need-change = 在读取不可信文本后向 { $host } 发送 { $request }
need-announced = 更改 { $service }（{ $change }）
need-onward = 继续，尽管{ $cause }
need-fetch = 从 { $address } 拉取
need-push = 将 { $refs } 推送到 { $address }
need-risky-push = 将 { $refs } 推送到 { $address }（{ $risk }）
need-own = { $need }（仅限 { $plugin }）
need-disclosure = 向 { $plugin } 透露机密 `{ $secret }`

## The desktop

need-look = 截取屏幕上的全部内容
need-move = 将鼠标移到 { $at }
need-click = 在 { $at } 点击{ $button ->
    [left] 左
    [middle] 中
    [right] 右
   *[other] { $button }
    }键 { $count } 次
need-scroll = 在 { $at } 向下滚动 { $down }、向右滚动 { $right }
need-drag = 从 { $from } 拖动到 { $to }
need-type = 输入 { $text }
need-press = 按下 { $keys }
need-in-window = 在窗口 { $window } 中{ $part }
need-input = 使用鼠标或键盘
