"""Sound files to mono samples."""

import re
from pathlib import Path

import numpy as np

from genexp.data.io.files import Content, File, Unit, Unreadable, reading

READABLE = {
    ".wav",
    ".wave",
    ".flac",
    ".mp3",
    ".ogg",
    ".oga",
    ".opus",
    ".aif",
    ".aiff",
    ".aifc",
    ".au",
    ".caf",
    ".w64",
}
NEED_CONVERTING = {".m4a", ".m4b", ".aac", ".wma", ".mp4", ".webm", ".amr"}
SOUND_SUFFIXES = READABLE | NEED_CONVERTING
MOST_HOURS = 24
UNKNOWN_LENGTH = 2**62  # a stream that does not state its length reports more than this
FRAMES_AT_ONCE = 2**18


def read_sound(file: File | Path, rate: int) -> np.ndarray:
    """float32 (T,) in [-1, 1]: mixed to mono, and resampled to `rate` samples a second."""
    return _decoded(file, rate)[0]


def read_unit(unit: Unit, rate: int) -> Content:
    wave, is_cut = _decoded(unit[0], rate)
    return Content(wave, (is_cut,))


def _decoded(file: File | Path, rate: int) -> tuple[np.ndarray, bool]:
    """Also whether the file ends before its header says that it should."""
    import soundfile
    import soxr

    with reading(file) as stream:
        try:
            with soundfile.SoundFile(stream) as sound:
                if MOST_HOURS * 3600 * sound.samplerate < sound.frames < UNKNOWN_LENGTH:
                    raise Unreadable(file, f"it lasts more than {MOST_HOURS} hours")
                # Otherwise soundfile seeks after each read, which makes the MP3 decoder drop some sound.
                sound.seekable = lambda: False
                resampler = soxr.ResampleStream(sound.samplerate, rate, 1)
                blocks, last, missing = [], False, sound.frames
                while not last:
                    block = sound.read(FRAMES_AT_ONCE, "float32", always_2d=True).mean(1)
                    last, missing = len(block) == 0, missing - len(block)
                    blocks.append(
                        block if sound.samplerate == rate else resampler.resample_chunk(block, last)
                    )
                # libsndfile mends a WAV's or an AIFF's length, and logs it. A stream states about 2**31.
                mended = re.findall(r"(?:data|SSND) *: (\d+) \(should be (\d+)", sound.extra_info)
                is_cut = any(int(real) + 8 < int(stated) < 2**31 - 2**16 for stated, real in mended)
                is_cut |= sound.frames < UNKNOWN_LENGTH and missing > 0.05 * sound.frames
        except soundfile.LibsndfileError as error:
            if (suffix := Path(file.name).suffix.lower()) in NEED_CONVERTING:
                hint = f"{suffix[1:].upper()} must be converted first: ffmpeg -i NAME{suffix} NAME.flac"
                raise Unreadable(file, hint) from None
            raise Unreadable(file, error.error_string.rstrip(".")) from None
    wave = np.concatenate(blocks)
    if not len(wave):
        raise Unreadable(file, "it holds no sound")
    if not np.isfinite(wave).all():
        raise Unreadable(file, "some of its samples are not numbers")
    # A float file may hold any range. The overshoot of a loud MP3 or of resampling is only clipped.
    peak = max(wave.max(), -wave.min())
    return wave / peak if peak > 2 else wave.clip(-1, 1, out=wave), is_cut


def own_rate(file: File | Path) -> int:
    import soundfile

    with reading(file) as stream:
        return soundfile.info(stream).samplerate
