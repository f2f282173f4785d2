"""What files say about themselves. The decoder and the gateway read it in the same way."""
