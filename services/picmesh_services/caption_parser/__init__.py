"""Reads the words around a picture: what they say it shows, and how much each counts."""
