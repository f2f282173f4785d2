"""One module for each family of formats. Each has a `read` that turns a `Job` into `Decoded`."""
