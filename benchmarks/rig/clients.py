"""What a user's program would do: talk to the HTTP API, and to the bus."""

import asyncio
import io
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import httpx
import nats
from nats.aio.client import Client
from nats.errors import NoRespondersError
from nats.js.errors import NotFoundError
from PIL import Image

from benchmarks.rig.processes import PATIENCE_SECONDS, wait_for

T = TypeVar("T")
Json = dict[str, Any]


def picture(number: int, colour: str = "gray") -> bytes:
    """A small PNG, whose size tells its number."""
    file = io.BytesIO()
    Image.new("RGB", (32 + number % 100, 24 + number // 100), colour).save(file, "PNG")
    return file.getvalue()


class Api(httpx.Client):
    def __init__(self, url: str, token: str | None = None) -> None:
        self.url = url
        super().__init__(
            base_url=f"{url}/api/v1",
            headers={"authorization": f"Bearer {token}"} if token else {},
            timeout=PATIENCE_SECONDS,
            trust_env=False,
            verify=False,  # it is plain HTTP, and loading certificates is slow
            # A server may close an idle connection just as it is used again.
            limits=httpx.Limits(keepalive_expiry=1),
        )

    def ready(self) -> bool:
        with suppress(httpx.TransportError):
            return self.get(f"{self.url}/readyz").is_success
        return False

    def read(self, path: str, **parameters: str | int) -> Json:
        answer: Json = self.get(path, params=parameters).raise_for_status().json()
        return answer

    def upload(self, content: bytes, **fields: str) -> str:
        response = self.post("/images", files={"file": ("picture", content)}, data=fields)
        return str(response.raise_for_status().json()["id"])

    def found(self, query: str) -> set[str]:
        """The ids of the good hits."""
        hits = self.read("/search", q=query, limit=1000)["hits"]
        return {hit["id"] for hit in hits if not hit["weak"]}

    def service(self, name: str) -> Json:
        status: Json = self.read("/status")["services"].get(name, {})
        return status

    def await_service(self, name: str, **wanted: object) -> None:
        wait_for(lambda: wanted.items() <= self.service(name).items(), f"{name} to have {wanted}")

    def settled(self) -> Json:
        """The status, once nothing is pending. It is patient for as long as there is progress."""

        def progress(before: int) -> Json | None:
            status = self.read("/status")
            return status if status["pending"] < before else None

        status = self.read("/status")
        while status["pending"]:
            status = wait_for(partial(progress, status["pending"]), "a picture to be finished")
        return status


@dataclass(frozen=True)
class Bus:
    url: str

    def run(self, work: Callable[[Client], Awaitable[T]]) -> T:
        async def connected() -> T:
            client = await nats.connect(self.url, connect_timeout=PATIENCE_SECONDS)
            try:
                return await work(client)
            finally:
                await client.close()

        return asyncio.run(connected())

    def ingest(self, message: Json | bytes) -> Json:
        """Send it until the receipt is not busy."""

        def accepted_or_not() -> Json | None:
            receipt = self.offer(message)
            return None if receipt["status"] == "STATUS_BUSY" else receipt

        return wait_for(accepted_or_not, "room in the backlog")

    def offer(self, message: Json | bytes) -> Json:
        """The receipt, as soon as a gateway listens."""
        body = message if isinstance(message, bytes) else json.dumps(message).encode()

        async def request(client: Client) -> Json | None:
            with suppress(NoRespondersError):
                reply = await client.request("picmesh.ingest", body, timeout=PATIENCE_SECONDS)
                return dict(json.loads(reply.data))
            return None

        return wait_for(lambda: self.run(request), "a gateway on picmesh.ingest")

    def events(self, key: str) -> list[tuple[str, Json]]:
        """All that the stream holds about `key`, each with its subject's last word."""

        async def read(client: Client) -> list[tuple[str, Json]]:
            stream = client.jetstream()
            events: list[tuple[str, Json]] = []
            with suppress(NotFoundError):
                while message := await stream.get_msg("PICMESH_EVENTS", len(events) + 1):
                    kind = (message.subject or "").removeprefix("picmesh.events.")
                    events.append((kind, json.loads(message.data or b"")))
            return events

        return [(kind, event) for kind, event in self.run(read) if event["key"] == key]

    def await_event(self, key: str, kind: str, **wanted: object) -> Json:
        def look() -> Json | None:
            fitting = (e for k, e in self.events(key) if k == kind and wanted.items() <= e.items())
            return next(fitting, None)

        return wait_for(look, f"the event that {key} is {kind}")
