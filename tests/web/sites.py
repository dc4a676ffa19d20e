"""Sites to test on."""

import threading
from contextlib import contextmanager

from evaleco_env.explorer.catalogue import run_id
from evaleco_env.explorer.hosting import ANY_PORT, site_server
from evaleco_env.explorer.site import build_site

SUB_PATH = "some/sub path"


@contextmanager
def serving(folder):
    """Gives the URL of the folder."""
    with site_server(folder, ANY_PORT) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
        thread.start()
        try:
            yield server.url
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def published(tree, host_folder):
    """Builds the tree's site under a sub-path of a host, and gives its URL, which ends in a slash."""
    build_site(tree, host_folder / SUB_PATH)
    with serving(host_folder) as url:
        yield f"{url}{SUB_PATH.replace(' ', '%20')}/"


def run_page(path):
    """The address within its site of the run at `path` in the tree."""
    return f"run.html?run={run_id(path)}"
