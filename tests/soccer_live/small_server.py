"""A stand-in for rcssserver on loopback, which plays a script to one client."""

import socket
import threading


def udp_socket(port=0):
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", port))
    opened.settimeout(120)
    return opened


class SmallServer:
    """Answers a greeting from a new port, as the real one does, and waits for `(done)` after each `(think)`.

    An entry of the script is a message, or a function that is called with the server.
    """

    def __init__(self, script, deaf_to=0):
        self._door, self._line = udp_socket(), udp_socket()
        self.port = self._door.getsockname()[1]
        self.client = None
        self.heard = []
        self._thread = threading.Thread(target=self._serve, args=(script, deaf_to), daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._thread.join(5)
        self._door.close()
        self._line.close()

    def _serve(self, script, deaf_to):
        for _ in range(deaf_to + 1):
            greeting, self.client = self._door.recvfrom(8192)
        self.heard.append(greeting)
        for entry in script:
            if callable(entry):
                entry(self)
                continue
            self._line.sendto((entry if isinstance(entry, bytes) else entry.encode()) + b"\0", self.client)
            while entry == "(think)":
                self.heard.append(self._line.recv(8192))
                if self.heard[-1] == b"(bye)\0":
                    return
                if self.heard[-1] == b"(done)\0":
                    break
