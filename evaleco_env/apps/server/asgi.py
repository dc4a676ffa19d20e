"""The application for openenv.yaml and for any ASGI server, which may be listening on any address."""

from evaleco_env.apps.server.app import create_app
from evaleco_env.apps.server.settings import Settings

app = create_app(Settings(host="0.0.0.0"))
