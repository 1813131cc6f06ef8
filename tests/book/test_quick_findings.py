"""What a reader on Binder must be able to see."""

from urllib.parse import unquote

import pandas as pd
from bs4 import BeautifulSoup


def test_gamma_progress_watches_the_animate_agent_and_adversarial_the_noise(site):
    path = site / "book/social-attention/attention.html"
    link = BeautifulSoup(path.read_text(), "html.parser").select_one('a[download="two-signals.csv"]')
    shares = pd.read_csv(path.parent / unquote(link["href"]), index_col="stimulus")
    assert shares.at["animate", "γ-Progress"] > 0.5
    assert shares.at["noise", "Adversarial"] > 0.5
