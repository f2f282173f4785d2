"""The values of `structure:`. The plug-in imports this, so it stays light."""

HIGH, SOME, NONE = LEVELS = ("high", "some", "none")
STRICT, BROAD = "strict", "broad"


def integrated(first: str, second: str) -> set[str]:
    """Refinement and enhancement: whether both classifiers say `high`, and whether either does."""
    votes = [first, second].count(HIGH)
    return {name for name, needed in ((STRICT, 2), (BROAD, 1)) if votes >= needed}
