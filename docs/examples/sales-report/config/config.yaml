currency: THB

email:
  to: sales-team@example.com
  # To send for real, make this false and put SMTP_HOST, SMTP_USER and SMTP_PASSWORD in .env.
  dry_run: true
