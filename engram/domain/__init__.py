"""Pure rules and types. Nothing here does I/O."""
