"""`floor.py telnet|websocket JOB`: the fewest requests that do a job. It has no plan, lock, record, backup or check."""

import base64
import io
import json
import os
import socket
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from typing import Any
from uuid import uuid4

from job import AT_ONCE, BOOT_SECONDS, KEYS, Job, Node, await_prompt, read, switch_ports


class Server:
    def __init__(self) -> None:
        self.address = os.environ["GNS3_SERVER"].removeprefix("http://")
        self.version = 3 if "GNS3_USER" in os.environ else 2
        self.headers = {"Content-Type": "application/json"}
        self.requests: list[str] = []
        if self.version == 3:
            login = {"username": os.environ["GNS3_USER"], "password": os.environ["GNS3_PASSWORD"]}
            token = self.call("POST", "access/users/authenticate", json.dumps(login).encode())["access_token"]
            self.headers["Authorization"] = f"Bearer {token}"

    def call(self, method: str, path: str, body: bytes | None = None) -> Any:
        self.requests.append(path)
        connection = HTTPConnection(self.address)
        connection.request(method, f"/v{self.version}/{path}", body, self.headers)
        response = connection.getresponse()
        answer = response.read()
        connection.close()
        if response.status >= 300:
            sys.exit(f"{method} {path} gave {response.status}: {answer!r}")
        return json.loads(answer or "null")

    def await_prompt(self, node: str) -> None:
        """Waits for a VPCS through the API, as a client must that can reach no other port."""
        self.requests.append(node)
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        host, port = self.address.split(":")
        key = base64.b64encode(os.urandom(16)).decode()
        upgrade = (
            f"GET /v{self.version}/{node}/console/ws?token={token} HTTP/1.1\r\nHost: {self.address}\r\n"
            f"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n"
        )
        # A text frame whose mask is all zeros.
        keys = bytes([0x81, 0x80 | len(KEYS["vpcs"]), 0, 0, 0, 0]) + KEYS["vpcs"]
        with socket.create_connection((host, int(port)), timeout=BOOT_SECONDS) as console:
            console.sendall(upgrade.encode())
            if b" 101 " not in console.recv(4096):
                sys.exit(f"{node} has no console")
            console.sendall(keys)
            while not (output := console.recv(4096)).endswith(b"> "):
                if not output:
                    sys.exit(f"the console of {node} closed")


def archive(job: Job, name: str, api_version: int) -> bytes:
    ids = {node["name"]: str(uuid4()) for node in job["nodes"]}

    def describe(node: Node) -> dict[str, object]:
        properties = {"ports_mapping": switch_ports(node["ports"])} if node["node_type"] == "ethernet_switch" else {}
        given = {"name": node["name"], "node_type": node["node_type"], "x": node["x"], "y": node["y"]}
        return {**given, "node_id": ids[node["name"]], "compute_id": "local", "properties": properties}

    links = [
        {
            "link_id": str(uuid4()),
            "nodes": [
                {
                    "node_id": ids[end["node"]],
                    "adapter_number": end["adapter_number"],
                    "port_number": end["port_number"],
                }
                for end in ends
            ],
        }
        for ends in job["links"]
    ]
    project = {
        "project_id": str(uuid4()),
        "name": name,
        "type": "topology",
        "revision": 10 if api_version == 3 else 9,
        "version": "3.0.0" if api_version == 3 else "2.2.0",
        "topology": {"computes": [], "drawings": [], "links": links, "nodes": list(map(describe, job["nodes"]))},
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as files:
        files.writestr("project.gns3", json.dumps(project))
    return content.getvalue()


def switch_hosts(server: Server, project: str, action: str, by_websocket: bool) -> None:
    def switch(node: dict[str, Any]) -> None:
        server.call("POST", f"{project}/nodes/{node['node_id']}/{action}", b"{}")
        if action == "start" and by_websocket:
            server.await_prompt(f"{project}/nodes/{node['node_id']}")
        elif action == "start":
            await_prompt(node["node_type"], node["console"])

    hosts = [node for node in server.call("GET", f"{project}/nodes") if node["node_type"] == "vpcs"]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(switch, hosts))


def main(by_websocket: bool, job: Job) -> None:
    server = Server()
    for name in job["projects"]:
        if job["action"] == "build":
            project = f"projects/{uuid4()}"
            server.call("POST", f"{project}/import", archive(job, name, server.version))
            server.call("POST", f"{project}/open", b"{}")
            if job["start"]:
                switch_hosts(server, project, "start", by_websocket)
        else:
            project = next(
                f"projects/{it['project_id']}" for it in server.call("GET", "projects") if it["name"] == name
            )
            switch_hosts(server, project, "stop", by_websocket)
            server.call("DELETE", project)
    print(len(server.requests))


if __name__ == "__main__":
    main(sys.argv[1] == "websocket", read(sys.argv[2]))
