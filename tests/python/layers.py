"""Block-sparse layers of torch beside their masked dense twins. Importing it needs torch."""

import numpy as np
from support import need

torch = need("torch")
spla_torch = need("libspla.torch")

TYPES = ["float64", "float32", "float16", "bfloat16"]


def layout_of(*shape, seed=0):
    """About half full, with an empty second row and third column, and a stored first block."""
    stored = np.random.default_rng(seed).random(shape) < 0.6
    stored[..., 0, 0] = True
    stored[..., 1:2, :] = stored[..., 2:3] = False
    return torch.tensor(stored)


def spread(layout, rows, columns=None):
    """An element for each element of each block."""
    return layout.repeat_interleave(rows, -2).repeat_interleave(columns or rows, -1)


def normal(shape, device, dtype="float64", seed=1):
    numbers = np.random.default_rng(seed).standard_normal(shape)
    return torch.tensor(numbers).to(device, getattr(torch, dtype)).requires_grad_()


def exact(tensor):
    """The same numbers for the twin, which computes on the CPU in float64."""
    return None if tensor is None else tensor.detach().cpu().double().requires_grad_()


def with_gradients(result, *inputs):
    """The result and its gradients, under weights that every type holds exactly."""
    weights = np.random.default_rng(7).integers(-8, 9, result.shape) / 4
    return result, *torch.autograd.grad(result, inputs, torch.tensor(weights).to(result))


def assert_near(results, expected, dtype):
    """Within a few roundings of the largest element, which is how far a sum can cancel."""
    roundings = 4 if dtype in ("float16", "bfloat16") else 32
    for result, wanted in zip(results, expected, strict=True):
        largest = wanted.abs().max().item() if wanted.numel() else 0
        allowed = roundings * torch.finfo(getattr(torch, dtype)).eps * largest
        torch.testing.assert_close(result.cpu().double(), wanted, rtol=0, atol=allowed)


def dense_weight(layer, weight, gate=None):
    """Block by block, so as to share no code with the layer's to_dense."""
    (rows, columns), stored = layer.block_size, layer.layout.cpu()
    dense = weight.new_zeros(len(stored) * rows, stored.shape[1] * columns, *weight.shape[1:-2])
    for k, (i, j) in enumerate(stored.nonzero().tolist()):
        block = weight[k].movedim((-2, -1), (0, 1)) * (1 if gate is None else gate[k])
        dense[i * rows : (i + 1) * rows, j * columns : (j + 1) * columns] = block
    return dense[: layer._shape[0], : layer._shape[1]]


def assert_as_twin(layer, x, twin, dtype, call=None):
    """`twin` takes x, the dense weight and the bias."""
    own = [x, layer.weight, layer.bias, layer.gate]
    theirs = [exact(tensor) for tensor in own]
    y = (call or layer)(x)
    assert (y.dtype, y.device) == (getattr(torch, dtype), x.device)
    expected = twin(theirs[0], dense_weight(layer, theirs[1], theirs[3]), theirs[2])
    assert_near(
        with_gradients(y, *(tensor for tensor in own if tensor is not None)),
        with_gradients(expected, *(tensor for tensor in theirs if tensor is not None)),
        dtype,
    )


def assert_gradients_check(layer, x):
    """Against finite differences, for x and every parameter, to the second order."""
    names, parameters = zip(*layer.named_parameters(), strict=True)

    def call(x, *given):
        return torch.func.functional_call(layer, dict(zip(names, given, strict=True)), (x,))

    assert torch.autograd.gradcheck(call, (x, *parameters))
    assert torch.autograd.gradgradcheck(call, (x, *parameters), fast_mode=True)


def dense_attention(q, k, v, seen, scale=None):
    scores = q @ k.mT * (q.shape[-1] ** -0.5 if scale is None else scale)
    sees_any = seen.any(-1, keepdim=True)
    return (scores.masked_fill(~seen & sees_any, -torch.inf).softmax(-1) * sees_any) @ v


def assert_attends(attend, inputs, seen, dtype, scale=None):
    theirs = [exact(tensor) for tensor in inputs]
    result = attend(*inputs)
    assert result.dtype == getattr(torch, dtype)
    expected = with_gradients(dense_attention(*theirs, seen.cpu(), scale), *theirs)
    assert_near(with_gradients(result, *inputs), expected, dtype)
