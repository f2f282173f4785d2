"""Finding the installed services, and checking what a service says of itself."""

import logging
import re
from importlib.metadata import EntryPoint, entry_points

from picmesh.errors import BadInput
from picmesh.plugin import Plugin
from picmesh.settings import Settings, read_settings
from picmesh.v1.service_pb2 import Description, Field

log = logging.getLogger(__name__)

GROUP = "picmesh.services"

# Names end up in NATS subjects, environment variables and the index's column names.
_SERVICE_NAME = re.compile("[a-z][a-z0-9-]{0,39}")
_FIELD_NAME = re.compile("[a-z][a-z0-9_]{0,39}")


def describe_enabled(settings: Settings) -> dict[str, Description]:
    """A plug-in that cannot even be imported is left out, and does not take the others with it."""
    described = {}
    for name, point in sorted(_installed().items()):
        if settings.allows(name):
            try:
                described[name] = _configured(point, settings).describe()
            except (ImportError, AttributeError) as error:
                log.warning("The plug-in %s is broken, and is left out: %r", name, error)
    return described


def find_plugin(name: str, settings: Settings) -> Plugin:
    """The named plug-in, with its own settings filled in."""
    if name not in (installed := _installed()):
        raise BadInput(f"No service is called {name!r}. Installed: {', '.join(sorted(installed))}.")
    return _configured(installed[name], settings)


def _installed() -> dict[str, EntryPoint]:
    """Slow: it reads the metadata of every installed package."""
    return {point.name: point for point in entry_points(group=GROUP)}


def _configured(point: EntryPoint, settings: Settings) -> Plugin:
    kind: type[Plugin] = point.load()
    prefix = f"PICMESH_{point.name.upper().replace('-', '_')}_"
    plugin = read_settings(kind, prefix, settings.library)
    description = plugin.describe()
    if description.name != point.name:
        raise BadInput(f"The plug-in {point.name!r} describes itself as {description.name!r}.")
    check_description(description)
    return plugin


def check_description(description: Description) -> None:
    name = description.name
    if not _SERVICE_NAME.fullmatch(name):
        raise BadInput(f"A service's name must match {_SERVICE_NAME.pattern}, unlike {name!r}.")
    if not (description.version and description.version.isprintable()):
        raise BadInput(f"The service {name} states no printable version.")
    for field in description.fields:
        if not _FIELD_NAME.fullmatch(field.name) or field.kind == Field.KIND_UNSPECIFIED:
            raise BadInput(
                f"The field {field.name!r} of {name} needs a kind, and a name that matches "
                f"{_FIELD_NAME.pattern}."
            )
