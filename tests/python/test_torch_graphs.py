"""libspla.torch inside torch.cuda.graph."""

import kinds
import pytest
from differentiable import (
    NNZ,
    assert_as_dense,
    layer,
    operator,
    spla_torch,
    tensor,
    with_gradients,
)


@pytest.fixture
def cuda():
    return kinds.make("torch-cuda")


@pytest.mark.parametrize("readiness", ["warmed", "prepared", "prepared for vectors"])
def test_forward_and_backward_in_one_graph(torch, cuda, readiness):
    A, x, values = operator("cuda"), tensor((3, 2), "cuda"), tensor(NNZ, "cuda")
    if readiness == "prepared":
        A.prepare(columns=2).prepare(columns=2, product="external")
    elif readiness == "prepared for vectors":
        A.prepare().prepare(product="external")
    # torch's own kernels need their warm-up either way, and on a side stream.
    warmed = A if readiness == "warmed" else operator("cuda")
    cuda.synchronize()
    with cuda.on(cuda.new_stream()):
        with_gradients(layer, warmed, x, values)
    cuda.synchronize()

    replay, results = cuda.capture(lambda: with_gradients(layer, A, x, values))
    for seed in (2, 3):
        fresh = tensor((3, 2), "cuda", seed=seed), tensor(NNZ, "cuda", seed=seed)
        with torch.no_grad():
            x.copy_(fresh[0])
            values.copy_(fresh[1])
        replay()
        assert_as_dense(results, A, *fresh)


def test_planning_during_capture_is_refused(torch, cuda):
    A = operator("cuda")
    x, y, values = (tensor(shape, "cuda").detach() for shape in [(3, 2), (4, 2), NNZ])
    expected = A @ x

    def work():
        for unplanned in (
            lambda: A.T @ y,
            lambda: A.matmul(x, values),
            lambda: spla_torch.sddmm(A, y, x.mT),
        ):
            with pytest.raises(ValueError, match="prepare"):
                unplanned()
        return A @ x

    replay, result = cuda.capture(work)
    replay()
    assert torch.equal(result, expected)
