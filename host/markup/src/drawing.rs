//! Mermaid as SVG, in the console's colours.

use mermaid_svg::{Diagram, Theme};

pub(crate) fn svg(source: &str, is_dark: bool) -> Result<String, String> {
    let theme = theme(is_dark);
    let drawn = match mermaid_svg::parse(source).map_err(|fault| fault.to_string())? {
        // The marker would read the clock, and this target has none.
        Diagram::Gantt(_) => mermaid_svg::render_with(&format!("{source}\ntodayMarker off\n"), &theme),
        _ => mermaid_svg::render_with(source, &theme),
    };
    drawn.map_err(|fault| fault.to_string())
}

fn theme(is_dark: bool) -> Theme {
    let (base, [text, page, group, node, outline, line]) = match is_dark {
        false => (Theme::default_theme(), ["#1b2124", "#ffffff", "#f6f7f7", "#e6f2f0", "#4f9a90", "#5b666c"]),
        true => (Theme::dark(), ["#e3e8ea", "#171b1e", "#1e2327", "#1a3230", "#4f9a90", "#9aa6ac"]),
    };
    Theme {
        fg: text.into(),
        bg: page.into(),
        actor_fill: node.into(),
        actor_stroke: outline.into(),
        activation_fill: node.into(),
        activation_stroke: outline.into(),
        arrow_stroke: line.into(),
        lifeline: outline.into(),
        frame_label_fill: node.into(),
        flow_node_fill: node.into(),
        flow_node_stroke: outline.into(),
        flow_edge_stroke: line.into(),
        flow_label_bg: page.into(),
        flow_cluster_fill: group.into(),
        flow_cluster_stroke: line.into(),
        font_family: "Inter, system-ui, sans-serif".into(),
        // An image needs a size of its own.
        responsive: false,
        ..base
    }
}
