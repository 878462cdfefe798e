console-said-saved = { $path } を保存しました。
console-said-next-start = 完了しました。Palisade の次回起動から適用されます。
console-said-next-session = 完了しました。各セッションの次回開始から適用されます。
console-said-automation-off = このプロジェクトで { $name } をオフにしました。
console-said-automation-on =
    このプロジェクトで { $name } をオンにしました（{ $work }）。
    `palisade serve` か、`palisade automation run` を呼び出すタイマーが必要です。
console-said-unsent = 次の内容を送信する前にターンが終了しました：{ $text }
console-said-owner-only = これができるのは所有者だけです

console-said-compact = 会話を要約してコンテキストを空ける
console-said-init = モデルに AGENTS.md を下書きさせる
console-said-undo = 直前のターンのファイル変更を元に戻す
console-said-waiting = 保留中の変更をレビューする
console-said-analyze = プロジェクトやその一部の構造、要注意箇所、リスク、優先事項を評価します。
console-said-comment = コードは変えずに、ドキュメントコメントを追加・修正します。
console-said-commit-message = プロジェクトの流儀でコミットメッセージを書きます。
console-said-diagram = モジュール、クラス、呼び出し、エンドポイント、データモデルを Mermaid、PlantUML、ASCII で図にします。
console-said-docs = README や API、アーキテクチャ、コンポーネントの文書を Markdown か HTML で書きます。
console-said-explain = ファイル、シンボル、機能をコードに基づいて説明します。
console-said-interview = このコードについて、だんだん難しくなる質問を 1 問ずつ出します。
console-said-new-skill = 依頼内容や直前の作業から、このプロジェクト用のスキルを書きます。
console-said-optimize = 計測に基づいてコードを高速化・軽量化します。
console-said-pr-review = ブランチをプルリクエストとしてレビューし、指摘、リスク、テストの不足、判定を示します。
console-said-refactor = 動作を変えずにコードを再構成します。
console-said-review = 未コミットの変更、範囲、ファイルをレビューし、行ごとに指摘します。
console-said-hint-wishes = 要望
console-said-hint-undo = keep または redo
console-said-hint-analyze = フォルダーまたは観点
console-said-hint-comment = ファイルまたはシンボル
console-said-hint-diagram = 対象と形式
console-said-hint-explain = ファイル、シンボルまたは質問
console-said-hint-interview = テーマ
console-said-hint-new-skill = {"["}させたいこと]
console-said-hint-optimize = 対象と負荷
console-said-hint-pr-review = ベースまたはベース...ブランチ
console-said-hint-refactor = 対象と目標
console-said-hint-review = 範囲またはファイル

console-said-cleanup = 古い受信トレイの項目、終了したタスク、期限切れのセッション、古いキャッシュを削除
console-said-code-health = TODO、大きなファイル、要注意箇所
console-said-daily-summary = その日のコミット、セッション、タスク、費用、エラー
console-said-dependency-check = ワイルドカードや危険なバージョン範囲
console-said-git-watchdog = コミットされないままの変更
console-said-standup = コミット、未コミットのファイル、エラー、未解決のチケット
console-said-tech-news = RSS と Atom のフィードの新着
console-said-no-feeds = フィードがありません。`palisade automation set { $name } feeds={ $feeds }` のように RSS か Atom のアドレスを指定するか、全プロジェクト向けに config.toml の [automations.{ $section }] に `feeds = [...]` と書いてください
