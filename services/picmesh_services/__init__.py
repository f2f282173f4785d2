"""The built-in services, one package each."""
