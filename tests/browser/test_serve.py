"""The server itself. These need no browser."""

import socket
from http.client import HTTPConnection

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from abm.cli import main


def get(address, path, **headers):
    connection = HTTPConnection(address.removeprefix("http://"))
    connection.request("GET", path, headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_it_listens_on_loopback_and_answers_only_its_own_site(address):
    assert address.startswith("http://127.0.0.1:")
    assert get(address, "/") == get(address, "/", Origin=address) == get(address, "/", Host="localhost:9000") == 200
    assert get(address, "/", Host="other.invalid") == get(address, "/", Origin="http://other.invalid") == 403


@pytest.mark.parametrize("origin", ["http://other.invalid", "http://127.0.0.1:1", "null"])
def test_another_site_gets_no_websocket(address, origin):
    with pytest.raises(InvalidStatus, match="403"):
        connect(
            f"{address.replace('http', 'ws')}/jupyter/api/kernels/k/channels?session_id=s", origin=origin, proxy=None
        )


def test_a_missing_asset_is_not_downloaded(address):
    # The `address` fixture checks that its stand-in for the CDN heard nothing.
    assert get(address, "/_solara/cdn/missing@1.0/missing.js") == 404


def test_a_busy_port_gets_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "in use" in line
    assert "--port" in line


def test_a_scenario_that_cannot_run_is_refused_before_serving(capsys):
    assert main(["serve", "--port", "0", "--set", "cmhp.clusters=99"]) == 2
    assert "99 clusters" in capsys.readouterr().err
