"""How the gateway reaches services: in a pool of local processes, or across the mesh."""
