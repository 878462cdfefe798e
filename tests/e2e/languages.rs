//! The language that the user reads, and that the model answers in.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::harness::{Project, Ran, Server, Terminal, call, say};

const ASKS: &str = "permissions.ask_commands = ['echo']\ncontext_tokens = 100000";

struct Reader {
    locale: &'static str,
    name: &'static str,
    question: &'static str,
    prompt: &'static str,
    yes: &'static str,
    rejected: &'static str,
    free: &'static str,
}

#[rustfmt::skip]
const READERS: [Reader; 6] = [
    Reader { locale: "es_MX.UTF-8", name: "Spanish", question: "¿Permitir la ejecución de `echo 1`?", prompt: "no:", yes: "Sí", rejected: "Rechazado:", free: "Libre" },
    Reader { locale: "fr_CA", name: "French", question: "Autoriser l’exécution de `echo 1`\u{a0}?", prompt: "non\u{a0}:", yes: "oui", rejected: "Rejeté\u{a0}:", free: "Libre" },
    Reader { locale: "de_DE@euro", name: "German", question: "Erlauben: Ausführen von `echo 1`?", prompt: "nein:", yes: "ja", rejected: "Abgelehnt:", free: "Frei" },
    Reader { locale: "zh_CN.UTF-8", name: "Simplified Chinese", question: "是否允许运行 `echo 1`？", prompt: "否：", yes: "是", rejected: "已拒绝：", free: "空闲" },
    Reader { locale: "ja_JP.UTF-8", name: "Japanese", question: "`echo 1` の実行：許可しますか？", prompt: "いいえ：", yes: "ｙ", rejected: "却下：", free: "空き" },
    Reader { locale: "yo_NG", name: "Yoruba", question: "Ṣé o gbà láàyè: ṣíṣe àṣẹ `echo 1`?", prompt: "rárá:", yes: "bẹ́ẹ̀ni", rejected: "O kọ̀ ọ́:", free: "Àyè tó kù" },
];

fn instructions(server: &Server, request: usize) -> String {
    server.body(request)["messages"][0]["content"].as_str().unwrap().to_owned()
}

fn start(mut command: std::process::Command, locale: &str, columns: u16) -> Terminal {
    command.env("LANG", locale);
    Terminal::sized(command, columns)
}

#[test]
fn each_locale_is_asked_in_its_language_and_its_figures_line_up() {
    for Reader { locale, name, question, prompt, yes, rejected, free } in READERS {
        let project = Project::new().with_config(ASKS);
        let echo = |number: u8| call("shell", json!({"command": format!("echo {number}")}));
        let server = Server::new([echo(1), echo(2), say("Fin.")]);
        let mut terminal = start(project.agent(&server, &[]), locale, 120);
        terminal.enter("go").see(question).at(prompt).press(yes).at(yes).press("\r");
        terminal.see("echo 2`").at(prompt).press("ｎ\u{3000}ｌater").at("ｌater").press("\r");
        terminal.see(rejected).see("Fin.").enter("/context").see(free).at("\n>");

        let screen = terminal.screen();
        let rows = screen.lines().filter(|row| row.starts_with("  ")).filter_map(|row| row.split_once('%'));
        let ends = Vec::from_iter(rows.map(|(figures, _)| figures.width()));
        assert_eq!(ends, [ends[0]; 8], "{screen}");
        // The model reads English, and the user's own words as they were typed.
        let results = server.results();
        assert!(results[0].ends_with("[Exit status 0]"), "{results:?}");
        assert!(results[1].contains("the user refused running `echo 2`"), "{results:?}");
        assert!(results[1].contains("and said: ｌater"), "{results:?}");
        assert!(instructions(&server, 0).contains(&format!("The user's language is {name}. ")));
        server.assert_each_request_extends_the_last();
    }
}

#[test]
fn a_session_that_goes_on_in_another_language_says_that_its_prefix_is_reset() {
    let (project, server) = (Project::new(), Server::routed(|_, _| say("Ok.")));
    let resets = |locale: &str, more: &[&str]| {
        let ran =
            Ran::of(project.agent(&server, &["run", "--json", "task"]).args(more).env("LC_ALL", locale));
        ran.each("prefix_reset", "reason")
    };
    assert!(resets("de_DE", &[]).is_empty() && resets("de_AT", &["--continue"]).is_empty());
    server.assert_each_request_extends_the_last();
    assert_eq!(resets("ja_JP", &["--continue"]), ["instructions"]);
    assert_eq!(resets("zh_TW.UTF-8", &["--continue"]), ["instructions"]);

    let english = instructions(&server, 3);
    assert!(!english.contains("The user's language"));
    let added = instructions(&server, 2).strip_prefix(&english).unwrap().to_owned();
    assert!(added.starts_with("\n\nThe user's language is Japanese. ") && added.contains("commit messages"));
}

#[test]
fn the_config_comes_before_the_locale_and_a_wrong_name_gets_the_choices() {
    let (project, server) = (Project::new(), Server::routed(|_, _| say("Ok.")));
    let cases =
        [("yo", "Yoruba"), ("Français", "French"), ("zh_cn", "Simplified Chinese"), ("auto", "German")];
    for (request, (setting, name)) in cases.into_iter().enumerate() {
        project.done(&format!("config set language {setting}"));
        assert_eq!(Ran::of(project.agent(&server, &["run", "task"]).env("LANG", "de_DE")).stdout, "Ok.\n");
        assert!(instructions(&server, request).contains(&format!("language is {name}.")), "{setting}");
    }
    let choices = "en (English), de (Deutsch), es (Español), fr (Français), ja (日本語), yo (Yorùbá), \
        zh-CN (简体中文), or auto";
    let refused = project.line("config set language zh-TW");
    project.write("../palisade/config.toml", "language = 'Klingon'");
    for ran in [refused, project.run(&server, &[])] {
        assert!(ran.status == 2 && ran.stderr.contains(choices), "{ran:?}");
    }
}

#[test]
fn trust_is_asked_for_in_the_users_language_and_only_then_can_a_folder_choose_another() {
    let server = Server::routed(|_, _| say("Ok."));
    let project =
        Project::new().with_config("language = 'es'").with(".palisade/config.toml", "language = 'ja'");
    let asked = |answer: &str| {
        let mut terminal = start(project.agent(&server, &[]), "de_DE", 160);
        terminal.see("Esta carpeta pide más").at("hasta que cambie? y/N:").press(answer);
        terminal
    };
    // An initial is no answer, as it could be another word's.
    let mut refusing = asked("s\r");
    refusing.see("No se confía en esta carpeta, así que no puede configurar language.");
    refusing.enter("/context").see("Herramientas");
    asked("sí\r").enter("/context").see("システムプロンプト");
}

#[test]
fn the_first_run_is_translated_and_takes_full_width_digits() {
    let project = Project::cold();
    let mut terminal = start(project.command(&[]), "zh_CN.UTF-8", 160);
    terminal.see("Palisade 需要一个模型").at("提供商：").press("９９\r").see("列表中没有这个编号。");
}

#[test]
fn a_headless_run_is_translated_and_its_events_and_its_log_are_not() {
    let project = Project::new().with_config(ASKS);
    let run = |more: &[&str]| {
        let server = Server::new([call("shell", json!({"command": "echo 1"})), say("Nein.")]);
        Ran::of(project.agent(&server, &["run", "task"]).args(more).env("LANG", "de_DE.UTF-8"))
    };
    let (drawn, events) = (run(&[]), run(&["--json"]));
    let cause = "Verweigert: Ausführen von `echo 1` braucht eine Freigabe; die REPL kann danach fragen.\n";
    assert!(drawn.stderr.ends_with(cause), "{drawn:?}");
    assert_eq!(events.cause(), "running `echo 1` needs approval; the REPL can ask for it");
    let logs = project.read("../palisade/data/palisade.log");
    assert!(logs.contains("needs approval") && !logs.contains("Freigabe"), "{logs}");
}

#[test]
fn wide_prose_and_tables_stay_inside_a_narrow_window() {
    let prose =
        "設定ファイルを「ちょっと」変更しました。サーバー（本番）は、まだ起動していません！".repeat(3);
    let table = "| 名前 | 説明 | n |\n|-|-|-|\n| 設定 | サーバーの起動を確認する、長い説明。 | #1 |\n\
        | ọ̀rọ̀ | Ẹ káàbọ̀ | #2 |\n| 🦀 | ok | #3 |";
    let (project, server) = (Project::new(), Server::new([say(&format!("{prose}\n\n{table}"))]));
    let mut terminal = start(project.agent(&server, &[]), "ja_JP.UTF-8", 31);
    terminal.enter("go").see("#3").at("\n>");

    // A row that the terminal had to wrap reads as one long line.
    let screen = terminal.screen();
    let reply = Vec::from_iter(screen.lines().skip_while(|row| *row != "> go").skip(1));
    assert!(reply.concat().contains(&prose), "{screen}");
    for row in &reply {
        assert!(row.width() < 31, "{row}\n{screen}");
        assert!(!row.starts_with(['。', '、', '」', '）', '！', 'ー', 'ょ', 'っ']), "{row}\n{screen}");
        assert!(!row.ends_with(['「', '（']), "{row}\n{screen}");
    }
    let starts = Vec::from_iter(reply.iter().filter_map(|row| Some(row.split_once('#')?.0.width())));
    assert_eq!(starts, [starts[0]; 3], "{screen}");
}
