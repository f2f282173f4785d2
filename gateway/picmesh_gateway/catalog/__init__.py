"""The catalog: the only truth about a library. Queues and the index are derived from it."""

from picmesh_gateway.catalog import web_schema as web_schema  # its tables join `schema.metadata`
