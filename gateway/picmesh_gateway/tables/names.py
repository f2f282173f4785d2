"""What the name of a picture file looks like."""

import re

from picmesh_gateway.ingest.recognition import PICTURE_EXTENSIONS

# A table may also list pictures that cannot be indexed, and whose exports are.
_EXTENSIONS = "|".join(sorted({*PICTURE_EXTENSIONS, "psd", "raw"}))
_AT_END = re.compile(rf"\.(?:{_EXTENSIONS})\Z", re.IGNORECASE)
_ANYWHERE = re.compile(rf"(?<=[^\s(*])\.(?:{_EXTENSIONS})\b", re.IGNORECASE)


def stem_of(name: str) -> str:
    """A name without a picture format's extension. Other endings, as in `1987.12.4`, stay."""
    return _AT_END.sub("", name)


def mentions_picture(text: str) -> bool:
    return _ANYWHERE.search(text) is not None
