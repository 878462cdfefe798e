//! The plugin's tools.

use palisade_sdk::{Result, files::File, plugin, text, tool};

plugin!(name: "PLUGIN_NAME", tools: [todos], capabilities: [workspace]);

/// List the lines of a file that are marked as still to do.
#[tool(read)]
fn todos(
    /// Relative to the workspace.
    path: String,
    /// What marks a line. Default: TODO.
    marker: Option<String>,
) -> Result<String> {
    let marker = marker.as_deref().unwrap_or("TODO");
    let content = text::decode(&File::open(&path)?.read_all()?);
    let found: Vec<String> = (1..)
        .zip(content.lines())
        .filter(|(_, line)| line.contains(marker))
        .map(|(number, line)| format!("{number}: {}", line.trim()))
        .collect();
    if found.is_empty() {
        return Ok(format!("Nothing is marked {marker}."));
    }
    Ok(found.join("\n"))
}

#[cfg(test)]
mod tests {
    use palisade_sdk::testing::{Host, json};

    #[test]
    fn marked_lines_are_numbered() {
        let mut host = Host::of::<super::Plugin>().file("a.txt", "done\n  TODO: rest\n");
        let found = host.call("todos", json!({"path": "a.txt"}));
        assert_eq!(found.as_deref(), Ok("2: TODO: rest"));
    }
}
