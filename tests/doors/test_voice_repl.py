"""`/voice`, with a PulseAudio server whose microphone hears what is played into it."""

import subprocess

import pytest
from fixtures import configure
from harness.terminal import terminal
from scripted import until
from voiced import SENTENCE, WHISPER, hub, processes, speak, words, workers


@pytest.fixture
def play(palisade):
    socket = palisade.base / "pulse"
    palisade.environment["PULSE_SERVER"] = f"unix:{socket}"
    modules = [f"--load=module-native-protocol-unix socket={socket} auth-anonymous=1", "--load=module-null-sink norewinds=1"]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm", *modules]
    with subprocess.Popen(command, env=palisade.environment, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: subprocess.run(["pactl", "info"], env=palisade.environment, capture_output=True, check=False).returncode == 0)
            yield lambda file: subprocess.run(["paplay", "--latency-msec=50", file], env=palisade.environment, check=True)
        finally:
            server.terminate()


def test_dictation_waits_at_the_prompt_until_the_user_sends_it(palisade, model, play):
    said = speak(palisade.base / "said.wav")
    with terminal(palisade, "--speech-model", str(WHISPER)) as repl:
        for key in ("\x1b", "\x03"):
            repl.answer("> ", "/voice")
            repl.see("Recording. Enter stops, Esc discards.")
            repl.child.send(key)
            repl.see("The recording is discarded.")
            until(lambda: not processes(palisade, "--raw") + workers(palisade))
        repl.answer("> ", "/voice")
        repl.answer("Recording.", "")
        repl.see("The microphone gave only silence.")

        repl.answer("> ", "/voice")
        repl.see("Recording.")
        play(said)
        repl.child.send("\r")
        # What is typed meanwhile follows the text, and no Enter sends it.
        repl.answer("Transcribing", "Thanks")
        repl.see("> Please")
        repl.see("Thanks")
        assert model.asked == []
        repl.child.send("\r")
        repl.see("Done.")
    assert words(model.asked[0].texts("user")[-1])[-9:] == [*words(SENTENCE), "thanks"]
    sizes = {file: file.stat().st_size for file in palisade.base.rglob("*") if file.is_file() and file.parent.name != "code"}
    assert [file for file, size in sizes.items() if size > 50_000] == [said]


def test_a_file_needs_no_recorder_and_the_model_is_offered(palisade):
    speak(palisade.root / "a note.wav")
    configure(palisade, "[voice]\nrecorder = ['sh', '-c', 'echo no such device >&2']")
    with hub(palisade, {"openai/whisper-base": WHISPER}) as asked, terminal(palisade) as repl:
        repl.answer("> ", "/voice 'a note.wav'")
        repl.answer("Download openai/whisper-base (290 MB)? y/N: ", "n")
        repl.answer("> ", "/voice a note.wav")
        repl.see("y/N: ")
        assert asked == []
        repl.child.send("y\r")
        repl.see("openai/whisper-base is now voice.model.")
        repl.see(f"> {SENTENCE[:-1]}")
        repl.child.send("\x03")
        repl.see("/exit leaves.")
        repl.answer("> ", "/voice")
        repl.see("No microphone could be opened.")
        repl.see("sh: no such device")
