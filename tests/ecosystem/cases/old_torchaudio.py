import hashlib
import io
from pathlib import Path

import torch
import torchaudio
from running import judged_by, outcome_of

SIGNAL = torch.tensor([[0.0, 0.3, -0.7, 0.1], [0.9, -0.2, 0.5, 0.0]])
SOUNDFILE = {"backend": "soundfile"}


@judged_by("torch-2.3")
def saving_and_loading():
    ways = [{}, {"bits_per_sample": 16}, {"bits_per_sample": 8}, {"encoding": "PCM_S"}, {"encoding": "ULAW"}]
    ways += [{"encoding": "PCM_S", "bits_per_sample": 24}, {"encoding": "PCM_F", "bits_per_sample": 64}]
    for name, way in [*(("a.wav", way) for way in ways), ("a.flac", {}), ("a.flac", {"bits_per_sample": 24})]:
        torchaudio.save(name, SIGNAL, 8000, **way, **SOUNDFILE)
        yield torchaudio.load(Path(name), **SOUNDFILE), str(torchaudio.info(name, **SOUNDFILE))


@judged_by("torch-2.3")
def parts_and_integers():
    file = io.BytesIO()
    torchaudio.save(file, (SIGNAL * 1000).short().t(), 16000, channels_first=False, format="wav", **SOUNDFILE)
    yield hashlib.sha256(file.getvalue()).hexdigest()
    for options in (
        {"normalize": False},
        {"frame_offset": 1, "num_frames": 2},
        {"frame_offset": 9},
        {"channels_first": 0},
    ):
        yield torchaudio.load(io.BytesIO(file.getvalue()), **options, **SOUNDFILE)
    yield outcome_of(torchaudio.save, "b.wav", SIGNAL[0], 8000, **SOUNDFILE)


@judged_by("torch-2.3")
def back_ends():
    from torchaudio.backend.common import AudioMetaData

    yield torchaudio.set_audio_backend("sox_io"), torchaudio.get_audio_backend()
    yield "soundfile" in torchaudio.list_audio_backends(), vars(AudioMetaData(1, 2, 3, 4, "PCM_S"))


@judged_by("torch-1.4")
def files_of_0_4():
    import wave

    with wave.open("c.wav", "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes((SIGNAL * 1000).short().t().numpy().tobytes())
    signal, encoding = torchaudio.info("c.wav")
    yield signal.rate, signal.channels, signal.length, signal.precision, encoding.bits_per_sample
    yield (
        torchaudio.load("c.wav", offset=1),
        torchaudio.load("c.wav", offset=1, num_frames=2),
        torchaudio.load_wav("c.wav"),
    )
    for way in True, False, 2**20, lambda samples: samples.abs().max():
        yield torchaudio.load("c.wav", normalization=way)


@judged_by("torch-1.8")
def spectra():
    from torchaudio.functional import create_fb_matrix, magphase

    return magphase(SIGNAL.t(), 3.0), create_fb_matrix(9, 0.0, 4000.0, 2, 8000).mul(1e4).round()
