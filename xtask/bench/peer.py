"""`peer.py defaults|tuned JOB`: does a job with gns3fy-next or gns3fy, and prints its number of requests last."""

import os
import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

from job import Job, await_prompts, read, switch_ports

API_VERSION = 3 if find_spec("gns3fy_next") else 2
if TYPE_CHECKING or API_VERSION == 3:
    from gns3fy_next import Gns3Connector, Project
else:
    from gns3fy import Gns3Connector, Project

TEMPLATE_SWITCH_PORTS = 8


def add(project: Project, job: Job, template_ids: dict[str, str] | None) -> None:
    """Adds the job's nodes and links. With template ids it also skips the library's sleep after a start."""
    for node in job["nodes"]:
        settings: dict[str, object] = {"name": node["name"], "x": node["x"], "y": node["y"]}
        if node["node_type"] == "ethernet_switch" and node["ports"] > TEMPLATE_SWITCH_PORTS:
            settings["properties"] = {"ports_mapping": switch_ports(node["ports"])}
        if template_ids:
            project.create_node(template_id=template_ids[node["template"]], **settings)
        else:
            project.create_node(template=node["template"], **settings)
    for a, b in job["links"]:
        project.create_link(a["node"], a["port"], b["node"], b["port"])
    if job["start"]:
        if template_ids:
            project.start_nodes(poll_wait_time=0)
        else:
            project.start_nodes()
        added = {node["name"] for node in job["nodes"]}
        await_prompts((str(node.node_type), node.console or 0) for node in project.nodes if node.name in added)


def main(tuned: bool, job: Job) -> None:
    user, password = os.environ.get("GNS3_USER"), os.environ.get("GNS3_PASSWORD")
    server = Gns3Connector(os.environ["GNS3_SERVER"], user=user, cred=password, api_version=API_VERSION)
    template_ids = None
    if tuned and job["nodes"]:
        template_ids = {template["name"]: template["template_id"] for template in server.get_templates()}
    for name in job["projects"]:
        project = Project(name=name, connector=server)
        if job["action"] == "build":
            project.create()
        elif tuned:
            project.get(get_links=False, get_nodes=False, get_stats=False)
        else:
            project.get()
        if job["action"] == "destroy":
            project.delete()
        else:
            add(project, job, template_ids)
    logins = 1 if server.api_calls and API_VERSION == 3 else 0
    print(server.api_calls + logins)


if __name__ == "__main__":
    main(sys.argv[1] == "tuned", read(sys.argv[2]))
