"""Limits that several parts must agree on."""

MAX_PAGE = 1000
MAX_UPLOAD_BYTES = 256 * 10**6
MAX_OUTPUT_BYTES = 900_000  # NATS carries 1 MB a message
