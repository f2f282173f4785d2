"""Teaching, for any service that offers it: labels in, a fitted model out."""
