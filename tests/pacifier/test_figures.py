import numpy as np
import pytest

from infantbook.pacifier import audio, figures, sweep_figures, sweeps
from infantlib.pacifier import studies

SMALL = {"scale": "quick", "seed": 100, "infants": 2, "phase_steps": 20}


def test_a_sound_is_played_at_its_pitch_and_silence_is_silent():
    samples = audio.waveform(np.repeat([0.5, 0], 10))
    assert np.argmax(abs(np.fft.rfft(samples[: audio.RATE]))) == 200
    assert not samples[audio.RATE + 100 :].any()
    assert abs(samples).max() <= 1


def test_only_the_analog_sound_follows_the_pressure():
    pressure = np.linspace(0, 1, 200)
    sounds, pressed = audio.both_sounds(pressure, seed=100), pressure > 0.1667
    np.testing.assert_array_equal(sounds["analog"], pressure * pressed)
    np.testing.assert_array_equal(sounds["non-analog"] > 0, pressed)
    assert abs(np.corrcoef(pressure[pressed], sounds["non-analog"][pressed])[0, 1]) < 0.25


def test_each_step_of_the_session_slider_shows_that_phase():
    runs = studies.SelfSupervised(**SMALL).run()
    figure = figures.session_slider(runs).figure
    for phase, step in enumerate(figure.layout.sliders[0].steps):
        shown = [trace.y for trace, visible in zip(figure.data, step.args[0]["visible"], strict=True) if visible]
        expected = runs["command"].values[(runs["first"] == "non-analog").values][:, runs["phase"] == phase]
        np.testing.assert_allclose(shown, expected, atol=1e-3)


def test_the_gap_in_the_sliders_band_is_the_main_effect():
    study = sweeps.MemoryAndNovelty(**SMALL | {"phase_steps": 100}, memories=(1, 2), novelties=1)
    data = sweep_figures.memory_slider(study.run(), study.threshold).data
    band = data[data["command"].between(0.1667, 0.2083)].pivot_table("percent", "memory", "heard", "sum")
    expected = study.measures().groupby("memory")[sweeps.MAIN_EFFECT].mean()
    assert expected.any()
    assert (18 * (band["analog"] - band["non-analog"])).tolist() == pytest.approx(expected.tolist(), abs=0.1)
