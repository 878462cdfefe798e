"""`palisade transcribe`, with a real model."""

import difflib
import json
import os
import signal
import subprocess

import pytest
from fixtures import configure
from scripted import until
from voiced import SENTENCE, WHISPER, ffmpeg, hub, noise, speak, words, workers

# As each is written to a pipe, it has no length or index, like a browser's.
FORMATS = {
    "WAV, 8 kHz, mu-law": "-ar 8000 -c:a pcm_mulaw -f wav",
    "WAV, 96 kHz, 24 bits, 6 channels": "-ar 96000 -ac 6 -c:a pcm_s24le -f wav",
    "MP3": "-ar 44100 -ac 2 -f mp3",
    "FLAC, at an odd rate": "-ar 37123 -f flac",
    "Ogg Vorbis": "-ar 22050 -c:a libvorbis -f ogg",
    "Ogg Opus, as Firefox records": "-ac 2 -c:a libopus -b:a 24k -application voip -f ogg",
    "WebM Opus, as Chromium records": "-ac 6 -c:a libopus -live 1 -cluster_time_limit 500 -f webm",
    "MP4 AAC in fragments, as Safari records": "-ar 48000 -c:a aac -movflags empty_moov+default_base_moof -frag_duration 500000 -f mp4",
}
STORY = [
    "The first thing to do in the morning is to open the window and look at the garden.",
    "After that we walk down to the river and count the boats that pass under the bridge.",
    "My brother always brings a basket with bread and cheese and three green apples.",
    "In the afternoon the children play football behind the old school until it starts to rain.",
    "Then everybody runs home to drink hot chocolate in the kitchen.",
    "My mother reads a long letter from her sister who lives in the mountains.",
    "When the sun goes down we light a fire and listen to music on the radio.",
    "At the end of the day the dog falls asleep under the table.",
]


def transcribe(palisade, *arguments):
    return json.loads(palisade.done("transcribe", "--json", "--speech-model", WHISPER, *arguments))


def linked(folder, but=None):
    """The model as a hub client's cache has it."""
    folder.mkdir()
    for file in WHISPER.glob("*.*"):
        if file.name != but:
            (folder / file.name).symlink_to(file)
    return folder


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_told_by_its_content_and_heard(palisade, name):
    (palisade.root / "model").write_bytes(ffmpeg("-i", speak(palisade.base / "said.wav"), *FORMATS[name].split(), "-"))
    heard = transcribe(palisade, "model")
    assert (words(heard["text"]), heard["language"], heard["damaged"]) == (words(SENTENCE), "en", False)


def test_a_long_recording_loses_no_word_where_it_is_cut(palisade):
    heard = transcribe(palisade, speak(palisade.base / "story.wav", " ".join(STORY)))
    assert heard["seconds"] > 35
    # So small a model mishears a word or two. None may be missing, or be there twice.
    changes = [change for change in difflib.SequenceMatcher(None, words(" ".join(STORY)), words(heard["text"]), False).get_opcodes() if change[0] != "equal"]
    assert len(changes) <= 4 and all(kind == "replace" and end - start <= 2 for kind, start, end, *_ in changes), heard["text"]
    times = [segment[edge] for segment in heard["segments"] for edge in ("start", "end")]
    assert times == sorted(times) and heard["seconds"] - 2 < times[-1] <= heard["seconds"]
    assert " ".join(segment["text"] for segment in heard["segments"]) == heard["text"]


def test_the_language_is_detected_or_given(palisade):
    subprocess.run(["espeak-ng", "-v", "de", "-s", "140", "-w", palisade.root / "de.wav", "Guten Morgen. Ich habe heute keine Zeit."], check=True)
    heard = transcribe(palisade, "de.wav")
    assert heard["language"] == "de" and {"ich", "habe"} <= set(words(heard["text"])), heard
    configure(palisade, '[voice]\nlanguage = "klingon"')
    refused = palisade.run("transcribe", "--speech-model", WHISPER, "de.wav")
    assert refused.status == 2 and 'the language "klingon"; use auto, or one of: af am' in refused.stderr
    assert palisade.run("transcribe", "--speech-model", WHISPER, "--check") == refused
    assert transcribe(palisade, "de.wav", "--language", "NL_be.UTF-8")["language"] == "nl"


@pytest.mark.parametrize("source", ["anullsrc", "anoisesrc=color=pink:seed=1", "anoisesrc=seed=1,tremolo=f=1:d=1"])
def test_silence_and_noise_give_no_text(palisade, source):
    (palisade.root / "quiet.wav").write_bytes(noise(source, 8))
    ran = palisade.run("transcribe", "--speech-model", WHISPER, "quiet.wav")
    assert (ran.status, ran.stdout, ran.stderr) == (0, "", "No speech was heard.\n")


def test_a_faint_recording_that_is_cut_short_is_heard_from_a_pipe_in_the_basic_sandbox(palisade):
    ffmpeg("-i", speak(palisade.base / "said.wav"), "-af", "volume=-35dB,adelay=40000,apad=pad_dur=20", palisade.base / "faint.wav")
    sound = (palisade.base / "faint.wav").read_bytes()
    command = [palisade.binary, "transcribe", "-", "--sandbox", "basic", "--speech-model", linked(palisade.base / "links", but="generation_config.json")]
    ran = subprocess.run(command, input=sound[: len(sound) * 3 // 4], cwd=palisade.root, env=palisade.environment, capture_output=True, check=True)
    assert words(ran.stdout.decode()) == words(SENTENCE)
    assert b"damaged or missing" in ran.stderr


def test_recordings_that_are_joined_or_unfinished_are_read_to_their_end(palisade):
    def made(name, rate=44100):
        ffmpeg("-y", "-f", "lavfi", "-i", f"anullsrc=r={rate}", "-t", 3, palisade.base / name)
        return (palisade.base / name).read_bytes()

    wav, webm = made("a.wav"), made("a.webm")
    length = wav.index(b"data") + 4
    for sound, seconds in [
        (made("a.mp3") * 2, 6),
        (made("a.ogg") + made("b.ogg", 8000), 6),
        (wav[:4] + bytes(4) + wav[8:length] + bytes(4) + wav[length + 4 :], 3),
        (webm[: len(webm) * 3 // 4], 2),
    ]:
        (palisade.root / "sound").write_bytes(sound)
        assert round(transcribe(palisade, "sound")["seconds"]) == seconds


def test_a_recording_is_called_damaged_if_and_only_if_sound_is_missing(palisade):
    def made(name, *flags):
        ffmpeg("-f", "lavfi", "-i", "anoisesrc=a=0.0001:seed=1:r=16000", "-t", 12, *flags, palisade.base / name)
        return (palisade.base / name).read_bytes()

    def holed(sound):
        return sound[: len(sound) // 2] + bytes(len(sound) // 20) + sound[len(sound) // 2 + len(sound) // 20 :]

    webm, ogg = made("a.webm"), made("a.ogg")
    for name, sound, damaged in [
        ("FLAC with a hole", holed(made("a.flac")), True),
        ("MP3 with a hole", holed(made("a.mp3")), True),
        ("WebM that is cut short", webm[: len(webm) * 3 // 4], True),
        ("WebM", webm, False),
        ("Ogg that is cut short", ogg[: len(ogg) * 3 // 4], True),
        ("MP3 with no length, whose first frames are small", made("b.mp3", "-af", "volume=100,adelay=2000", "-q:a", 0, "-write_xing", 0), False),
        ("Ogg from the middle of a stream", made("a.opus", "-output_ts_offset", 60), False),
    ]:
        (palisade.root / "sound").write_bytes(sound)
        assert transcribe(palisade, "sound")["damaged"] == damaged, name


def test_what_cannot_be_used_is_refused_with_the_way_out(palisade):
    palisade.write("notes.wav", "Not a recording.\n" * 100)
    palisade.write("empty.wav", "")
    (palisade.root / "film.mp4").write_bytes(ffmpeg("-f", "lavfi", "-i", "color", "-t", 0.1, "-movflags", "empty_moov", "-f", "mp4", "-"))
    (palisade.root / "dolby.mkv").write_bytes(ffmpeg("-f", "lavfi", "-i", "sine", "-t", 0.1, "-c:a", "ac3", "-f", "matroska", "-"))
    with (palisade.root / "huge.wav").open("wb") as huge:
        huge.truncate(257 << 20)
    (linked(palisade.base / "pointer", but="model.safetensors") / "model.safetensors").write_text("version https://git-lfs.example/spec/v1\n")
    for model, file, status, cause in [
        (WHISPER, "notes.wav", 2, "(its format is unknown); use WAV, MP3"),
        (WHISPER, "empty.wav", 2, "the recording is empty"),
        (WHISPER, "film.mp4", 2, "it has no sound track"),
        (WHISPER, "dolby.mkv", 2, "its codec is unknown"),
        (WHISPER, "huge.wav", 2, "larger than 256 MiB"),
        (WHISPER, "absent.wav", 2, "cannot read absent.wav"),
        ("nowhere", "notes.wav", 2, "nowhere is not a folder"),
        (linked(palisade.base / "part", but="tokenizer.json"), "notes.wav", 2, "has no tokenizer.json"),
        (palisade.base / "pointer", "notes.wav", 1, "may be a Git LFS pointer"),
    ]:
        ran = palisade.run("transcribe", "--speech-model", model, file)
        assert (ran.status, ran.stdout) == (status, "") and cause in ran.stderr, ran


def test_a_model_is_downloaded_only_on_request(palisade):
    (palisade.root / "quiet.wav").write_bytes(noise("anullsrc", 1))
    palisade.write("bert/config.json", '{"model_type": "bert"}')
    with hub(palisade, {"openai/whisper-tiny": WHISPER, "some/bert": palisade.root / "bert"}) as asked:
        for ran in (palisade.run("transcribe", "quiet.wav"), palisade.run("transcribe", "--check")):
            assert ran.status == 2 and "`palisade transcribe --download openai/whisper-base` fetches one" in ran.stderr
        assert "the hub has no config.json of openai/whisper-base" in palisade.run("transcribe", "--download").stderr
        assert 'its type is "bert"' in palisade.run("transcribe", "--download", "some/bert").stderr
        assert asked == ["/openai/whisper-base/resolve/main/config.json", "/some/bert/resolve/main/config.json"]
        assert palisade.done("transcribe", "--download", "openai/whisper-tiny") == "openai/whisper-tiny is now voice.model."
    assert [path.name for path in (palisade.home / "cache/models").glob("*/*")] == ["whisper-tiny"]
    assert json.loads(palisade.done("transcribe", "--json", "quiet.wav")) == {"text": "", "language": None, "seconds": 1, "damaged": False, "segments": []}


def test_a_project_cannot_name_the_recorder_even_when_it_is_trusted(palisade):
    palisade.write(".palisade/config.toml", '[voice]\nrecorder = "/bin/true"\n')
    palisade.run("trust")
    palisade.write("bin/parec", "")
    palisade.environment["PATH"] = str(palisade.root / "bin")
    assert "No recorder is installed" in palisade.done("transcribe", "--check", "--speech-model", WHISPER)


def test_the_work_is_confined_and_ends_with_ctrl_c(palisade):
    ffmpeg("-stream_loop", 200, "-i", speak(palisade.base / "said.wav"), palisade.root / "long.wav")
    palisade.environment["OPENAI_API_KEY"] = "sk-not-for-the-worker"
    command = [palisade.binary, "transcribe", "long.wav", "--speech-model", WHISPER]
    with subprocess.Popen(command, cwd=palisade.root, env=palisade.environment) as process:
        (worker,) = until(lambda: workers(palisade))
        with open(f"/proc/{worker}/status") as status, open(f"/proc/{worker}/environ") as environment:
            assert {"NoNewPrivs:\t1", "Seccomp:\t2"} <= set(status.read().splitlines())
            assert sorted(entry.split("=")[0] for entry in environment.read().split("\0") if entry) == ["RAYON_NUM_THREADS", "TMPDIR"]
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    until(lambda: not workers(palisade))
    assert os.listdir(palisade.base / "tmp") == []
