"""`arena cluster`: make a cluster of workstations."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as o

app = typer.Typer(help="Make a cluster of workstations. Play on it with --address auto.", no_args_is_help=True)

MOST_KEY_BYTES = 4096
Cores = Annotated[int | None, typer.Option(min=0, metavar="N", help="The most cores to use here.", show_default="all")]
Name = Annotated[str | None, typer.Option(help="What results call this machine.", show_default="its host name")]
Ip = Annotated[str | None, o.text("This machine's address, as the others reach it.", "IP")]
Port = Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The head's port.")]
Foreground = Annotated[bool, typer.Option("--foreground", help="Stay until stopped, as a container or a service must.")]


@app.command()
def start(
    cores: Cores = None, name: Name = None, ip: Ip = None, port: Port = 6379, foreground: Foreground = False
) -> None:
    """Start a cluster, with this machine as its head."""
    from arena.api import cluster

    node = cluster.as_head(cores, name, ip, port)
    said = (
        f"{node.name} is the head, at {node.address}. On each other machine, with a copy of {cluster.head_key()}:\n"
        f"  arena cluster join {node.address} --key-file cluster.key"
    )
    cluster.start_node(node, lambda _: print(said, flush=True), foreground)


@app.command()
def join(
    address: Annotated[str, typer.Argument(help="The head's HOST or HOST:PORT.")],
    key_file: Annotated[typer.FileBinaryRead, o.text("A copy of the head's key, or - for standard input.", "FILE")],
    cores: Cores = None,
    name: Name = None,
    foreground: Foreground = False,
) -> None:
    """Join this machine to a cluster. Runs that are under way start to use it."""
    from arena.api import cluster

    node = cluster.as_worker(address, key_file.read(MOST_KEY_BYTES), cores, name)
    cluster.start_node(node, lambda _: print(f"{node.name} has joined {node.address}.", flush=True), foreground)


@app.command()
def status(address: o.Address = None, as_json: o.Json = False) -> None:
    """List the cluster's nodes, with their cores."""
    from msgspec import to_builtins

    from arena.api.cluster import cluster_status

    head, nodes = cluster_status(address or "auto")
    if as_json:
        print(json.dumps({"address": head, "nodes": to_builtins(nodes)}))
        return
    print(f"The cluster at {head}:")
    width = max(len(node.name) for node in nodes)
    for node in nodes:
        print(f"  {node.name:{width}}  {node.ip:15}  {node.free_cores} of {node.cores} cores free")


@app.command()
def stop() -> None:
    """Take this machine out of its cluster. Its matches are played again elsewhere."""
    from arena.api.cluster import stop_node

    print("This machine's node has stopped." if stop_node() else "This machine has no node running.")


@app.command()
def up(
    targets: Annotated[list[str] | None, typer.Argument(metavar="[USER@]HOST[=CORES]...", show_default=False)] = None,
    hosts: Annotated[Path | None, o.text("A host on each line, as in deploy/hosts.example.", "FILE")] = None,
    cores: Cores = None,
    ip: Ip = None,
    port: Port = 6379,
    arena: Annotated[str | None, o.text("The arena's command on the hosts (default: copy this one).", "PATH")] = None,
    ssh_config: Annotated[Path | None, o.text("Settings for ssh, instead of your usual ones.", "FILE")] = None,
) -> None:
    """Start a head here, and join other machines to it over SSH. Exits 1 if some could not join."""
    from msgspec.structs import replace

    from arena.api import cluster, ssh

    named = [*map(ssh.parse_host, targets or ()), *(ssh.read_hosts(hosts) if hosts else ())]
    named = [replace(host, arena=arena, ssh_config=ssh_config and str(ssh_config.absolute())) for host in named]
    ssh.check_hosts(named)
    cluster.start_node(head := cluster.as_head(cores, None, ip, port))
    print(f"{head.name} is the head, at {head.address}. A host that is new takes a few minutes to set up.", flush=True)
    _report(ssh.join_hosts(head, named), "has joined", "could not join")


@app.command()
def down() -> None:
    """Stop every node that `up` started from here, and this machine's own."""
    from arena.api import ssh

    failures = ssh.stop_hosts()
    stop()
    _report(failures, "has stopped", "could not be stopped")


def _report(failures: dict[str, str | None], well: str, badly: str) -> None:
    for host, why in failures.items():
        print(f"{host} {badly}: {why}" if why else f"{host} {well}.", file=sys.stderr if why else sys.stdout)
    if any(failures.values()):
        raise typer.Exit(1)
