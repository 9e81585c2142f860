"""A function's handler, in a process that can reach only this machine. It is loaded by the emulator, beside `app`.

One name has a public address, since a paid reader is never sent a private one. No other name resolves.
"""

import importlib
import socket
import sys

_LOOPBACK = ("127.0.0.1", "localhost")
_ADDRESSES = {"example.com": "93.184.216.34"} | dict.fromkeys(_LOOPBACK, "127.0.0.1")


def _resolve(host, port, *args, **kwargs):
    name = host.decode() if isinstance(host, bytes) else host
    if name not in _ADDRESSES:
        raise socket.gaierror(socket.EAI_NONAME, "no such name")
    return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (_ADDRESSES[name], int(port or 0)))]


def _refuse_other_machines(event, arguments):
    if event == "socket.connect" and arguments[1][0] not in _LOOPBACK:
        raise ConnectionRefusedError("a test reaches only this machine")


socket.getaddrinfo = _resolve
sys.addaudithook(_refuse_other_machines)
handler = importlib.import_module("app").handler
