"""Suggested keywords and search by concept, after Izawa, Motohashi and Takagi (2011)."""
