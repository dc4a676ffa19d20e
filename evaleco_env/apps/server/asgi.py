"""The application with its default settings, for openenv.yaml and for any ASGI server."""

from evaleco_env.apps.server.app import create_app

app = create_app()
