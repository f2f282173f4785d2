"""Reads an original once: its preview, its header facts and the words written into it."""
