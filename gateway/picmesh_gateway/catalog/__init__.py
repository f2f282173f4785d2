"""The catalog: the only truth about a library. Queues and the index are derived from it."""
