"""Sound files as encoders, pipes and broken transfers leave them."""

import subprocess
import sys
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
from scipy.signal import chirp, correlate

from fadeline.blocks import BadInput
from fadeline.blocks.sound import decoding
from fadeline.blocks.sound.files import Clip, duration, fingerprint, read
from fadeline.blocks.speech.recording import damage

RATE = 16000
SWEEP = (9000 * chirp(np.arange(40000) / RATE, 200, 2.5, 3000)).astype(np.int16)
ENCODINGS = {
    "a.mp3": ("mp3", "libmp3lame", {}),
    "mp3.wav": ("mp3", "libmp3lame", {}),
    "a.m4a": ("ipod", "aac", {}),
    "index-first.m4a": ("ipod", "aac", {"movflags": "faststart"}),
    "fragments.mp4": ("mp4", "aac", {"movflags": "empty_moov", "frag_duration": "500000"}),
    "a.webm": ("webm", "libopus", {}),
    "a.opus": ("ogg", "libopus", {}),
    "a.flac": ("flac", "flac", {}),
    "a.wav": ("wav", "pcm_s16le", {}),
    "g722.wav": ("wav", "g722", {}),
    "rf64.wav": ("wav", "pcm_s16le", {"rf64": "always"}),
    "a.aiff": ("aiff", "pcm_s16be", {}),
    "a.au": ("au", "pcm_s16be", {}),
    "a.w64": ("w64", "pcm_s16le", {}),
}


def encode(folder, name, piped=False):
    container, codec, options = ENCODINGS[name]
    with (folder / name).open("wb") as file:
        target = SimpleNamespace(write=file.write) if piped else str(folder / name)
        with av.open(target, "w", container, options) as media:
            stream = media.add_stream(codec, rate=RATE, layout="mono", bit_rate=48000)
            frame = av.AudioFrame.from_ndarray(SWEEP[None], "s16", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            media.mux([*stream.encode(frame), *stream.encode()])
    return folder / name


def sphere(frames, channels, coding, body):
    fields = f"sample_count -i {frames}\nchannel_count -i {channels}\nsample_n_bytes -i 2\n"
    fields += f"sample_rate -i {RATE}\nsample_byte_format -s2 01\n"
    fields += f"sample_coding -s{len(coding)} {coding}\n"
    return f"NIST_1A\n   1024\n{fields}end_head\n".encode().ljust(1024) + body


def shorten(samples, sample_type=5):
    """Code (frames, channels) samples as shorten 2, in blocks of 250 with no prediction."""

    def rice(value, low):
        return "0" * (value >> low) + f"{1 << low | value & ((1 << low) - 1):b}"

    header = sample_type, samples.shape[1], 250, 0, 0, 0
    bits = [rice(n.bit_length(), 2) + rice(n, n.bit_length()) for n in header]
    for start in range(0, len(samples), 250):
        for block in samples[start : start + 250].T.tolist():
            bits += [rice(0, 2), rice(12, 3), *(rice(max(2 * x, ~(2 * x)), 13) for x in block)]
    text = "".join(bits) + rice(4, 2)
    text += "0" * (-len(text) % 32)
    return b"ajkg\2" + int(text, 2).to_bytes(len(text) // 8)


def assert_is_the_sweep(path):
    wave, sent = read(Clip(path), RATE), SWEEP / 32768
    assert len(sent) <= len(wave) < len(sent) + 0.15 * RATE
    assert duration(Clip(path)) == pytest.approx(len(wave) / RATE, abs=1e-4)
    assert correlate(wave, sent).max() == pytest.approx(sent @ sent, rel=0.1)


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_whole_file_is_read_and_a_cut_one_is_refused(tmp_path, name):
    path = encode(tmp_path, name)
    assert_is_the_sweep(path)
    whole = path.read_bytes()
    for share in 0.001, 0.02, 0.5, 0.6, 0.95:
        path.write_bytes(whole[: round(share * len(whole))])
        for reader in read, duration:
            with pytest.raises(BadInput, match="cut short" if share > 0.1 else name):
                reader(Clip(path))


@pytest.mark.parametrize(
    "name", ["a.mp3", "fragments.mp4", "a.webm", "a.opus", "a.flac", "a.wav", "rf64.wav", "a.aiff"]
)
def test_a_file_written_to_a_pipe(tmp_path, name):
    assert_is_the_sweep(encode(tmp_path, name, piped=True))


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    "tail", [b"TAG" + b"caf\xe9".ljust(125), b"APETAGEX" + bytes(900), bytes(900)], ids=len
)
def test_an_mp3_with_a_tag_or_padding_at_its_end(tmp_path, tail, piped):
    path = encode(tmp_path, "a.mp3", piped)
    path.write_bytes(path.read_bytes() + tail)
    assert_is_the_sweep(path)


def test_a_tag_that_is_not_utf8(tmp_path):
    path = encode(tmp_path, "a.webm")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert_is_the_sweep(path)


def test_joined_mp3_files_are_read_to_the_end(tmp_path):
    path = encode(tmp_path, "a.mp3")
    path.write_bytes(3 * path.read_bytes())
    assert duration(Clip(path)) == pytest.approx(7.5, abs=0.4)


def test_an_ogg_file_cut_between_pages(tmp_path):
    path = encode(tmp_path, "a.opus")
    path.write_bytes(path.read_bytes().rpartition(b"OggS")[0])
    with pytest.raises(BadInput, match="cut short"):
        read(Clip(path))


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("coding", ["pcm", "pcm,embedded-shorten-v2.00"])
def test_sphere(tmp_path, coding, channels):
    samples, path = np.stack([SWEEP, SWEEP[::-1]], axis=1)[:, :channels], tmp_path / "a.wv1"
    body = samples.tobytes() if coding == "pcm" else shorten(samples)
    for count in len(samples), samples.size:
        path.write_bytes(sphere(count, channels, coding, body))
        last = read(Clip(path, channel=channels - 1))
        np.testing.assert_array_equal(last * 32768, samples[:, -1])
    path.write_bytes(sphere(len(samples), channels, coding, body[: len(body) * 3 // 4]))
    with pytest.raises(BadInput, match=r"cut short|cannot be read"):
        read(Clip(path))


def test_shortened_mu_law_names_the_converter(tmp_path):
    body = shorten(SWEEP[:, None] // 256, sample_type=8)
    (tmp_path / "a.sph").write_bytes(sphere(len(SWEEP), 1, "ulaw,embedded-shorten-v2.00", body))
    with pytest.raises(BadInput, match="sph2pipe"):
        read(Clip(tmp_path / "a.sph"))


@pytest.mark.parametrize("name", ["a.mp3", "mp3.wav", "a.m4a", "a.opus", "a.flac", "gsm.wav"])
def test_segments_are_the_whole_files_samples_from_one_decoding(tmp_path, monkeypatch, name):
    if name in ENCODINGS:
        encode(tmp_path, name)
    else:
        soundfile.write(tmp_path / name, SWEEP, RATE, "GSM610")
    path, decoded, decode = tmp_path / name, [], decoding.decode
    whole, rate = read(Clip(path)), 48000 if name == "a.opus" else RATE
    monkeypatch.setattr(decoding, "decode", lambda path: decoded.append(path) or decode(path))
    monkeypatch.setattr(decoding, "KEPT_BYTES", 0)
    for tenth in 17, 3, 0, 21, 9:
        segment = read(Clip(path, tenth / 10, (tenth + 3) / 10))
        np.testing.assert_array_equal(segment, whole[tenth * rate // 10 :][: 3 * rate // 10])
    assert len(decoded) <= 1


def test_a_compressed_file_is_decoded_for_its_checks_once(tmp_path, monkeypatch):
    clip = Clip(encode(tmp_path, "a.m4a"))
    first = duration(clip), fingerprint(clip)
    monkeypatch.setattr(decoding, "_first_track", None)
    assert (duration(clip), fingerprint(clip)) == first
    assert damage([clip]) == []


def test_a_flac_file_is_checked_again_only_if_it_changed(tmp_path, monkeypatch):
    clip = Clip(tmp_path / "a.flac")
    soundfile.write(clip.path, np.sin(np.arange(40000)) / 2, 8000)
    first = fingerprint(clip)
    with monkeypatch.context() as patch:
        patch.setattr(soundfile, "SoundFile", None)
        assert fingerprint(clip) == first
    clip.path.write_bytes(clip.path.read_bytes()[:-2000])
    assert len(damage([clip])) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.mp3", "ffconcat version 1.0\nfile a.mp3\n"),
        ("b.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.5,\na.mp3\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_is_not_followed(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path, "a.mp3")
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match="cannot be read as sound"):
        read(Clip(tmp_path / name))


def test_a_name_is_not_taken_for_a_url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_is_the_sweep(encode(tmp_path, "a.mp3").rename("concat:é %d.mp3"))


def test_plain_files_do_not_import_pyav(tmp_path):
    script = "import sys, pathlib, fadeline.blocks.sound.files as f\n"
    script += "for name in sys.argv[1:]: f.read(f.Clip(pathlib.Path(name)))\n"
    script += "assert 'av' not in sys.modules"
    paths = [encode(tmp_path, name) for name in ("a.wav", "a.flac")]
    subprocess.run([sys.executable, "-c", script, *paths], check=True)


def test_files_of_other_tools(shared):
    folder = shared / "cases/audio"
    clean = soundfile.read(folder / "clean.wav", dtype="float32")[0]
    for name in "size-counts-header.wav", "size-never-written.wav", "piped.flac":
        np.testing.assert_array_equal(read(Clip(folder / name)), clean)
    for name in "piped-vbr.mp3", "cbr-no-header.mp3", "phone.m4a":
        assert 2.5 <= len(read(Clip(folder / name), RATE)) / RATE < 2.6
    with pytest.raises(BadInput, match="ends after 60%"):
        read(Clip(folder / "cut-stereo.sph"))
