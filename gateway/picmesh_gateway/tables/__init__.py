"""Caption tables: reading them, matching their rows to pictures, and writing them."""
