"""What the built-in skills' scripts run, inside the sandbox."""
