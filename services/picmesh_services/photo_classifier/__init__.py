"""Tells photographs from graphics, after WebSeer (Swain, Frankel and Athitsos, 1997)."""
