"""The block-sparse layers under torch.compile, and inside torch.cuda.graph."""

import kinds
import pytest
from layers import assert_near, exact, layout_of, normal, spla_torch, torch

attention = spla_torch.block_sparse_attention


class Model(torch.nn.Module):
    """Every layer, on (batch, 32 positions, 32 features)."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.linear = spla_torch.BlockSparseLinear(layout_of(4, 4), 8, gate=True)
        self.convolution = spla_torch.BlockSparseConv1d(layout_of(4, 4, seed=1), 8, 3, padding=1)
        self.layout = spla_torch.AttentionLayout(layout_of(2, 4, 4), 8)
        self.register_buffer("mask", torch.rand(32, 32) < 0.8)

    def forward(self, x):
        x = self.convolution(self.linear(x).mT).mT
        heads = x.unflatten(-1, (2, 16)).transpose(1, 2)
        return attention(heads, heads, heads, self.layout, causal=True, mask=self.mask)


def step(model, x):
    y = model(x)
    return y.detach(), *torch.autograd.grad(y.square().sum(), (x, *model.parameters()))


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def test_opcheck(torch, device):
    handle = spla_torch.AttentionLayout(torch.ones(2, 3).tril(), 2)._products.handle
    blocks, gate = normal((2, 3, 2, 2), device), normal(3, device)
    left, right = normal((2, 4, 5), device), normal((6, 5), device)
    for name, arguments in {
        "block_matmul": (right.detach().T.requires_grad_(), blocks, gate, 4, False, True),
        "block_sample": (left, right, None, [3, 2, 2], False),
        "block_softmax": (blocks, None, 0.5, True),
    }.items():
        outcome = torch.library.opcheck(getattr(torch.ops.libspla, name), (handle, *arguments))
        assert set(outcome.values()) == {"SUCCESS"}


def test_operators_refuse_what_would_leave_an_array(torch, device):
    handle = spla_torch.AttentionLayout(torch.ones(2, 2), 4)._products.handle
    blocks, x = torch.ones(4, 4, 4, device=device), torch.ones(8, 3, device=device)
    for action in (
        lambda: torch.ops.libspla.block_matmul(handle, x, blocks, None, 7, False, False),
        lambda: torch.ops.libspla.block_matmul(handle, x, blocks[1:], None, 8, False, False),
        lambda: torch.ops.libspla.block_sample(handle, x, x, None, [3, 4, 4], False),
        lambda: torch.ops.libspla.block_softmax(handle, blocks, x[0].byte(), 1.0, False),
    ):
        with pytest.raises(ValueError):
            action()


@pytest.mark.parametrize(
    ("options", "batches"),
    [({}, [3]), ({"backend": "aot_eager", "dynamic": True}, [3, 5])],
    ids=["inductor", "dynamic"],
)
def test_compiled_as_one_graph(torch, device, options, batches):
    model = Model().to(device, torch.float64)
    compiled = torch.compile(model, fullgraph=True, **options)
    for batch in batches:
        x = normal((batch, 32, 32), device)
        with torch._dynamo.config.patch(error_on_recompile=batch != batches[0]):
            torch.testing.assert_close(step(compiled, x), step(model, x))


def test_a_tensor_layout_only_breaks_the_graph(torch, device):
    x, stored = normal((1, 2, 8, 3), device), layout_of(4, 4)
    compiled = torch.compile(attention, backend="aot_eager")
    torch.testing.assert_close(compiled(x, x, x, stored), attention(x, x, x, stored))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_training_step_in_a_cuda_graph(torch, dtype):
    cuda = kinds.make("torch-cuda")
    model, x = Model().to("cuda", getattr(torch, dtype)), normal((3, 32, 32), "cuda", dtype)
    cuda.synchronize()
    with cuda.on(cuda.new_stream()):
        step(model, x)
    cuda.synchronize()

    replay, results = cuda.capture(lambda: step(model, x))
    for seed in (2, 3):
        with torch.no_grad():
            x.copy_(normal(x.shape, "cuda", dtype, seed))
            model.linear.weight.neg_()
        replay()
        assert_near(results, [exact(tensor) for tensor in step(model, x)], dtype)


def test_planning_during_capture_is_refused(torch):
    cuda = kinds.make("torch-cuda")
    layer = spla_torch.BlockSparseLinear(layout_of(4, 4), 8, device="cuda").requires_grad_(False)
    x = normal((300, 32), "cuda", "float32").detach()
    expected = layer(x[:5])

    def work():
        with pytest.raises(ValueError, match="before the capture"):
            layer(x)
        return layer(x[:5])

    replay, result = cuda.capture(work)
    replay()
    assert torch.equal(result, expected)
