"""The crawler: fetches pages and pictures, and reads the words around each (WebSeer)."""
