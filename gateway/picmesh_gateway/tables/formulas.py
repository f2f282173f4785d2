"""Keeps a spreadsheet from running a user's text as a formula, in a way that can be undone."""

import re

# A cell starts at the beginning, and after a semicolon for a spreadsheet that splits lines there.
# Text that already has apostrophes gets one more, so that removing one always restores it.
_START = r"(?:\A|(?<=;))"
_FORMULA = r"(?=['\s]*+[=+\-@＝＋－＠])"
_UNGUARDED = re.compile(_START + _FORMULA)
_GUARD = re.compile(f"{_START}'{_FORMULA}")


def guard(text: str) -> str:
    return _UNGUARDED.sub("'", text)


def unguard(text: str) -> str:
    return _GUARD.sub("", text) if "'" in text else text
