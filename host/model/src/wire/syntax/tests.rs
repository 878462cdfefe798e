//! The three syntaxes, read as they stream.

use serde_json::{Value, json};

use super::*;
use crate::Block;

fn tools() -> Vec<ToolSchema> {
    let properties = json!({
        "path": {"type": "string"},
        "content": {"anyOf": [{"$ref": "#/$defs/text"}, {"type": "null"}]},
        "count": {"type": "integer"},
        "all": {"type": ["boolean", "null"]},
        "any": {},
    });
    let parameters = json!({"properties": properties, "$defs": {"text": {"type": "string"}}});
    vec![ToolSchema { name: "read".to_owned(), description: String::new(), parameters }]
}

/// What is shown, and each call as its name and arguments, or `fault`.
fn scan(syntax: Syntax, text: &str, characters_at_once: usize) -> (String, Vec<String>) {
    let tools = tools();
    let mut scanner = Scanner::new(syntax, &tools);
    let characters: Vec<char> = text.chars().collect();
    let shown: String =
        characters.chunks(characters_at_once).map(|c| scanner.feed(&String::from_iter(c))).collect();
    let (rest, blocks) = scanner.finish();
    let (mut whole, mut calls) = (String::new(), Vec::new());
    for block in blocks {
        match block {
            Block::Call(Call { written, name, arguments, fault, .. }) => {
                assert!(syntax.reads(written.as_ref().unwrap()), "{written:?}");
                whole += &written.unwrap();
                calls.push(fault.map_or(format!("{name} {arguments}"), |_| "fault".to_owned()));
            }
            Block::Text { text } => whole += &text,
            Block::Private { .. } => unreachable!(),
        }
    }
    assert!(whole == text || !calls.is_empty() && text.starts_with(&whole), "{text:?} became {whole:?}");
    (shown + &rest, calls)
}

fn written(syntax: Syntax, arguments: &Value) -> String {
    write(
        syntax,
        &Call { name: "read".to_owned(), arguments: arguments.to_string(), ..Call::default() },
        &tools(),
    )
}

/// Text that is thick with pieces of every syntax.
fn lookalike(random: &mut fastrand::Rng, pieces: usize) -> String {
    let all = "<tool_call>|</tool_call>|<tools>|{\"name\":\"read\"}|{|}|\"|'|\\|<|>|<tool:read>|</tool:read>|</read>|<path>|</path>|\
        <content>|</content>|</content#1>|<count>|^^^read|^^^|path: |content ---|--- content|---- content|---| (no newline)|\
        ```|`|\n|\n|\n|\n|\r\n|\r| |\u{2003}|é|1|true|&lt;";
    let all: Vec<_> = all.split('|').collect();
    (0..random.usize(..pieces)).map(|_| all[random.usize(..all.len())]).collect()
}

#[test]
fn calls_are_found_and_hidden_but_talk_about_them_is_not() {
    for syntax in [Syntax::Json, Syntax::Xml, Syntax::Caret] {
        let (read, parsed) = (written(syntax, &json!({"path": "é"})), r#"read {"path":"é"}"#);
        let talk = format!(
            "It says {read}\n<tool_call> tags\n> {read}\n    {read}\n````\n```\n{read}\n````\n~~~\n{read}\n~~~\n\
             <think>\n{read}\n</think>\n^^^ here\n<b>\n<tool"
        );
        for (text, shown, calls) in [
            (format!("<think>```\n</think>{read}\n{read}"), "<think>```\n</think>", vec![parsed, parsed]),
            (format!("```\nx\n```\n{read}"), "```\nx\n```", vec![parsed]),
            (format!("{read}\n<tool_response>5</tool_response>\n{read}"), "", vec![parsed]),
            (talk.clone(), &talk, vec![]),
        ] {
            let (found_shown, found) = scan(syntax, &text, 3);
            assert_eq!(
                (found_shown.trim_end(), found),
                (shown, calls.iter().map(|&c| c.into()).collect()),
                "{text}"
            );
        }
        assert!(syntax.is_imitated_by(&format!("```\n{read}\n```"), &tools()));
        assert_eq!(scan(Syntax::Native, &read, 3), (read, vec![]));
    }
}

#[test]
fn what_weak_models_write_is_understood_or_refused_but_never_guessed() {
    let json = r#"{"name": "read", "arguments": {"path": "é"}}"#;
    let read = Some(r#"read {"path":"é"}"#);
    for (syntax, text, call) in [
        (Syntax::Json, format!("<tool_call>\n{json}"), read),
        (Syntax::Json, format!("<tools>\n{json}\n</tools>"), read),
        (Syntax::Caret, format!("<tools>{json}</tool_call>"), read),
        (Syntax::Xml, format!("\n{} It says 5.", json.replace('"', "'")), read),
        (Syntax::Json, format!("<tool_call>{}</tool_call>", json.replace("}}", "}")), Some("fault")),
        (
            Syntax::Json,
            format!("<tool_call>{}</tool_call>", json.replace('é', "</tool_call>\\\"\n")),
            Some(r#"read {"path":"</tool_call>\"\n"}"#),
        ),
        (Syntax::Json, r#"{"name": "Ada", "arguments": {}} is"#.into(), Some("fault")),
        (Syntax::Json, r#"{"name": "Ada", "born": 1815}"#.into(), None),
        (Syntax::Json, format!(r#"{{"type": "function", "function": {json}}}"#).replace('"', "'"), read),
        (Syntax::Json, format!(r#"{{"level": "info", "type": "function", "function": {json}}}"#), None),
        (Syntax::Json, format!("{}\n{json}", json.replace("read", "weather")), Some("fault")),
        (
            Syntax::Json,
            format!(r#"{{"name": "read", "description": "", "parameters": {{}}, "examples": [{json}]}}"#),
            Some("fault"),
        ),
        (
            Syntax::Json,
            r#"{"type": "function", "function": {"name": "read", "description": "Reads.", "parameters": {}}}"#.into(),
            None,
        ),
        (Syntax::Json, "{'name': 'read', 'arguments': {'path': 'an 'odd' one'}}".into(), Some("fault")),
        (Syntax::Json, format!("It is {json}"), None),
        (Syntax::Json, r#"<tools>{"name": "read", "description": "Reads."}</tools>"#.into(), None),
        (Syntax::Xml, "<read> <param:path>é</param:path> </read>".into(), read),
        (Syntax::Xml, "<tool:list />".into(), Some("list {}")),
        (
            Syntax::Xml,
            "<read><path>1</path><all>True</all><x>2</x></tool>".into(),
            Some(r#"read {"path":"1","all":true,"x":2}"#),
        ),
        (Syntax::Xml, "<tool:read>é</tool:read>".into(), Some("fault")),
        (Syntax::Xml, "<tool:read><path>a</path><path>b</path></tool:read>".into(), Some("fault")),
        (Syntax::Caret, "^^^read \r\n\r\n  path:é \r\n^^^\r\n".into(), read),
        (
            Syntax::Caret,
            "^^^read\ncontent: ---\n^^^\n---content\ncount: x\n^^^".into(),
            Some(r#"read {"content":"^^^\n","count":"x"}"#),
        ),
        (Syntax::Caret, "^^^read\ncontent: one\ntwo\n^^^".into(), Some("fault")),
        (Syntax::Caret, "^^^read\ncontent ---\none\n---\n^^^".into(), Some("fault")),
    ] {
        assert_eq!(scan(syntax, &text, 2).1, Vec::from_iter(call), "{text}");
    }
}

#[test]
fn a_reply_ends_where_it_goes_round_in_a_circle_and_says_so() {
    for syntax in [Syntax::Json, Syntax::Xml, Syntax::Caret] {
        for (paths, made) in [("aaab", "aa!"), ("ababc", "aba!"), ("abacad", "abacad")] {
            let text =
                String::from_iter(paths.chars().map(|path| written(syntax, &json!({"path": path})) + "\n"));
            let made = made.chars().map(|path| match path {
                '!' => "fault".to_owned(),
                _ => format!("read {}", json!({"path": path})),
            });
            assert_eq!(scan(syntax, &text, 7).1, Vec::from_iter(made));
        }
    }
}

#[test]
fn a_file_that_quotes_a_whole_call_survives_without_any_marking() {
    for syntax in [Syntax::Xml, Syntax::Caret] {
        let content = format!(
            "Like this:\n{}\n<p>a</content> &amp; b</p>\n",
            written(syntax, &json!({"content": "x\n"}))
        );
        let text = written(syntax, &json!({"content": "@\n"})).replace("@\n", &content);
        assert_eq!(scan(syntax, &text, 5).1, [format!("read {}", json!({"content": content}))]);
    }
}

#[test]
fn any_call_is_read_back_as_it_was_written_and_no_part_of_one_runs() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1500 {
        let [path, content, other] = [4, 14, 4].map(|pieces| lookalike(&mut random, pieces));
        let any = [json!(other), json!([other, 1.5]), json!({"a": {"b": other}})][random.usize(..3)].clone();
        let mut values = [
            ("path", json!(path)),
            ("content", json!(content)),
            ("count", json!(random.i32(..))),
            ("all", json!(random.bool())),
            ("any", any),
        ];
        random.shuffle(&mut values);
        let arguments = Value::from_iter(values.into_iter().take(random.usize(..=5)));
        for syntax in [Syntax::Xml, Syntax::Caret] {
            let text = written(syntax, &arguments);
            assert_eq!(
                scan(syntax, &text, random.usize(1..40)),
                (String::new(), vec![format!("read {arguments}")]),
                "{text}"
            );
            let cut = &text[..text.floor_char_boundary(random.usize(..text.len()))];
            assert!(scan(syntax, cut, 1000).1.iter().all(|call| call == "fault"), "{cut}");
        }
    }
}

#[test]
fn no_text_before_a_call_is_lost_and_chunking_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..3000 {
        let text = lookalike(&mut random, 16);
        for syntax in [Syntax::Native, Syntax::Json, Syntax::Xml, Syntax::Caret] {
            assert_eq!(scan(syntax, &text, random.usize(1..9)), scan(syntax, &text, 1000));
        }
    }
}

#[test]
fn json_that_no_value_can_hold_is_refused_as_arguments_and_stays_text_as_a_value() {
    let deep = "[".repeat(1000) + &"]".repeat(1000);
    for (odd, cause) in [(&*deep, "recursion limit"), (r#""\udc00""#, "surrogate"), ("1e999", "out of range")]
    {
        for key in [r#""any""#, "'any'"] {
            let mut call = Call { arguments: format!("{{{key}: {odd}}}"), ..Call::default() };
            call.settle();
            assert!(call.fault.is_some_and(|fault| fault.contains(cause)), "{cause}");
        }
        let arguments = json!({"any": odd});
        for syntax in [Syntax::Xml, Syntax::Caret] {
            for text in [written(syntax, &arguments), written(syntax, &json!({"any": "@"})).replace('@', odd)]
            {
                assert_eq!(scan(syntax, &text, usize::MAX).1, [format!("read {arguments}")]);
            }
        }
    }
}
