"""What `init` puts on a machine and `uninstall` takes back."""
