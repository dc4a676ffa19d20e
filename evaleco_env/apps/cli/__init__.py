"""Layer 6: the `evaleco` command."""
