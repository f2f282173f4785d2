"""The mesh, with real servers. A package, so that they stop when its tests are over."""
