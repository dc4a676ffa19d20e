"""The games. Each folder describes one to the engine; `common` holds what they share."""
