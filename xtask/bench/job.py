"""What the benchmark asks of a client, and the wait for consoles that all Python clients share."""

import json
import socket
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypedDict

AT_ONCE = 64
BOOT_SECONDS = 120
# The keys that make a device show its prompt. VPCS is slow to take fewer than three.
KEYS = {"vpcs": b"\r\x15\x15", "qemu": b""}


class Node(TypedDict):
    name: str
    template: str
    node_type: str
    ports: int
    x: int
    y: int


class End(TypedDict):
    node: str
    port: str
    adapter_number: int
    port_number: int


class Job(TypedDict):
    action: Literal["build", "extend", "destroy"]
    projects: list[str]
    nodes: list[Node]
    links: list[list[End]]
    start: bool


def read(path: str) -> Job:
    with open(path, encoding="utf-8") as file:
        job: Job = json.load(file)
    return job


def switch_ports(count: int) -> list[dict[str, object]]:
    return [{"name": f"Ethernet{n}", "port_number": n, "type": "access", "vlan": 1} for n in range(count)]


def await_prompts(consoles: Iterable[tuple[str, int]]) -> None:
    """Waits for all consoles at once. Each is a node type and a telnet port."""
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(lambda console: await_prompt(*console), consoles))


def await_prompt(node_type: str, port: int) -> None:
    if node_type not in KEYS:
        return
    deadline = time.monotonic() + BOOT_SECONDS
    with socket.create_connection(("127.0.0.1", port), timeout=1) as console:
        console.sendall(KEYS[node_type])
        while time.monotonic() < deadline:
            try:
                if console.recv(4096).endswith((b"> ", b"# ")):
                    return
            except TimeoutError:
                console.sendall(b"\r")
    sys.exit(f"the console on port {port} shows no prompt")
