"""Extend the search over the reinforcement learner's settings, or remake it in a new file."""

import argparse
from pathlib import Path

from infantbook.pacifier.search.record import COMMAND, STORED, SearchRecord

if __name__ == "__main__":
    parser = argparse.ArgumentParser(COMMAND, description=__doc__)
    parser.add_argument("rounds", type=int, help="rounds in all, counting those that the record has")
    parser.add_argument("--record", type=Path, default=STORED, help="the file to add to (default: the book's)")
    asked = parser.parse_args()
    record = SearchRecord.read(asked.record) if asked.record.exists() else SearchRecord()
    record.write(asked.record)  # a path that cannot be written fails now, and not after the first round
    record.extend(asked.rounds, asked.record)
    print(f"{len(record.trials)} trials and {len(record.reruns)} reruns took {record.core_minutes:.0f} core-minutes.")
