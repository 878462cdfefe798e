//! Images from tools and from the user, as the session's log has them.

use serde_json::json;

use crate::harness::{Project, Ran, Server, Terminal, calls, json_lines, say};

const PNG: &[u8] = include_bytes!("../samples/images/small.png");
const WEBP: &[u8] = include_bytes!("../samples/images/lossy.webp");

/// Each item's role, or for an image its name and type.
fn items(project: &Project) -> Vec<String> {
    let records = json_lines(&std::fs::read_to_string(&project.stored("sessions")[0]).unwrap());
    let describe = |item: &serde_json::Value| match item["role"].as_str()? {
        "image" => Some(format!("{} {}", item["name"].as_str()?, item["media_type"].as_str()?)),
        role => Some(role.to_owned()),
    };
    records.iter().filter_map(|record| describe(&record["item"])).collect()
}

#[test]
fn sound_images_follow_the_last_result_even_when_the_turn_then_stops() {
    let huge = [PNG, &vec![0; 4 << 20]].concat();
    let project =
        Project::new().with("a.txt", PNG).with("cut.png", &PNG[..50]).with("huge.png", huge).with("b", WEBP);
    let server = Server::new([calls(
        ["a.txt", "cut.png", "huge.png", "b", "b"].map(|path| ("read", json!({"path": path}))),
    )]);
    let ran = project.run(&server, &["--max-tool-calls", "4"]);
    assert_eq!(
        (ran.status, ran.each("tool_finished", "outcome")),
        (4, ["ok", "ok", "limit", "ok", "limit"].map(Into::into).to_vec())
    );
    assert_eq!(
        ran.each("tool_finished", "text")[1],
        "[50 bytes of image/png.]\n[An image is left out, as it is damaged or cut short.]"
    );
    assert_eq!(items(&project)[6..], ["tool", "a.txt image/png", "b image/webp", "assistant"]);
}

#[test]
fn one_reply_brings_eight_images_at_most() {
    let project = Project::new().with("a.png", PNG);
    let server = Server::new([calls(vec![("read", json!({"path": "a.png"})); 9]), say("Seen.")]);
    assert_eq!(project.run(&server, &[]).status, 0);
    assert_eq!(items(&project).iter().filter(|item| *item == "a.png image/png").count(), 8);
    assert!(server.results()[8].ends_with("8 images at most.]"), "{:?}", server.results());
}

#[test]
fn the_user_attaches_images_by_flag_and_by_command_and_a_bad_one_is_named() {
    let project = Project::new().with("a b.png", PNG).with("c.webp", WEBP).with("notes.png", "text");
    let server = Server::new([say("Seen.")]);
    let refused = project.run(&server, &["--image", "notes.png"]);
    assert!(matches!(refused, Ran { status: 2, stderr, .. } if stderr.contains("notes.png: it is no PNG")));
    let mut terminal = Terminal::start(project.agent(&server, &["--image", "c.webp"]));
    terminal
        .enter("/image missing.png")
        .see("cannot send")
        .enter("/image 'a b.png'")
        .enter("look")
        .see("tokens in");
    assert_eq!(items(&project), ["user", "c.webp image/webp", "a b.png image/png", "assistant"]);
}

#[test]
fn each_message_in_the_repl_takes_eight_images() {
    let (project, server) = (Project::new().with("a.png", PNG), Server::new([say("Seen.")]));
    let mut terminal = Terminal::start(project.agent(&server, &["--image", "a.png"].repeat(8)));
    terminal.enter("/image a.png").see("A message can have 8 images").enter("look").see("tokens in");
    assert_eq!(items(&project).iter().filter(|item| *item == "a.png image/png").count(), 8);
    terminal.enter("/image a.png").see("a.png goes with your next message");
}
