"""The generated code that a project ships, and the runtime versions that it locks."""
