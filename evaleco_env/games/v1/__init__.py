"""The benchmark game, in which a policy must look before it acts. docs/v1.md defines it."""
