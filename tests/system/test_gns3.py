"""Real GNS3 servers of both versions, with VPCS nodes."""

import base64
import json
import urllib.request

import pytest
from harness import Node, code

ACCOUNT = {"username": "admin", "password": "gns3-Pa55"}


class Server:
    def __init__(self, url, version):
        self.url, self.version = url, version
        self.authorization = "Basic " + base64.b64encode(":".join(ACCOUNT.values()).encode()).decode()
        if version == 3:
            self.authorization = "Bearer " + self.send("access/users/authenticate", ACCOUNT)["access_token"]

    def send(self, path, body, method="POST"):
        headers = {"Authorization": self.authorization, "Content-Type": "application/json"}
        url = f"{self.url}/v{self.version}/{path}"
        request = urllib.request.Request(
            url, None if body is None else json.dumps(body).encode(), headers, method=method
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.loads(reply.read() or "null")

    def project(self, name, *nodes):
        """The path of each node."""
        path = f"projects/{self.send('projects', {'name': name})['project_id']}/nodes"
        made = (self.send(path, {"name": node, "node_type": "vpcs", "compute_id": "local"}) for node in nodes)
        return [f"{path}/{node['node_id']}" for node in made]


@pytest.fixture(scope="module", params=[2, 3])
def server(consoles, request):
    return Server(consoles.start("gns3", request.param).replace("telnet", "http"), request.param)


def test_from_lab_init_to_exec_and_through_a_restart_on_another_port(agent, server, tmp_path):
    pc1, _ = server.project("campus", "PC1", "PC2")
    server.send(f"{pc1}/start", {})
    agent.env["GNS3_PASSWORD"] = ACCOUNT["password"]
    assert agent.call("lab", "init", tmp_path, "--gns3", "campus", "--url", server.url, "--username", "admin")["ok"]

    first, second = agent.call("lab", "nodes", tmp_path)["nodes"]
    assert (first["name"], first["error"], second["name"], code(second)) == ("PC1", None, "PC2", "node_stopped")
    node = Node(agent, tmp_path, "PC1")
    assert "IP/MASK" in node.output("show ip", "--wake")
    results = agent.call("console", "exec-many", tmp_path, "show ip", "--all")["results"]
    assert [code(result) for result in results] == [None, "node_stopped"]

    server.send(f"{pc1}/stop", {})
    port = int(first["console"].rsplit(":")[-1])
    moved = server.send(pc1, {"console": port + 50}, "PUT")["console"]
    server.send(f"{pc1}/start", {})
    assert agent.call("console", "ready", tmp_path, "--node", "PC1", "--timeout-ms", 60_000)["ok"]
    assert "IP/MASK" in node.output("show ip")
    assert port != moved == int(agent.call("lab", "nodes", tmp_path)["nodes"][0]["console"].rsplit(":")[-1])


def test_faults_are_named(agent, server):
    server.project("empty")
    for change, expected, cause in [
        ({"password": "wrong-Pa55"}, "auth_required", "rejected the login"),
        ({"project": "nowhere"}, "invalid_lab", 'no project "nowhere"'),
        ({}, "invalid_lab", "no nodes"),
    ]:
        lab = agent.server_lab(gns3={"project": "empty", "url": server.url, **ACCOUNT, **change})
        result = agent.call("lab", "nodes", lab)
        assert code(result) == expected
        assert cause in result["error"]["message"]
        assert "Pa55" not in repr(result) + agent.log()


def test_a_project_is_found_by_its_id_even_by_a_user_who_may_see_no_other(agent, server):
    project = server.project("own", "PC1")[0].split("/")[1]
    account = ACCOUNT
    if server.version == 3:
        account = {"username": "student", "password": "student-Pa55"}
        role = next(role for role in server.send("access/roles", None, "GET") if role["name"] == "Auditor")
        right = {"ace_type": "user", "path": f"/projects/{project}", "role_id": role["role_id"]}
        server.send("access/acl", {**right, "user_id": server.send("access/users", account)["user_id"]})

    def nodes(project):
        return agent.call("lab", "nodes", agent.server_lab(gns3={"project": project, "url": server.url, **account}))

    assert [node["name"] for node in nodes(project)["nodes"]] == ["PC1"]
    missing = nodes("00000000-0000-4000-8000-000000000000")["error"]["message"]
    assert "check `project`" in missing
    assert server.version == 2 or "must give its id" in nodes("own")["error"]["message"]
