"""Stands in for `python`, and has server.py run its command. It imports only what costs no time."""

import _socket
import marshal
import os
import sys

NO_STATUS = 70  # the command crashed, or left through os._exit

if __name__ == "__main__":
    server = _socket.socket(_socket.AF_UNIX)
    server.connect(f"{sys.argv[0]}.socket")
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    server.sendmsg([b" "], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    server.sendall(marshal.dumps((sys.argv[1:], os.getcwd(), dict(os.environ))))  # noqa: PTH109
    sys.exit(ord(server.recv(1) or bytes([NO_STATUS])))
