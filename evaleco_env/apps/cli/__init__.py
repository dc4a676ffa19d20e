"""The `evaleco` command."""
