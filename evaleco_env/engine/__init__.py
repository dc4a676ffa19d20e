"""Layer 3: what each seat sees, does and earns, and the interface of the policies that fill it."""
