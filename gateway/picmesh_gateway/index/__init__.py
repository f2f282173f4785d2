"""The search index: segments that are made from the catalog, and can be made again."""
