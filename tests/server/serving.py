"""Real uvicorn in a thread, on a free port of 127.0.0.1.

with serving(Settings(limits=Limits(max_episodes=2))) as url:
    ...
"""

import socket
import threading
import time
from contextlib import contextmanager

from evaleco_env.apps.server.app import create_app, create_server


@contextmanager
def serving(settings=None, clock=time.monotonic):
    server = create_server(create_app(settings, clock))
    with socket.create_server(("127.0.0.1", 0)) as listener:  # early requests wait in its queue
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            server.should_exit = True
            thread.join()
