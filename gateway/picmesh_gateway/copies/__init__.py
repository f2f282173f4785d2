"""Near copies: the same picture resized, recompressed, framed or lightly cropped.

`likeness` finds the few pictures worth a look without comparing all pairs, `comparison` looks,
and `grouping` keeps the answers in the catalog.
"""
