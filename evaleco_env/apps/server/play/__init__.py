"""The play page, for people who write no code. Its games are episodes like any other client's."""

from evaleco_env.apps.server.play.routes import add_play_page

__all__ = ["add_play_page"]
