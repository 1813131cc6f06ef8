"""``python -m infantbook.published_scale lives`` remakes that record."""

import argparse
import os

from infantbook.published_scale import records
from infantlib.settings import SettingError


def main() -> None:
    parser = argparse.ArgumentParser(records.COMMAND, description="Remake a stored record of the published scale.")
    parser.add_argument("record", choices=records.RECIPES)
    parser.add_argument("--device", choices=["cpu", "cuda"], help="for lives and tuning; the default is cuda")
    arguments = parser.parse_args()
    if arguments.record in ("cpu", "gpu"):
        if arguments.device:
            parser.error(f"--device is only for lives and tuning. The record {arguments.record!r} names its own.")
        os.environ.update(INFANTLIB_WORKERS="1", INFANTLIB_REUSE="0")  # these are timings, of one core
    try:
        records.remake(arguments.record, arguments.device)
    except SettingError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
