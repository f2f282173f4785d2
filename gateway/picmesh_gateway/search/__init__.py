"""Search: from a query's text to a page of hits."""
