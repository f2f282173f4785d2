"""Finds man-made structure, after Iqbal and Aggarwal (2000)."""
