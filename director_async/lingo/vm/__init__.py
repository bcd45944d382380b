"""The bytecode interpreter. It reaches the engine only through builtins."""
