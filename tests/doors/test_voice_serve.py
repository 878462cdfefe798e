"""`/api/recognize`, and the console's microphone in Chromium."""

import json
import socket
from urllib.parse import urlsplit

from browsed import FLAGS, LAUNCH, Console
from fixtures import configure
from playwright.sync_api import expect, sync_playwright
from scripted import until
from served import Served
from voiced import SENTENCE, WHISPER, ffmpeg, noise, speak, words, workers


def upload(client, path, status=200, **request):
    response = client.http.post(path, **request)
    assert response.status_code == status, response.text
    client.contract.check(response)
    return response.json() if status == 200 else response.json()["error"]["message"]


def test_a_recording_is_taken_as_a_form_or_as_the_body(palisade):
    said = speak(palisade.base / "said.wav")
    # It is over the limit of other bodies.
    large = ffmpeg("-i", said, "-ar", 192000, "-ac", 2, "-c:a", "pcm_f64le", "-f", "wav", "-")
    assert len(large) > 4 << 20
    with Served(palisade, "--speech-model", WHISPER) as server:
        ada, owner = server.user("ada", "read"), server.owner
        assert ada.get("/api/recognize") == {"ready": True, "reason": None}
        heard = upload(ada, "/api/recognize", files={"file": ("a.txt", large, "text/plain")}, data={"language": "en"})
        assert (words(heard["text"]), heard["language"]) == (words(SENTENCE), "en")
        assert words(upload(owner, "/api/recognize-bytes", content=said.read_bytes())["text"]) == words(SENTENCE)

        assert "not a form; send multipart/form-data" in upload(owner, "/api/recognize", 400, json={"path": str(said)})
        assert "more than one file" in upload(owner, "/api/recognize", 400, files={"a": b"1", "b": b"2"})
        assert "has no file" in upload(owner, "/api/recognize", 400, files={"language": (None, "en")})
        assert upload(owner, "/api/recognize-bytes", 400) == "the recording is empty"
        assert 'language "--check"' in upload(owner, "/api/recognize-bytes?language=--check", 400, content=b"1")
        assert "over the limit" in upload(owner, "/api/recognize-bytes", 413, content=bytes((32 << 20) + 1))
        assert "lacks: read" in upload(server.user("bob", "network"), "/api/recognize-bytes", 403, content=b"1")
        upload(server.client(), "/api/recognize-bytes", 401, content=b"1")
    audit = palisade.done("audit", "show", "--json")
    events = [record.get("event", record) for record in map(json.loads, audit.splitlines())]
    assert [(event["action"], event["allowed"]) for event in events if event.get("user") in ("ada", "bob") and event["tool"] == "serve"] == [
        ({"bytes": len(large), "request": "POST /api/recognize"}, True),
        ({"request": "POST /api/recognize-bytes"}, False),
    ]
    assert "function" not in audit


def test_a_model_counts_once_it_is_set_and_work_is_bounded_and_ends_with_its_client(palisade):
    long = ffmpeg("-stream_loop", 200, "-i", speak(palisade.base / "said.wav"), "-ar", 8000, "-f", "mp3", "-")
    quiet = noise("anullsrc", 1)
    with Served(palisade) as server:
        assert "there is no speech model" in server.owner.get("/api/recognize")["reason"]
        assert "--download" in upload(server.owner, "/api/recognize-bytes", 503, content=quiet)
        configure(palisade, f'[voice]\nmodel = "{WHISPER}"')
        host = urlsplit(server.origin)
        head = f"POST /api/recognize-bytes HTTP/1.1\r\nHost: {host.netloc}\r\nAuthorization: Bearer {server.token}\r\nContent-Length: {len(long)}\r\n\r\n"
        clients = [socket.create_connection((host.hostname, host.port)) for _ in range(8)]
        for client in clients:
            client.sendall(head.encode() + long)
        until(lambda: palisade.done("audit", "show", "--json").count(f'"bytes":{len(long)}') == 8 and len(workers(palisade)) == 2)
        assert "8 recordings are waiting" in upload(server.owner, "/api/recognize-bytes", 429, content=quiet)
        for client in reversed(clients):
            client.close()
        until(lambda: not workers(palisade))
        assert upload(server.owner, "/api/recognize-bytes", content=quiet)["text"] == ""
        until(lambda: not list((palisade.base / "tmp").iterdir()))


def test_the_consoles_button_puts_what_is_said_in_the_message_box(palisade, model):
    ffmpeg("-i", speak(palisade.base / "said.wav"), "-af", "adelay=700", palisade.base / "microphone.wav")
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={palisade.base}/microphone.wav%noloop"]
    with Served(palisade) as server, sync_playwright() as playwright:
        context = playwright.chromium.launch(**{**LAUNCH, "args": FLAGS + fake}).new_context()
        with Console(context, server) as console:
            page, dictate, finish = console.log_in().page, console.button("Dictate"), console.button("Finish dictating")
            dictate.click()
            expect(page.get_by_role("alert").last).to_contain_text("there is no speech model")
            configure(palisade, f'[voice]\nmodel = "{WHISPER}"')
            dictate.click()
            expect(page.get_by_role("alert").last).to_contain_text("may not use the microphone")
            context.grant_permissions(["microphone"])
            dictate.press("Enter")
            finish.press("Escape")
            expect(dictate).to_be_focused()

            console.box.fill("Hello.")
            dictate.press("Space")
            page.wait_for_function("() => /0:(0[5-9]|[1-5])/.test(document.querySelector('.microphone').textContent)")
            # A recording outlasts a request that fails.
            console.expected.append("ERR_FAILED")
            page.route("**/api/recognize-bytes", lambda route: route.abort(), times=1)
            finish.press("Space")
            retry = console.button("Transcribe it again")
            expect(retry).to_be_visible()
            # And a mistake in the config.
            console.expected.append("status of 503")
            config = palisade.home / "config.toml"
            configure(palisade, 'language = "english"')
            retry.press("Space")
            expect(page.get_by_role("alert").last).to_contain_text('does not know the language "english"', timeout=60_000)
            config.write_text(config.read_text().replace('"english"', '"en"'))
            retry.press("Space")
            expect(console.box).to_be_focused(timeout=60_000)
            assert words(console.box.input_value()) == ["hello", *words(SENTENCE)]
            assert model.asked == []
