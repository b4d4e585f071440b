"""The hook for a machine without curl: `python -IS relay.py SOCKET_OR_URL PATH SECONDS`.

It runs alone and on every step, so it imports nothing of ours. Any exception is a silent failure:
the command around it discards stderr and the exit status.
"""

import os
import signal
import sys


def relay(target: str, path: str, seconds: str) -> None:
    signal.setitimer(signal.ITIMER_REAL, float(seconds) - 0.1)  # Starting Python took some of the time.
    import socket
    from http.client import HTTPConnection, HTTPSConnection
    from urllib.parse import urlsplit

    payload = sys.stdin.buffer.read()
    headers = {"Content-Type": "application/json"}
    target = os.environ.get("TRACE_MONITOR_SOCKET") or target
    if target.startswith(("http://", "https://")):
        url = urlsplit(target)
        connection = (HTTPSConnection if url.scheme == "https" else HTTPConnection)(url.netloc)
        path = url.path + path
        headers["Authorization"] = f"Bearer {os.environ['TRACE_MONITOR_TOKEN']}"
    else:
        connection = HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(target)
    connection.request("POST", path, payload, headers)
    response = connection.getresponse()
    reply = response.read(65536)
    if response.status == 200 and not response.length:
        sys.stdout.buffer.write(reply)


if __name__ == "__main__":
    relay(*sys.argv[1:])
