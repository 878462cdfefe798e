### The first run.

setup-needs-model = Palisade にはモデルが必要ですが、API キーもローカルサーバーも見つかりませんでした。
setup-provider = プロバイダー
setup-model = モデル
setup-address = アドレス（例：http://localhost:8080/v1）
setup-key = API キー
setup-optional-key = API キー（必要な場合）
setup-type-number = いずれかの番号を入力してください。
setup-unlisted-number = その番号は一覧にありません。
setup-more = ほか { $count } 件（名前で指定）
setup-asking = { $address } にモデルの一覧を問い合わせています。
setup-anyway = それでも使いますか？
setup-key-saved = キーを保存しました。{ $place }
setup-saved = { $path } に保存しました。
