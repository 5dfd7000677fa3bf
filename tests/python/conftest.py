"""Fixtures for devices and kinds of arrays. SPLA_REQUIRE_GPU=1 fails where a GPU would skip."""

import os

import pytest

# JAX would otherwise take most of the GPU from the other frameworks and from child processes.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
pytest.register_assert_rewrite("support")

import kinds  # noqa: E402
from support import need, need_device  # noqa: E402

import libspla  # noqa: E402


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
def hints(monkeypatch):
    """The width and order that each plan is made for."""
    given, create = [], libspla._library.lib.spla_plan_create
    orders = {0: "C", libspla._abi.SPLA_OPTION_COLUMN_MAJOR: "F"}

    def recording(matrix, options, *rest):
        given.append((options.dense_columns, orders[options.flags]))
        return create(matrix, options, *rest)

    monkeypatch.setattr(libspla._library.lib, "spla_plan_create", recording)
    return given


@pytest.fixture
def plan_options(monkeypatch):
    """The spla_plan_options of each plan that is made."""
    given, create = [], libspla._library.lib.spla_plan_create

    def recording(matrix, options, *rest):
        given.append(options)
        return create(matrix, options, *rest)

    monkeypatch.setattr(libspla._library.lib, "spla_plan_create", recording)
    return given


@pytest.fixture
def gpu_classes(monkeypatch):
    """Makes the CPU choose its plans as a GPU does."""
    tuned_key = libspla._store.tuned_key
    monkeypatch.setattr(libspla._store, "tuned_key", lambda *given: tuned_key(*given[:-1], True))


@pytest.fixture
def torch(request):
    module = need("torch")
    if "device" in request.fixturenames:
        kinds.make(f"torch-{request.getfixturevalue('device')}")
    return module


@pytest.fixture
def cupy(gpu):
    return need("cupy")
