"""The environment over HTTP. `app.create_app(settings)` puts it together; docs/server.md has the routes."""
