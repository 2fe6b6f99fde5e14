"""GitHub: webhooks for what happens now, and the REST API for permissions and history."""
