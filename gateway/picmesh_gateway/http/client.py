"""Asking a running server, which has the model and the index loaded already."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlsplit

from picmesh.errors import BadInput
from picmesh.settings import Settings
from picmesh_gateway.http.discovery import running_server


def ask_running_server(
    settings: Settings, search: dict[str, Any], example: bytes | None
) -> dict[str, Any] | None:
    """The answer to a `SearchRequest`, or None if no server will give one."""
    if (url := running_server(settings.library)) is None:
        return None
    # Not httpx, which takes longer to import than the server takes to answer.
    server = HTTPConnection(urlsplit(url).netloc, timeout=settings.task_timeout)
    try:
        body, media_type = _encoded(search, example)
        headers = {"content-type": media_type}
        if token := settings.read_token or settings.write_token:
            headers["authorization"] = f"Bearer {token.get_secret_value()}"
        with closing(server):
            server.request("POST", "/api/v1/search", body, headers)
            response = server.getresponse()
            content = response.read()
    except (OSError, HTTPException, UnicodeError):
        return None
    if response.status in (401, 403, 429) or response.status >= 500:
        return None
    answer: dict[str, Any] = json.loads(content)
    if response.status >= 400:
        raise BadInput(answer["detail"])
    return answer


def _encoded(search: dict[str, Any], example: bytes | None) -> tuple[bytes, str]:
    if example is None:
        return json.dumps(search, ensure_ascii=False).encode(), "application/json"
    import httpx

    form = httpx.Request("POST", "/", data=search, files={"file": example})
    return form.read(), form.headers["content-type"]
