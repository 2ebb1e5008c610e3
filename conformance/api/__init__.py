"""What the command line and pytest do, as functions."""
