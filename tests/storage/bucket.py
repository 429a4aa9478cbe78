"""An S3 server of the test's own, on loopback."""

import os
import urllib.request
from contextlib import contextmanager

from moto.server import ThreadedMotoServer

KEY, SECRET = "the-tests-key", "the-tests-secret"
# A client that is given no keys by mistake finds none of the machine's.
ISOLATION = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": "127.0.0.1",
}


@contextmanager
def bucket_server(name="lake"):
    """Gives its endpoint."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(urllib.request.Request(f"{endpoint}/{name}", method="PUT")).close()
        yield endpoint
    finally:
        server.stop()
