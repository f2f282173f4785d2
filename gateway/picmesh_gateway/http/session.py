"""Tokens, and the cookie that stands for one in a browser.

The cookie is its own expiry, signed with the token. So any replica can check it, it never holds the
token, and changing the token signs everyone out.
"""

import hmac
import time
from enum import IntEnum

from pydantic import SecretStr

from picmesh.settings import Settings

COOKIE = "picmesh_session"
LIFETIME = 30 * 86_400  # seconds
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"


class Access(IntEnum):
    NONE = 0
    READ = 1
    WRITE = 2


class Tokens:
    def __init__(self, settings: Settings) -> None:
        given: dict[Access, SecretStr | None] = {
            Access.WRITE: settings.write_token,
            Access.READ: settings.read_token,
        }
        self._secrets = {
            access: token.get_secret_value().encode() for access, token in given.items() if token
        }

    @property
    def required(self) -> bool:
        return bool(self._secrets)

    def access_of_token(self, token: bytes) -> Access:
        fitting = (a for a, secret in self._secrets.items() if hmac.compare_digest(token, secret))
        return next(fitting, Access.NONE)

    def access_of_cookie(self, cookie: str) -> Access:
        expiry = cookie.partition(".")[0]
        for access in self._secrets:
            if hmac.compare_digest(cookie.encode(), self._signed(access, expiry).encode()):
                return access if int(expiry) > time.time() else Access.NONE
        return Access.NONE

    def cookie(self, access: Access, lifetime: int = LIFETIME) -> str:
        return self._signed(access, str(int(time.time()) + lifetime))

    def _signed(self, access: Access, expiry: str) -> str:
        signature = hmac.digest(self._secrets[access], f"{COOKIE} {expiry}".encode(), "sha256")
        return f"{expiry}.{signature.hex()}"
