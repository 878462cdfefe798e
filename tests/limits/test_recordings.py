"""The limits on a recording, and on a speech model's files."""

import json
import wave

import pytest
from voiced import SENTENCE, WHISPER, ffmpeg, speak, words


def silence(palisade, rate, frames):
    with wave.open(str(palisade.root / "a.wav"), "wb") as sound:
        sound.setparams((1, 1, rate, 0, "NONE", ""))
        sound.writeframes(b"\x80" * frames)
    return palisade.run("transcribe", "--json", "--speech-model", WHISPER, "a.wav")


@pytest.mark.parametrize(("edge", "beyond"), [(1000, [999, 100]), (768_000, [768_001, 7_680_000])])
def test_a_sample_rate_is_from_1_to_768_khz(palisade, edge, beyond):
    assert json.loads(silence(palisade, edge, edge).stdout)["seconds"] == 1
    for ran in (silence(palisade, rate, rate) for rate in beyond):
        assert ran.status == 2 and "from 1000 to 768000" in ran.stderr, ran


def test_two_hours_are_transcribed(palisade):
    speech = ffmpeg("-i", speak(palisade.base / "words.wav"), "-ar", 8000, "-f", "u8", "-")
    with wave.open(str(palisade.base / "a.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(speech.ljust(7200 * 8000, b"\x80"))
    heard = json.loads(palisade.done("transcribe", "--json", "--speech-model", WHISPER, palisade.base / "a.wav"))
    assert (heard["seconds"], words(heard["text"])) == (7200, words(SENTENCE))


@pytest.mark.parametrize("seconds", [7201, 72_000])
def test_over_two_hours_are_refused_before_they_are_decoded(palisade, seconds):
    ran = silence(palisade, 1000, seconds * 1000)
    assert ran.status == 2 and "longer than 2 hours" in ran.stderr, ran


@pytest.mark.parametrize(("size", "said"), [(256 << 20, "its format is unknown"), ((256 << 20) + 1, "256 MiB"), (2560 << 20, "256 MiB")])
def test_a_file_has_at_most_256_mib(palisade, size, said):
    # The fixture would read one that is in the workspace.
    with (palisade.base / "a.wav").open("wb") as file:
        file.truncate(size)
    ran = palisade.run("transcribe", "--speech-model", WHISPER, palisade.base / "a.wav")
    assert ran.status == 2 and said in ran.stderr, ran


@pytest.mark.parametrize(("name", "mib"), [("config.json", 1), ("tokenizer.json", 64), ("model.safetensors", 8192)])
def test_each_of_a_model_s_files_has_its_limit(palisade, name, mib):
    for file in WHISPER.glob("*.*"):
        if file.name != name:
            (palisade.base / file.name).symlink_to(file)
    for size, said in [(mib << 20, "is not valid"), ((mib << 20) + 1, "is larger than"), (10 * mib << 20, "is larger than")]:
        with (palisade.base / name).open("wb") as file:
            file.truncate(size)
        assert f"{name} {said}" in palisade.run("transcribe", "--speech-model", palisade.base, WHISPER / "config.json").stderr
