"""Reads the writing in pictures. Optional: it needs the extra `ocr`."""
