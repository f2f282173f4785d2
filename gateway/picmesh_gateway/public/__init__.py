"""The opt-in search for a site's visitors, under `/public`. It needs no token."""
