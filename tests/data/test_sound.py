import numpy as np
import pytest
import soundfile

from genexp.data import audio, tones
from genexp.data.io import audio as sound
from genexp.data.io.audio import read_sound


def sine(rate, hertz=440):
    return 0.8 * np.sin(2 * np.pi * hertz * np.arange(rate // 2) / rate)


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", kind) for kind in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW")]
    + [("a.flac", None), ("a.mp3", None), ("a.ogg", None)],
)
def test_every_format_is_mixed_and_resampled_without_aliasing(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, np.stack([sine(44100), sine(44100, 7000)], 1), 44100, subtype)
    wave = read_sound(tmp_path / name, 8000)
    assert wave.dtype == np.float32
    assert np.abs(wave - sine(8000) / 2)[200:-200].max() < 0.03


def test_an_mp3_has_no_gaps_between_the_blocks_that_it_is_read_in(tmp_path, monkeypatch):
    monkeypatch.setattr(sound, "FRAMES_AT_ONCE", 8192)
    soundfile.write(tmp_path / "a.mp3", np.tile(sine(44100), 2), 44100)
    whole, _ = soundfile.read(tmp_path / "a.mp3")
    np.testing.assert_allclose(read_sound(tmp_path / "a.mp3", 44100), whole, atol=1e-5)


def test_windows_stay_inside_their_files(tmp_path):
    lengths = {f"{i}.wav": 30 + 17 * i for i in range(20)}
    for i, (name, length) in enumerate(lengths.items()):
        soundfile.write(tmp_path / name, (i * 1000 + np.arange(1, length + 1)).astype(np.int16), 8000)
    data = audio(tmp_path, window=64)
    table, sides = data.tables[0], {}
    for split, rows in table.splits.items():
        batch = table.read(rows)
        heard = {}
        for row, window, length in zip(rows, batch["x"][:, 0] * 32768, batch["length"], strict=True):
            heard.setdefault(table.names[row], []).extend(window[:length] - 1000 * int(table.names[row][:-4]))
            assert not window[length:].any()
        for name, samples in heard.items():
            assert sides.setdefault(name, split) == split
            assert (sorted(set(samples)) if split == "train" else samples) == list(
                range(1, lengths[name] + 1)
            )
    assert sorted(sides.values()) == ["test"] * 2 + ["train"] * 16 + ["val"] * 2
    assert "Kept 0.5 seconds of sound at 8,000 Hz" in data.notes[-1]


def test_names_give_labels_and_the_test_set(tmp_path, names, labels):
    for i, name in enumerate(["7_ann_0", "7_bo_10", "8_ann_14", "8_bo_4"]):
        soundfile.write(tmp_path / f"{name}.WAV", sine(8000, 100 + i), 8000)
    data = audio(tmp_path, name_labels=["_", "speaker"], test_files="*_[0-4].WAV")
    assert names(data, "test") == {"7_ann_0.WAV", "8_bo_4.WAV"}
    assert all(speaker in name for name, (speaker,) in labels(data).items())
    assert data.spec["label"].vocabularies == {"speaker": ("ann", "bo")}


def test_unusable_recordings_are_skipped_with_advice(tmp_path):
    soundfile.write(tmp_path / "good.wav", sine(48000), 48000)
    soundfile.write(tmp_path / "none.wav", np.zeros(0), 48000)
    (tmp_path / "memo.m4a").write_bytes(b"\0\0\0\x20ftypM4A " + bytes(64))
    data = audio(tmp_path)
    assert data.spec["x"].sample_rate == 16000
    assert [entry["name"] for entry in data.skipped] == ["memo.m4a", "none.wav"]
    assert "ffmpeg -i" in data.skipped[0]["reason"]


def test_tones_have_their_labelled_pitch_and_long_silences():
    data = tones()
    batch = data.tables[0].read(data.tables[0].splits["val"])
    hertz = np.abs(np.fft.rfft(batch["x"][:, 0])).argmax(1) * 4000 / 1024
    named = [
        {"low": 220, "middle": 330, "high": 495}[data.spec["label"].vocabularies["pitch"][i]]
        for i in batch["label"][:, 0]
    ]
    np.testing.assert_allclose(hertz, named, rtol=0.08)
    assert (batch["x"] == 0).mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("suffix", ["wav", "aiff", "mp3"])
def test_a_truncated_recording_gets_a_note(tmp_path, suffix):
    for name in ("cut", "whole"):
        soundfile.write(tmp_path / f"{name}.{suffix}", np.tile(sine(8000), 8), 8000)
    cut = tmp_path / f"cut.{suffix}"
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    for _cold_then_cached in range(2):
        assert f"as far as they go: cut.{suffix}. " in audio(tmp_path).notes[0]
