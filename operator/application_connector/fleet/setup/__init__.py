"""What `fleet init`, `fleet join` and `fleet leave` install and remove."""
