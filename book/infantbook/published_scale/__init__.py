"""Runs at the attention paper's published sizes. They are too long for a build, so their records are stored here."""
