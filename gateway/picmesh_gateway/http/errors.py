"""Errors as responses: `{"detail": message}`."""

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from picmesh.errors import BadInput, Busy, NotFound, TooLarge

_CODES = ((TooLarge, 413), (BadInput, 400), (NotFound, 404), (Busy, 429))


def status_code(error: Exception) -> int:
    """Anything else, such as a full disk or a server that is away, is 503."""
    return next((code for kind, code in _CODES if isinstance(error, kind)), 503)


async def explain(_: Request, error: Exception) -> JSONResponse:
    code = status_code(error)
    return _response(str(error), code, {"retry-after": "5"} if code in (429, 503) else {})


async def explain_invalid(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    problems = (f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}" for e in error.errors())
    return _response("; ".join(problems), 422, {})


def _response(message: str, code: int, headers: dict[str, str]) -> JSONResponse:
    return JSONResponse(
        {"detail": message.encode(errors="backslashreplace").decode()}, code, headers
    )
