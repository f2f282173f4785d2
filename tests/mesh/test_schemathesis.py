"""Requests generated from the API's own description, against PostgreSQL and S3."""

import re
import subprocess
import sys

from benchmarks.rig.clients import picture
from benchmarks.rig.processes import clean_environment

# Made-up ids would only ever reach the 404. Deleting keeps them, so that the picture stays.
CONFIGURATION = """
[[operations]]
exclude-method = "DELETE"
parameters = {{ image_id = "{image}" }}
"""


def test_no_request_is_answered_with_a_server_error(remote, tmp_path):
    image = remote.api.upload(picture(300, "red"), caption="A target")
    remote.api.settled()
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION.format(image=image))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{remote.api.url}/openapi.json"]
    options = {
        "--checks": "not_a_server_error",
        "--phases": "examples,coverage,fuzzing",
        "--max-examples": "25",
        "--seed": "1",
        "--request-timeout": "120",
        "--suppress-health-check": "all",
        "--exclude-path-regex": "crawl",  # made-up URLs must not be fetched
    }
    done = subprocess.run(
        [*command, *(f"{name}={value}" for name, value in options.items())],
        cwd=tmp_path,
        env=clean_environment(),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) generated", done.stdout)[1]) > 300, done.stdout
    remote.api.settled()
