form_url: ./site/form.html

# Customers' names stay out of the logs and the Hub.
redact: [customer]

email:
  to: operations@example.com
  # To send for real, set this to false and put SMTP_HOST and its login in .env.
  dry_run: true
