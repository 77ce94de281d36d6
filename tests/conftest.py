import http.server
import threading
from types import SimpleNamespace

import helpers
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("quick")


def pytest_itemcollected(item):
    if item.path.parent.name == "workflow":
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    """Start with the workflow's tests, so that short ones fill the last gaps."""
    items.sort(key=lambda item: item.path.parent.name != "workflow")


@pytest.fixture(scope="session", autouse=True)
def shared_xla_cache(tmp_path_factory):
    """Give every call of `helpers.run_snakemake` the same XLA cache."""
    directory = tmp_path_factory.mktemp("compiled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(helpers, "XLA_CACHE_DIRECTORY", directory)
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def start_server(monkeypatch):
    """Start a loopback server that passes each GET to a function. Return its URL."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    servers = []

    def start(respond):
        handler = type(
            "Handler",
            (http.server.BaseHTTPRequestHandler,),
            {"do_GET": respond, "log_message": lambda *_: None},
        )
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(
            target=servers[-1].serve_forever, args=[0.02], daemon=True
        ).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def write_file(tmp_path):
    """Write text, bytes or a data frame to a file. Return its path."""

    def write(content, name="table.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if isinstance(content, str):
            content = content.encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write
