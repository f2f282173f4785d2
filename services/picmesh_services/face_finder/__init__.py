"""Finds faces, and says how closely a portrait is framed. It identifies nobody."""
