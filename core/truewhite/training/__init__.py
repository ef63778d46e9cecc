"""Training the models of `auto`. Nothing else imports torch."""
