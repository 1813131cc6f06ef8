"""Units of time and pressure, and how headings state them."""

import re

SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "min": 60.0, "h": 3600.0}
_PASCALS_PER_PSI = 6894.757293168
PSI_PER_UNIT = {
    "psi": 1.0,
    "kPa": 1000 / _PASCALS_PER_PSI,
    "cmH2O": 98.0665 / _PASCALS_PER_PSI,
    "mmHg": 133.322387415 / _PASCALS_PER_PSI,
}

_SPELLINGS = {
    "s": "s|sec(?:ond)?s?",
    "ms": "ms|msecs?|millisec(?:ond)?s?",
    "us": "[uμ]s|[uμ]secs?|microsec(?:ond)?s?",
    "min": "min(?:ute)?s?",
    "h": "h|hrs?|hours?",
    "psi": "psi",
    "kPa": "k ?pa",
    "cmH2O": "cm ?h2o",
    "mmHg": "mm ?hg",
}
_KNOWN = "|".join(_SPELLINGS.values())
KNOWN_ENDING = re.compile(rf"(?:[\s_/.]+(?:in[\s_])?|\s*[(\[]\s*)({_KNOWN})\s*[)\]]?$")
"""A unit that we know, at the end of a heading in lower case."""
UNCONVERTED = re.compile("frames?|days?|ns|[mμ]?v|volts?|h?pa|m?bar|atm|torr|(?:mm|in) ?h2o")
"""Surely units, and surely none of ours, so no argument can overrule a heading that states one."""
ANY_UNIT = re.compile(rf"\s*[(\[]([^()\[\]]+)[)\]]|[\s_/.]+({UNCONVERTED.pattern}|samples?|ticks?)$")
"""Whatever else in a heading may be a unit: anything in brackets, and some endings."""


def usual_spelling(unit: str) -> str:
    """A unit in lower case, such as "msec", as the tables above spell it. An unknown one stays as it is."""
    joined = unit.replace(" ", "")
    return next((name for name, spellings in _SPELLINGS.items() if re.fullmatch(spellings, joined)), unit)
