"""The console's limits, in Chromium. A diagram's time and an approval's dead buttons are in tests/doors."""

import base64

from browsed import browser, console, server  # noqa: F401
from edges import MIB
from lending import PIXEL
from playwright.sync_api import expect
from scripted import call


def test_a_message_has_so_many_attachments_of_such_sizes(console):  # noqa: F811
    page, pixel = console.page, base64.b64decode(PIXEL)
    chips, alert = page.get_by_role("list", name="Attachments").get_by_role("listitem"), page.get_by_role("alert")
    folder = console.server.palisade.base
    for most, ending, contents, refusal in [
        (20, "txt", lambda count: [b"a"] * count, "at most 20 attachments"),
        (8, "png", lambda count: [pixel] * count, "and 8 images"),
        (7 * MIB // 2, "png", lambda size: [pixel.ljust(size, b"\0")], "an image has at most 3.5 MiB"),
        (MIB, "txt", lambda size: [b"a" * size], "a text has at most 1 MiB"),
    ]:
        for size in (most, most + 1, 10 * most):
            files = {folder / f"{number}.{ending}": content for number, content in enumerate(contents(size))}
            for file, content in files.items():
                file.write_bytes(content)
            page.locator("input[type=file]").set_input_files(list(files))
            expect(alert).to_contain_text([refusal] * (size > most))
            expect(chips).to_have_count(min(size, most) if most <= 20 else int(size == most))
            page.locator(".chips button, .toast button").evaluate_all("buttons => buttons.forEach((button) => button.click())")


def show(tab, model, *replies):
    """Opens a new session in which the model gives these replies."""
    model.say(*replies)
    session = tab.server.owner.session()
    tab.server.owner.send(session, "Go.")
    tab.go(f"sessions/{session}")


def test_a_reply_is_drawn_up_to_its_limits_and_past_them_is_still_there(console, model):  # noqa: F811
    def bold(size):
        return f"**{size}**".ljust(size - 1) + "z"

    def diagram(size):
        return "```mermaid\n" + "flowchart LR\n  a --> b\n%% ".ljust(size - 1, " ") + "z\n```"

    for reply, selector, text in [
        (bold(200_000), "strong", "200000"),
        *((bold(size), ".verbatim", f"**{size}** z") for size in (200_001, 2_000_000)),
        # The paragraph is a level too.
        (">" * 31 + " fits", "blockquote " * 31 + "> p", "fits"),
        *((">" * depth + f" at {depth}", "blockquote " * 31 + "blockquote:not(:has(*))", f"at {depth}") for depth in (32, 320)),
        (diagram(50_001), ".remark", "it has more than 50000 characters"),
    ]:
        show(console, model, reply)
        expect(console.page.locator(f".row {selector}")).to_contain_text(text)
    show(console, model, diagram(50_000))
    expect(console.page.locator(".row img")).to_be_visible()


def test_a_running_call_shows_its_last_32000_characters(console, model):  # noqa: F811
    for size in (32_000, 32_001, 320_000):
        text = "first".ljust(size - len(str(size)), "a") + str(size)
        console.server.palisade.write("long", text)
        show(console, model, call("shell", command="cat long; sleep 600"))
        output = console.page.locator(".row .output")
        expect(output).to_contain_text(f"a{size}")
        assert output.text_content() == text[-32_000:]


def test_a_diff_shows_400_lines_at_a_time(console, model):  # noqa: F811
    for count in (400, 401, 4000):
        # The hunk's header is a line too.
        show(console, model, call("write", path=f"{count}.txt", content="a\n" * (count - 1)), "Done.")
        diff = console.page.locator("details", has=console.page.locator(f"> summary .path:text-is('{count}.txt')"))
        diff.evaluate("fold => { fold.open = true }")
        lines, more = diff.locator(".lines > *"), diff.locator(".more")
        expect(lines).to_have_count(400)
        if count == 400:
            expect(more).to_be_hidden()
        else:
            expect(more).to_contain_text(f"({count - 400} line")
            more.click()
            expect(lines).to_have_count(min(count, 800))
