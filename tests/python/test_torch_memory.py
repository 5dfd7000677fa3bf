"""libspla.torch: what a backward pass allocates, and how long a matrix lives."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from differentiable import NNZ, layer, operator, spla_torch, tensor

import libspla


def allocated_bytes(torch, work):
    """All that torch hands out during `work`, on any device, with nothing counted as freed."""
    cpu = torch.profiler.ProfilerActivity.CPU
    with torch.profiler.profile(activities=[cpu], profile_memory=True) as profile:
        work()
    events = profile.profiler.kineto_results.events()
    return sum(max(event.nbytes(), 0) for event in events if event.name() == "[memory]")


@pytest.mark.parametrize(("side", "entries", "batches"), [(200_000, 400_000, 1), (100, 50_000, 64)])
def test_backward_memory_follows_the_entries(torch, device, side, entries, batches):
    """A dense gradient would take 160 GB in one case; one for each batch, 13 MB in the other."""
    rows, columns = np.random.default_rng(0).integers(0, side, (2, entries), np.int32)
    A = spla_torch.Operator(libspla.coo(rows, columns, None, (side, side), device))
    x, values = tensor((batches, side, 2), device, "float32"), tensor(entries, device, "float32")
    y = A.matmul(x, values)
    gradient = torch.ones_like(y)
    allocated = allocated_bytes(torch, lambda: y.backward(gradient))
    assert values.nbytes + x.nbytes <= allocated <= 2 * values.nbytes + 4 * x.nbytes
    assert A.matrix.nbytes <= 64 * (entries + side) + 2**20


@pytest.mark.parametrize("compiled", [False, True])
def test_a_matrix_lives_until_its_backward_pass_and_no_longer(torch, device, compiled):
    function = torch.compile(layer, fullgraph=True, backend="aot_eager") if compiled else layer
    x, values = tensor((3, 2), device), tensor(NNZ, device)
    A = operator(device)
    expected = torch.autograd.grad(layer(A, x, values).sum(), (x, values))
    store = weakref.ref(A.matrix._store)
    loss = function(A, x, values).sum()
    del A
    gc.collect()
    assert store() is not None
    torch.testing.assert_close(torch.autograd.grad(loss, (x, values)), expected)
    gc.collect()
    assert store() is None


def test_a_copied_handle_outlives_its_matrix_safely(torch, device):
    x = tensor(3, device)
    with torch.autograd.graph.saved_tensors_hooks(torch.clone, lambda saved: saved):
        y = operator(device) @ x
    with pytest.raises(ValueError, match="matrix is gone"):
        y.sum().backward()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda A: pickle.loads(pickle.dumps(A))])
def test_copies(torch, device, duplicate):
    x, values = tensor(4, device), tensor(NNZ, device, "complex128")
    A, original = duplicate(operator(device).H), operator(device).H
    assert torch.equal(A @ x, original @ x)
    assert torch.equal(A.matmul(x, values), original.matmul(x, values))


def test_an_operator_from_inference_mode_can_train(torch, device):
    with torch.inference_mode():
        A = operator(device)
    assert torch.autograd.gradcheck(A.matmul, [tensor(3, device)])


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_prepare_plans_all_that_training_needs(torch, device, dtype):
    A = operator(device, "float32")
    A.prepare(columns=2, dtype=dtype).prepare(
        columns=2, product="external", dtype=getattr(torch, dtype)
    )
    planned = set(A.matrix._store.plans)
    layer(A, tensor((3, 2), device, dtype), tensor(NNZ, device, dtype)).abs().sum().backward()
    assert set(A.matrix._store.plans) == planned
