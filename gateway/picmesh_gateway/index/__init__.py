"""The search index: a LanceDB table with one writer, which can always be made again."""
