"""Real servers and whole meshes on this machine, for the mesh's benchmarks and its tests."""
