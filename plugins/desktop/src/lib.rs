//! The `desktop` tools: screenshots, the mouse and the keyboard. The host asks the user about each action.

mod view;

use palisade_sdk::{IntoParts, Part, Result, desktop, plugin, tool};

use view::View;

plugin!(name: "desktop", tools: [screenshot, r#move, click, scroll, drag, r#type, press], capabilities: [desktop]);

/// Take a screenshot of the user's desktop. The other desktop tools take coordinates in its pixels.
#[tool(external)]
fn screenshot(
    /// [x, y, width, height] of a part to see in more detail.
    area: Option<[u32; 4]>,
    /// Use the screen's own pixels. Leave it out.
    unscaled: Option<bool>,
) -> Result<Vec<Part>> {
    let view = View::new(unscaled)?;
    let (width, height) = view.shown;
    let (corner, extent) = view.area(area.unwrap_or([0, 0, width, height]))?;
    let shown = if unscaled == Some(true) { extent } else { view::fit(extent) };
    let image = desktop::capture(corner, extent, shown)?;
    let text = match area {
        None => format!("The screen, in {width} by {height} pixels."),
        Some(area) => {
            format!("A close-up of {area:?}. Give coordinates as in the whole screenshot, not in this.")
        }
    };
    Ok(text.into_parts().into_iter().chain([image]).collect())
}

/// Move the mouse pointer on the user's desktop.
#[tool(external, write)]
fn r#move(
    x: u32,
    y: u32,
    /// As in the screenshot.
    unscaled: Option<bool>,
) -> Result<String> {
    desktop::move_to(View::new(unscaled)?.point(x, y)?).map(|()| "Moved.".to_owned())
}

/// Click the mouse on the user's desktop.
#[tool(external, write)]
fn click(
    x: u32,
    y: u32,
    /// left (default), middle or right.
    button: Option<String>,
    /// 2 for a double click, 3 for a triple.
    count: Option<u8>,
    /// As in the screenshot.
    unscaled: Option<bool>,
) -> Result<String> {
    let at = View::new(unscaled)?.point(x, y)?;
    desktop::click(at, button.as_deref().unwrap_or("left"), count.unwrap_or(1))
        .map(|()| "Clicked.".to_owned())
}

/// Scroll with the mouse wheel on the user's desktop.
#[tool(external, write)]
fn scroll(
    x: u32,
    y: u32,
    /// Notches, up to 100. Negative for up.
    down: Option<i32>,
    /// Negative for left.
    right: Option<i32>,
    /// As in the screenshot.
    unscaled: Option<bool>,
) -> Result<String> {
    let at = View::new(unscaled)?.point(x, y)?;
    desktop::scroll(at, right.unwrap_or(0), down.unwrap_or(0)).map(|()| "Scrolled.".to_owned())
}

/// Drag with the left mouse button on the user's desktop.
#[tool(external, write)]
fn drag(
    x: u32,
    y: u32,
    to_x: u32,
    to_y: u32,
    /// As in the screenshot.
    unscaled: Option<bool>,
) -> Result<String> {
    let view = View::new(unscaled)?;
    desktop::drag(view.point(x, y)?, view.point(to_x, to_y)?).map(|()| "Dragged.".to_owned())
}

/// Type text on the keyboard, into the desktop's focused window. Click there first.
#[tool(external, write)]
fn r#type(
    /// Up to 2,000 characters. A line feed presses Enter.
    text: String,
) -> Result<String> {
    desktop::type_text(&text.replace("\r\n", "\n")).map(|()| "Typed.".to_owned())
}

/// Press keys or shortcuts on the keyboard, in the desktop's focused window.
#[tool(external, write)]
fn press(
    /// Such as "enter", "ctrl+shift+t", or several in turn: "down down tab".
    keys: String,
) -> Result<String> {
    desktop::press(&keys).map(|()| "Pressed.".to_owned())
}

#[cfg(test)]
mod tests {
    use palisade_sdk::ErrorKind;
    use palisade_sdk::testing::desktop::Deed;
    use palisade_sdk::testing::{Host, json};

    use super::Plugin;

    #[test]
    fn a_large_screen_is_shown_smaller_and_clicks_land_where_the_screenshot_says() {
        let mut host = Host::of::<Plugin>().screen(2048, 1536, "png");
        assert_eq!(host.call("screenshot", json!({})).unwrap(), "The screen, in 1024 by 768 pixels.\npng");
        host.call("screenshot", json!({"area": [10, 20, 30, 40]})).unwrap();
        host.call("click", json!({"x": 1023, "y": 0, "count": 2})).unwrap();
        host.call("move", json!({"x": 2047, "y": 0, "unscaled": true})).unwrap();
        host.call("type", json!({"text": "a\r\nb"})).unwrap();
        assert_eq!(host.call("click", json!({"x": 1024, "y": 0})).unwrap_err().kind, ErrorKind::Invalid);
        let deeds = [
            Deed::Capture((0, 0), (2048, 1536), (1024, 768)),
            Deed::Capture((20, 40), (60, 80), (60, 80)),
            Deed::Click((2047, 1), "left".to_owned(), 2),
            Deed::Move((2047, 0)),
            Deed::Type("a\nb".to_owned()),
        ];
        assert_eq!(host.desktop(), deeds);
    }

    #[test]
    fn nothing_works_while_the_desktop_is_off() {
        let refusal = Host::of::<Plugin>().call("press", json!({"keys": "enter"})).unwrap_err();
        assert_eq!(refusal.kind, ErrorKind::Denied);
    }
}
