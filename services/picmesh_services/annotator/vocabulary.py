"""Reading a list of concepts: the built-in one, or the user's."""

from pathlib import Path

from picmesh.errors import BadInput, TooLarge
from picmesh.words import fold, tokens

BUILT_IN = Path(__file__).parent / "data" / "concepts.txt"
MAX_CONCEPTS = 2000


def read_vocabulary(file: Path) -> dict[str, str]:
    """Each concept's caption, or "". A line is `NAME`, `NAME = CAPTION` or `# ...`."""
    try:
        lines = file.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise BadInput(f"The vocabulary {file} cannot be read as UTF-8 text: {error}") from error
    entries: dict[str, tuple[str, str]] = {}
    for line in lines:
        name, _, caption = map(str.strip, line.partition("="))
        if tokens(name) and not name.startswith("#"):
            entries.setdefault(fold(name), (name, caption))
    if len(entries) > MAX_CONCEPTS:
        raise TooLarge(f"The vocabulary {file} is over the limit of {MAX_CONCEPTS:,} concepts.")
    return dict(entries.values())
