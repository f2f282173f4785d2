"""The words that cameras and editors write into a picture's file."""
