"""Reads the words around a picture for what it shows (Rowe and Frew) and for their worth (Swain)."""
