"""The outpost that asks a cluster what nodes it has."""

from ray._private.state import available_resources_per_node

from actors.node import machines
from actors.order import NodeStatus, Report
from actors.outpost import Reporter, man_outpost
from actors.rayhost import connect


def count(address: str, report: Reporter) -> None:
    connect(address)
    free = available_resources_per_node()
    nodes = [NodeStatus(it.name, it.ip, it.cores, int(free.get(it.id, {}).get("CPU", 0))) for it in machines()]
    report(Report(nodes=sorted(nodes, key=lambda node: node.name)))


if __name__ == "__main__":
    man_outpost(str, count)
