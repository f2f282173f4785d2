"""The built-in services, one package each."""

import picmesh  # noqa: F401 (it switches telemetry off, before any service imports a library)
