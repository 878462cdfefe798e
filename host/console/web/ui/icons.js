// Line icons, each one path on a grid of 16.

const SVG = "http://www.w3.org/2000/svg";

/** @type {Record<string, string>} */
const PATHS = {
  approvals: "M8 1.8l5 1.9v4c0 3-2 5.2-5 6.5-3-1.3-5-3.5-5-6.5v-4zM5.8 8l1.6 1.6 2.9-3.1",
  attach: "M13 7.5l-5 5a3.2 3.2 0 01-4.5-4.5l5.2-5.2a2.1 2.1 0 013 3L6.5 11A1 1 0 015 9.5L9.5 5",
  audit: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2.5",
  automations: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 4.8V8l2.2 1.4",
  check: "M3.5 8.5l3 3 6-7",
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  costs: "M2.5 13.5h11M4.5 11V8M8 11V3M11.5 11V6",
  down: "M8 3v10M4 9l4 4 4-4",
  edit: "M2.5 13.5l.7-3 7.6-7.6 2.3 2.3-7.6 7.6zM9.3 4.4l2.3 2.3",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  inbox: "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.6h3l1-1.6H14",
  keyboard: "M1.5 4h13v8h-13zM4.2 6.7h.1M6.7 6.7h.1M9.2 6.7h.1M11.7 6.7h.1M5.5 9.5h5",
  language: "M8 2a6 6 0 100 12A6 6 0 008 2zM2 8h12M8 2c-3.2 3.3-3.2 8.7 0 12 3.2-3.3 3.2-8.7 0-12z",
  leave: "M6.5 2.5H3v11h3.5M7 8h7M11.5 5.5L14 8l-2.5 2.5",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  microphone: "M8 1.8a2 2 0 00-2 2V8a2 2 0 004 0V3.8a2 2 0 00-2-2zM3.5 7.5v.5a4.5 4.5 0 009 0v-.5M8 12.5v2",
  plugins: "M8 1.8l5.5 3v6.4l-5.5 3-5.5-3V4.8zM2.5 4.8L8 7.8l5.5-3M8 7.8v6.4",
  plus: "M8 3v10M3 8h10",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3l3.2 3.2",
  send: "M8 13V3M4 7l4-4 4 4",
  sessions: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  settings: "M2.5 5H8M11.5 5h2M2.5 11h2M8 11h5.5M9.7 3.2a1.8 1.8 0 100 3.6 1.8 1.8 0 000-3.6zM6.3 9.2a1.8 1.8 0 100 3.6 1.8 1.8 0 000-3.6z",
  stop: "M4.5 4.5h7v7h-7z",
  tasks: "M2.5 4.5l1.2 1.2L6 3.3M2.5 11l1.2 1.2L6 9.8M8.5 4.5h5M8.5 11h5",
  theme: "M13.5 9.5a5.8 5.8 0 01-7-7 5.8 5.8 0 107 7z",
  timeline: "M2.5 4h5M5.5 8h6M9.5 12h4",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  warning: "M8 2.2l6.2 11H1.8zM8 6.5v3M8 11.3v.1",
};

/** @param {string} name */
export function icon(name) {
  const [svg, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
