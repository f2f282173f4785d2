"""Cuts a picture into regions of like colour and texture, and measures them."""
