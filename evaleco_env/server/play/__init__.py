"""The play page, for people who write no code. It plays through the same routes as any other client."""

from evaleco_env.server.play.routes import add_play_page

__all__ = ["add_play_page"]
