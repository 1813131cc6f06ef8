"""The stored search over the reinforcement learner's settings."""

import numpy as np
import pytest

from infantbook.pacifier.search import record as recording
from infantbook.pacifier.search import trials
from infantbook.pacifier.search.record import SearchRecord
from infantbook.pacifier.search.scoring import TARGETS, distance, fit, improves, means

TINY = {"seed": 1000, "infants": 2, "phase_steps": 4}


def off_by(first, second):
    """Means that are so many published standard deviations from each table."""
    return (TARGETS["mean"] + TARGETS["sd"] * np.where(TARGETS["table"] == "I", first, second)).to_dict()


def test_distance_is_in_published_standard_deviations_and_ignores_the_second_table():
    assert fit(off_by(0, 0)).to_numpy().tolist() == [[0, 6], [0, 6]]
    assert fit(off_by(-2, 3))["distance"].tolist() == pytest.approx([2, 3])
    assert distance(off_by(1, 0)) == distance(off_by(1, 50))


def test_a_winner_must_do_better_on_both_tables():
    assert improves(off_by(0.1, 0.1), on=off_by(1, 1))
    assert not improves(off_by(0, 1.1), on=off_by(1, 1))
    assert not improves(off_by(1.1, 0), on=off_by(1, 1))


def test_a_trial_gives_the_means_of_the_study_with_its_settings():
    candidates = trials.propose([], seed=1000)[1:3]
    for trial in trials.simulate(candidates, **TINY):
        alone = trials.as_study(trial["settings"], **TINY).measures()
        assert trial["means"] == pytest.approx(means(alone), rel=0.02, abs=1e-4)


def test_an_interrupted_search_resumes_to_the_same_record(tmp_path, monkeypatch):
    def simulate(candidates, seed, **_):
        made_up = (off_by(each["fatigue"] + each["strength"], seed) for each in candidates)
        return [{"settings": each, "means": own} for each, own in zip(candidates, made_up, strict=True)]

    def interrupted(candidates, seed, **_):
        if seed > recording.FIRST_SEED:
            raise KeyboardInterrupt
        return simulate(candidates, seed)

    whole, resumed = tmp_path / "whole.json", tmp_path / "resumed.json"
    monkeypatch.setattr(recording, "simulate", interrupted)
    with pytest.raises(KeyboardInterrupt):
        SearchRecord().extend(2, resumed)
    assert SearchRecord.read(resumed).rounds == 1
    monkeypatch.setattr(recording, "simulate", simulate)
    SearchRecord.read(resumed).extend(2, resumed)
    SearchRecord().extend(2, whole)
    assert resumed.read_text() == whole.read_text()
    assert distance(SearchRecord.read(whole).winner["means"]) == min(
        distance(trial["means"]) for trial in SearchRecord.read(whole).trials
    )


def test_the_book_has_the_settings_that_the_stored_search_chose():
    record = SearchRecord.read()
    chosen = record.winner if record.winner_is_better else record.default
    assert trials.defaults() == chosen["settings"]
    assert len(record.reruns) > recording.FINALISTS
