"""The mesh: services as processes of their own, on NATS and gRPC."""
