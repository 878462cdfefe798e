### What the user is asked to allow, as noun phrases that can stand alone.

need-host = { $host } への接続
need-private-host = プライベートネットワーク上の { $host } への接続
need-port = このマシンのポート { $port } への接続
need-socket = ソケット { $path } への接続
need-secret = シークレットファイル { $path } の使用
need-read = ワークスペース外の { $path } の読み取り
need-command = `{ $command }` の実行
need-destruction = 元に戻せない `{ $command }` の実行（{ $loss }）
need-unreviewed = `{ $command }` の実行（その変更はレビューされません）
need-review-file = { $path } の変更
need-review = { $count } 個のファイルの変更
need-outside = サンドボックス外での `{ $command }` の実行
need-new-host = 信頼できないテキストを読んだ後の { $host } への接続
need-exposed-host = コマンドがシークレットファイルを読める状態での { $host } への接続
need-change = 信頼できないテキストを読んだ後の { $host } への { $request } の送信
need-announced = { $service } の変更（{ $change }）
need-onward = 続行（{ $cause }）
need-fetch = { $address } からのフェッチ
need-push = { $address } への { $refs } のプッシュ
need-risky-push = { $address } への { $refs } のプッシュ（{ $risk }）
need-own = { $need }（{ $plugin } のみ）
need-disclosure = { $plugin } へのシークレット `{ $secret }` の開示

## The desktop

need-look = 画面全体のスクリーンショット
need-move = { $at } へのマウスの移動
need-click = { $at } での{ $button ->
    [left] 左
    [middle] 中
    [right] 右
   *[other] { $button }
    }ボタンのクリック { $count } 回
need-scroll = { $at } での下へ { $down }、右へ { $right } のスクロール
need-drag = { $from } から { $to } へのドラッグ
need-type = { $text } の入力
need-press = { $keys } のキー操作
need-in-window = ウィンドウ { $window } での { $part }
need-input = マウスまたはキーボードの操作
