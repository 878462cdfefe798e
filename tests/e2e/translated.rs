//! The REPL's commands in other languages than English.

use std::collections::BTreeSet;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::harness::{Project, Server, Terminal, call, calls, say};

/// No name, path or command's word is one of these, and hardly a sentence goes without one.
const ENGLISH: [&str; 30] = [
    "a", "an", "and", "are", "as", "at", "be", "by", "can", "cannot", "for", "from", "has", "have", "in",
    "is", "it", "its", "no", "not", "nothing", "of", "on", "that", "the", "there", "this", "to", "with",
    "you",
];

fn speaking(language: &str) -> Project {
    Project::new().with_config(format!("language = \"{language}\"\n"))
}

/// Sends a line, and returns all that is printed until the next prompt.
fn answer(terminal: &mut Terminal, line: &str) -> String {
    // Ctrl-L, so that no answer scrolls away.
    terminal.at("\n>").press("\x0c").press(line);
    assert!(crate::harness::eventually(|| terminal.screen().starts_with(&format!("> {line}"))));
    terminal.behind(line).send().at("\n>");
    let screen = terminal.screen();
    let lines = Vec::from_iter(screen.lines());
    // Less the line itself, and a gap, the status line and the prompt.
    lines[1..lines.len() - 3].join("\n")
}

fn is_japanese(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}')
}

fn english_in(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().map(|word| word.trim_end_matches(['.', ',', ':', ';']));
    words.filter(|word| ENGLISH.contains(&word.to_lowercase().as_str())).collect()
}

#[test]
fn every_command_answers_in_japanese() {
    let project = speaking("ja").with("AGENTS.md", "規則\n").with("f", "一\n");
    let server = Server::routed(|_, body| match body.contains("tool_call_id") || !body.contains("書いて") {
        true => say("はい。"),
        false => call("write", json!({"path": "g", "content": "二\n"})),
    });
    let lines = "/help | /sessions | /rename 名前 | /diff | /undo | /undo redo | /rewind | /compact 余分 | /nonsense \
        | /mode | /mode x | /ask | /plan | /mode agent | /goal | /verify | /verify true | /verify | /verify off \
        | 書いて | /diff | /diff x | /undo x | /undo | /undo redo | /rewind 9 | /rewind 1 x | /rewind 1 files \
        | /agents | /model | /model 99 | /model 1 | /model failover off | /sessions | /rename 名前 | /rename | /fork \
        | /resume 名前 | /resume 名前 | /resume 無い | /export | /export s.md | /export s.md | /compact | /context \
        | /new | /index | /image | /image f | /image 無い | /review mode | /review on | /review each | /review set \
        | /review off | /folder | /folder add | /folder f | /folder . | /folder remove x | /jobs | /jobs stop \
        | /jobs x | /tasks | /tasks add 仕事 | /tasks done 1 | /tasks | /tasks done 7 | /tasks remove 1 | /tasks done \
        | /tasks x | /queue | /queue x | /queue show x | /queue add 仕事 | /queue add --priority x y | /inbox \
        | /inbox 3 | /inbox clear | /memory | /memory add メモ | /memory add メモ | /memory search 無い \
        | /memory show x | /memory remove メモ | /memory sync | /memory x | /read | /read 3 | /read fresh \
        | /read clear | /ticket | /profile | /profile x | /rules | /init | /skills | /keymap | /keymap x \
        | /keymap emacs | /language | /language x | /language ja | /voice 無い.wav | /editor | /exit x | /quit x | ! | !false";
    let mut command = project.agent(&server, &[]);
    command.env("EDITOR", "false");
    let mut terminal = Terminal::start(command);
    let mut answers = vec![("", terminal.at("\n>").screen())];
    answers.extend(lines.split(" | ").map(|line| (line, answer(&mut terminal, line))));

    let help = answers[1].1.lines().flat_map(|line| line.split([' ', ',']).next());
    let listed = BTreeSet::from_iter(help.filter(|name| name.starts_with('/') && *name != "/SKILL"));
    let walked = BTreeSet::from_iter(answers.iter().flat_map(|(line, _)| line.split(' ').next()));
    assert!(listed.len() > 30 && listed.is_subset(&walked), "{:?}", listed.difference(&walked));
    answers.retain(|(line, text)| {
        // Each row of a list is a sentence of its own.
        let is_list = ["/skills", "/agents"].contains(line);
        let lacks_japanese = |text: &str| !text.contains(is_japanese);
        // A skill with a long usage has its sentence on the next row.
        let text = if *line == "/skills" { text.replace("\n ", " ") } else { text.clone() };
        let text = text
            .lines()
            .map(|row| if *line == "/skills" { row.trim_start_matches(|c: char| c.is_ascii()) } else { row });
        let text = Vec::from_iter(text).join("\n");
        !english_in(&text).is_empty()
            || lacks_japanese(&text)
            || is_list && text.split('\n').any(lacks_japanese)
    });
    assert!(answers.is_empty(), "{answers:#?}");
}

#[test]
fn the_language_changes_at_once_and_help_lines_up_in_each() {
    let (project, server) = (Project::new(), Server::new([say("Hola.")]));
    let mut terminal = Terminal::sized(project.agent(&server, &[]), 80);
    assert!(answer(&mut terminal, "/language").starts_with("* en     English\n  de     Deutsch\n"));
    assert!(
        answer(&mut terminal, "/language tlh").starts_with("There is no such language. Use one of en, de,")
    );
    let languages = [
        ("fr", "Afficher cette aide"),
        ("de", "Diese Hilfe anzeigen"),
        ("zh-CN", "显示本帮助"),
        ("日本語", "このヘルプを表示"),
        ("yo", "Fi ìrànlọ́wọ́ yìí hàn"),
        ("es", "Mostrar esta ayuda"),
    ];
    for (name, meaning) in languages {
        answer(&mut terminal, &format!("/language {name}"));
        let help = answer(&mut terminal, "/help");
        assert!(help.contains(&format!("\n/help             {meaning}\n")), "{help}");
        assert!(help.lines().all(|line| line.width() < 80), "{help}");
    }
    terminal.press("/hel").see("/help  Mostrar esta ayuda").press("\x15");
    terminal.enter("hola").see("Hola.");
    assert!(server.body(0)["messages"][0]["content"].as_str().unwrap().contains("Spanish"));
}

#[test]
fn the_columns_of_a_table_line_up_under_wide_headings() {
    let (project, server) = (speaking("ja"), Server::new([]));
    let table = answer(&mut Terminal::start(project.agent(&server, &[])), "/model");
    let column = |row: usize, cell: &str| table.lines().nth(row).unwrap().split_once(cell).unwrap().0.width();
    assert_eq!([column(0, "用途"), column(0, "状態")], [column(1, "main"), column(1, "利用可能")], "{table}");
}

#[test]
fn an_undo_is_asked_in_german_and_told_to_the_model_in_english() {
    let project = speaking("de");
    let write = |path| ("write", json!({"path": path, "content": "neu\n"}));
    let server = Server::new([calls([write("f"), write("g")]), say("Fertig."), say("Gut.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("los").see("Fertig.").at("\n>");
    project.write("f", "meins\n");
    terminal
        .enter("/undo")
        .see("  f wurde seitdem geändert")
        .at("e einzeln wählen, N abbrechen:")
        .press("k\r");
    terminal.see("wurde rückgängig gemacht:\n  entfernt: g\nIm jetzigen Zustand behalten: f");
    assert_eq!((project.read("f"), project.has("g")), ("meins\n".to_owned(), false));
    terminal.enter("weiter").see("Gut.");
    let told = server.messages().to_string();
    assert!(told.contains("  removed g") && told.contains("Kept as it is now: f"), "{told}");
}

#[test]
fn an_undo_takes_the_languages_word_for_yes_however_its_marks_are_typed() {
    let project = speaking("yo");
    let server = Server::new([call("write", json!({"path": "f", "content": "new\n"})), say("Done.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("go").see("Done.").at("\n>");
    project.write("f", "mine\n");
    terminal.enter("/undo").see("f ti yí padà láti").at("dúró:").press("e\r");
    terminal.see("y yọ ọ́ kúrò").at("dúró:").press("b\u{e9}\u{323}e\u{323}\u{300}ni\r");
    terminal.see("a yọ f kúrò");
    assert!(!project.has("f"));
}

#[test]
fn review_and_the_guard_ask_in_chinese_and_take_the_same_letters() {
    let project = speaking("zh-CN");
    let write = |path| call("write", json!({"path": path, "content": "一\n"}));
    let server = Server::new([write("f"), write("g")]);
    let mut terminal =
        Terminal::start(project.agent(&server, &["--review", "each", "--max-tool-calls", "1"]));
    terminal.enter("写").see("f（新建，+1 -0）").see("接受对 f 的更改？").at("n [理由] 拒绝：").press("y\r");
    terminal.see("接受对 g 的更改？").at("n [理由] 拒绝：").press("\x03").at("\n>");
    assert_eq!((project.read("f"), project.has("g")), ("一\n".to_owned(), false));

    let server = Server::new([write("h"), write("i")]);
    let mut terminal = Terminal::start(project.agent(&server, &["--max-tool-calls", "1"]));
    terminal.enter("写").see("已暂停：本轮已达到 1 次工具调用的上限").at("改做此事：").press("n\r");
    terminal.see("输入“继续”即可继续");
}

#[test]
fn a_path_is_completed_however_its_accents_are_typed_and_a_paste_stays_whole() {
    let name = "o\u{323}\u{300}ro\u{323}\u{300}.md";
    let project = speaking("yo").with(name, "àṣírí kọ́\n").with("設計/概要.md", "概要の中身\n");
    let server = Server::new([say("Ó dáa.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.at("\n>").press("@\u{1ecd}\u{300}r\u{1ecd}\t").behind(&format!("@{name}"));
    terminal.press(" と@概要\t").behind("と@設計/概要.md");
    let pasted = "ẹ̀kọ́ 日本語\n".repeat(20);
    terminal.press(&format!(" \x1b[200~{pasted}\x1b[201~")).behind("[ọ̀rọ̀ 1: ìlà 20]").send().see("Ó dáa.");
    let sent = server.messages().to_string();
    assert!(sent.contains("àṣírí kọ́") && sent.contains("概要の中身"), "{sent}");
    assert_eq!(sent.matches("ẹ̀kọ́ 日本語").count(), 20);
}
