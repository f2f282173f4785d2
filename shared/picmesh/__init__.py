"""What the services and the gateway both use: contracts, the plug-in interface and its host."""
