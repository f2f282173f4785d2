"""Asking a running server, which has the model and the index loaded already."""

from typing import Any

from picmesh.errors import BadInput, Unavailable
from picmesh.settings import Settings
from picmesh_gateway.http.discovery import running_server


def ask_running_server(
    settings: Settings, search: dict[str, Any], example: bytes | None
) -> dict[str, Any] | None:
    """The answer to a `SearchRequest`, or None if no server will give one."""
    if (url := running_server(settings.library)) is None:
        return None
    import httpx

    token = settings.read_token or settings.write_token
    form = {"data": search, "files": {"file": example}}
    body: dict[str, Any] = {"json": search} if example is None else form
    try:
        response = httpx.post(
            f"{url}/api/v1/search",
            headers={"authorization": f"Bearer {token.get_secret_value()}"} if token else {},
            timeout=httpx.Timeout(settings.task_timeout, connect=2),
            trust_env=False,  # a proxy must not see the query
            verify=False,  # it is plain HTTP, and loading certificates takes a tenth of a second
            **body,
        )
    except (httpx.TransportError, UnicodeError):
        return None
    if response.status_code in (401, 403, 503):
        return None
    if response.is_error:
        raise (BadInput if response.is_client_error else Unavailable)(response.json()["detail"])
    answer: dict[str, Any] = response.json()
    return answer
