"""The gateway: takes pictures in, combines what services say of them, and answers queries."""
