"""Fixtures for devices and kinds of arrays. SPLA_REQUIRE_GPU=1 fails where a GPU would skip."""

import os

import pytest

# JAX would otherwise take most of the GPU from the other frameworks and from child processes.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
pytest.register_assert_rewrite("support")

import kinds  # noqa: E402
from support import need, need_device  # noqa: E402


def pytest_collection_modifyitems(items):
    # A failed capture can leave its framework unusable, so captures come last.
    items.sort(key=lambda item: item.path.name.endswith("graphs.py"))


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return need_device(request.param)


@pytest.fixture
def gpu():
    return need_device("cuda")


@pytest.fixture(params=kinds.ALL)
def kind(request):
    return kinds.make(request.param)


@pytest.fixture(params=kinds.WRITABLE)
def writable_kind(request):
    return kinds.make(request.param)


@pytest.fixture(params=["cupy-cuda", "torch-cuda"])
def streams(request):
    """A kind of array whose framework has a current stream."""
    return kinds.make(request.param)


@pytest.fixture
def torch(request):
    module = need("torch")
    if "device" in request.fixturenames:
        kinds.make(f"torch-{request.getfixturevalue('device')}")
    return module


@pytest.fixture
def cupy(gpu):
    return need("cupy")
