"""Training the learned methods. Nothing else imports torch."""
