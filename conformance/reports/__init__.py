"""Ways to show and store a report."""
