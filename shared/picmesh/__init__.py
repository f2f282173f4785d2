"""What the services and the gateway both use: contracts, the plug-in interface and its host."""

import os

# No telemetry. Both libraries read these as they are imported, which is always after this.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
