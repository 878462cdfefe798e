//! The console's one page and its app manifest, which have words before any script runs.

use palisade_words::{Language, t};
use serde_json::json;

/// The config's, or else the best for a browser's `Accept-Language`. The server's own locale says nothing of who reads.
pub fn language_for(accepted: &str) -> Language {
    palisade_words::configured().or_else(|| Language::accepted(accepted)).unwrap_or(Language::ENGLISH)
}

/// `index.html`. A user's own choice of language replaces this one in the browser.
pub fn page(language: Language) -> String {
    let needs_script = language.speak(|| t!("console-needs-script"));
    include_str!("../web/index.html")
        .replace("{language}", language.tag())
        .replace("{languages}", &Vec::from_iter(Language::all().map(Language::tag)).join(" "))
        .replace("{needs-script}", &needs_script.replace('&', "&amp;").replace('<', "&lt;"))
}

/// What lets a browser install the console as an app.
pub fn manifest(language: Language) -> String {
    let words = || [t!("console-description"), t!("console-new-session"), t!("console-tasks")];
    let [description, new_session, tasks] = language.speak(words);
    let manifest = json!({
        "id": "/",
        "name": "Palisade",
        "lang": language.tag(),
        "description": description,
        "start_url": "/",
        "scope": "/",
        "display": "standalone",
        "background_color": "#f6f7f7",
        "theme_color": "#f6f7f7",
        "icons": [
            {"src": "/icon.png", "sizes": "512x512", "type": "image/png"},
            {"src": "/icon.svg", "sizes": "any", "type": "image/svg+xml"},
        ],
        "shortcuts": [{"name": new_session, "url": "/#/"}, {"name": tasks, "url": "/#/tasks"}],
    });
    manifest.to_string()
}
