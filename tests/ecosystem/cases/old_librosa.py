import librosa
import numpy as np
from running import judged_by

SIGNAL = np.sin(np.arange(256) / 3.0)


@judged_by("2022")
def arguments_by_position():
    yield librosa.filters.mel(8000, 16, 3, 0, 3000), librosa.util.pad_center(np.ones(2), 4)
    yield librosa.feature.melspectrogram(SIGNAL, 8000, n_fft=64, hop_length=128, n_mels=3)
    yield abs(librosa.stft(SIGNAL, 8, 128)), librosa.resample(SIGNAL[:8], 2, 1, "polyphase")


@judged_by("2019")
def files():
    from scipy.io import wavfile

    for signal, norm in (SIGNAL[:4] * 3, False), (SIGNAL[:6].reshape(2, 3).astype("float32"), True):
        librosa.output.write_wav("a.wav", signal, 8000, norm=norm)
        yield wavfile.read("a.wav")
    yield librosa.feature.rmse(y=SIGNAL, frame_length=128, hop_length=128), librosa.feature.rmse(S=np.eye(3))


@judged_by("2022")
def duration():
    from scipy.io import wavfile

    wavfile.write("b.wav", 128, SIGNAL)
    return librosa.get_duration(filename="b.wav")
