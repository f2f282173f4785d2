"""The errors that are meant for people. Their messages say what happened and what to do."""


class PicmeshError(Exception):
    """Shown as its message alone, without a traceback."""


class BadInput(PicmeshError):
    """A file, table, query or setting cannot be used. Trying again would not help."""


class TooLarge(BadInput):
    """Input past a stated limit. The message names the limit."""


class NotFound(PicmeshError):
    """The library holds no such thing."""


class Unavailable(PicmeshError):
    """Something that the job needs (a model, an extra, a server, a drive) is missing for now."""


class Busy(PicmeshError):
    """Too much work is waiting. The same request will succeed later."""


def needs_extra(what: str, extra: str) -> str:
    """The message for something that is only installed on request."""
    return f"{what} needs the {extra} extra: in picmesh's folder, run uv tool install '.[{extra}]'"
