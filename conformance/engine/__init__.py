"""Plans, runs, judges and shrinks cases. It knows the Format protocol, and no format."""
