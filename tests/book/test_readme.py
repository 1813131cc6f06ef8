"""The README's findings agree with a build's scorecard. Only a standard build, given as --site, decides them all."""

import re
from pathlib import Path

import pandas as pd

from infantbook.catalogue import CLAIMS

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
FINDINGS = re.findall(r"^\| .*\]\(book/(.+?)\.ipynb\).* \| ([a-z ]+) \| ([\w-]+): ([a-z ]+) \|$", README, re.MULTILINE)


def test_each_finding_names_its_claims_chapter_and_basis():
    claims = {claim.id: (claim.chapter, claim.basis) for claim in CLAIMS}
    assert len(FINDINGS) == README.partition("## What it found")[2].partition("##")[0].count("](book/") > 0
    for chapter, basis, id, _ in FINDINGS:
        assert claims[id] == (chapter, basis)


def test_each_finding_has_the_scorecards_verdict(site):
    scorecard = pd.read_csv(site / "scorecard.csv", index_col="id")
    quick = (scorecard["scale"] == "quick").all()
    cut_short = {claim.id for claim in CLAIMS if quick and any(study.sizes.get("quick") for study in claim.studies)}
    stated = {id: verdict for _, _, id, verdict in FINDINGS if id not in cut_short}
    assert stated
    assert stated == scorecard.loc[list(stated), "verdict"].to_dict()
