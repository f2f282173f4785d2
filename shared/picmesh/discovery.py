"""Finding the installed services, and checking what a service says of itself."""

import logging
import re
from importlib.metadata import entry_points

from picmesh.errors import BadInput
from picmesh.plugin import Plugin
from picmesh.settings import Settings, read_settings
from picmesh.v1.service_pb2 import Description, Field

log = logging.getLogger(__name__)

GROUP = "picmesh.services"

# Names end up in NATS subjects, environment variables and the index's column names.
_SERVICE_NAME = re.compile("[a-z][a-z0-9-]{0,39}")
_FIELD_NAME = re.compile("[a-z][a-z0-9_]{0,39}")


def installed_services() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def enabled_services(settings: Settings) -> list[str]:
    return [name for name in installed_services() if settings.allows(name)]


def describe_enabled(settings: Settings) -> dict[str, Description]:
    """A plug-in that cannot even be imported is left out, and does not take the others with it."""
    described = {}
    for name in enabled_services(settings):
        try:
            described[name] = find_plugin(name, settings).describe()
        except (ImportError, AttributeError) as error:
            log.warning("The plug-in %s is broken, and is left out: %r", name, error)
    return described


def find_plugin(name: str, settings: Settings) -> Plugin:
    """The named plug-in, with its own settings filled in."""
    if name not in installed_services():
        raise BadInput(
            f"No service is called {name!r}. Installed: {', '.join(installed_services())}."
        )
    kind: type[Plugin] = entry_points(group=GROUP)[name].load()
    plugin = read_settings(kind, f"PICMESH_{name.upper().replace('-', '_')}_", settings.library)
    if (described := plugin.describe().name) != name:
        raise BadInput(f"The plug-in {name!r} describes itself as {described!r}.")
    check_description(plugin.describe())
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


def answers_queries(description: Description) -> bool:
    filters = any(field.kind == Field.KIND_INTERPRETED for field in description.fields)
    return filters or description.interprets or description.takes_marks or description.takes_parts
