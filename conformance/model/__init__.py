"""The product's words. Everything else imports this package; it imports nothing of ours."""
