"""Questions about any concepts, answered now. They need only read access to the store."""
