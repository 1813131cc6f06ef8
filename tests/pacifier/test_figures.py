import numpy as np
import pytest

from infantbook.pacifier import audio, sweeps

SMALL = {"scale": "quick", "seed": 100, "infants": 2, "phase_steps": 20}


def test_a_sound_is_played_at_its_pitch_and_silence_is_silent():
    samples = audio.waveform(np.repeat([0.5, 0], 10))
    assert np.argmax(abs(np.fft.rfft(samples[: audio.RATE]))) == 200
    assert not samples[audio.RATE + 100 :].any()
    assert abs(samples).max() <= 1


def test_the_gap_in_the_sliders_band_is_the_main_effect():
    study = sweeps.MemoryAndNovelty(**SMALL | {"phase_steps": 100}, memories=(1, 2), novelties=1)
    shares = study.run()["share"].sel(command=slice(0.1667, 0.2083)).sum("command")
    band = shares.to_dataframe().pivot_table("share", "memory", "heard")
    expected = study.measures().groupby("memory")[sweeps.MAIN_EFFECT].mean()
    assert expected.any()
    assert (1800 * (band["analog"] - band["non-analog"])).tolist() == pytest.approx(expected.tolist(), abs=0.1)
