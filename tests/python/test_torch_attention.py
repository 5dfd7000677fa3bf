"""Block-sparse attention and its pieces against masked dense attention."""

import copy
import functools
import pickle

import pytest
from layers import (
    TYPES,
    assert_attends,
    assert_near,
    exact,
    layout_of,
    normal,
    spla_torch,
    spread,
    with_gradients,
)
from support import BAD_INPUT

Layout, attention = spla_torch.AttentionLayout, spla_torch.block_sparse_attention
BATCH, HEADS = 3, 2
sharing = pytest.mark.parametrize("heads", [(), (HEADS,)], ids=["shared", "per-head"])


def inputs(queries, keys, device, dtype="float64", size=5, batch=(BATCH, HEADS)):
    lengths = enumerate((queries, keys, keys))
    return [normal((*batch, length, size), device, dtype, seed) for seed, length in lengths]


@sharing
@pytest.mark.parametrize(("block", "size", "causal"), [(16, 24, False), (64, 64, True)])
@pytest.mark.parametrize("dtype", TYPES)
def test_as_masked_dense_attention(torch, device, dtype, block, size, causal, heads):
    stored = layout_of(*heads, 4, 4)
    attend = functools.partial(attention, layout=Layout(stored, block), causal=causal)
    seen = spread(stored, block).tril() if causal else spread(stored, block)
    assert_attends(attend, inputs(4 * block, 4 * block, device, dtype, size), seen, dtype)


@sharing
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("grid", [(3, 5), (5, 3)])
def test_different_lengths_and_a_scale(torch, device, grid, causal, heads):
    stored = layout_of(*heads, *grid)
    attend = functools.partial(attention, layout=stored, scale=0.3, causal=causal)
    seen = spread(stored, 4).tril() if causal else spread(stored, 4)
    assert_attends(attend, inputs(4 * grid[0], 4 * grid[1], device), seen, "float64", 0.3)


def test_partial_blocks(torch, device):
    stored, mask = layout_of(4, 5), normal((10, 13), device) > -1
    attend = functools.partial(attention, layout=stored.numpy(), block_size=3, mask=mask)
    seen = spread(stored, 3)[:10, :13] & mask.cpu()
    assert_attends(attend, inputs(10, 13, device), seen, "float64")


@sharing
@pytest.mark.parametrize("shape", [(12, 12), (HEADS, 12, 12), (BATCH, 1, 1, 12), (12,)])
def test_masks_as_booleans_and_as_bits(torch, device, shape, heads):
    stored, mask = layout_of(*heads, 4, 4), normal(shape, device, seed=5) > -0.5
    layout, seen = Layout(stored, 3), (spread(stored, 3) & mask.cpu()).tril()
    for given in (mask, layout.pack_mask(mask)):
        attend = functools.partial(attention, layout=layout, mask=given, causal=True)
        assert_attends(attend, inputs(12, 12, device), seen, "float64")


@sharing
def test_heads_inside_the_sequence_and_shared_keys(torch, device, heads):
    stored = layout_of(*heads, 3, 3)
    q = normal((BATCH, 12, HEADS, 5), device).transpose(1, 2)
    _, k, v = inputs(12, 12, device, batch=(BATCH, 1))
    attend = functools.partial(attention, layout=stored)
    assert_attends(attend, (q, k, v[..., :3]), spread(stored, 4), "float64")
    assert_attends(attend, (q[:0], k[:0], v[:0]), spread(stored, 4), "float64")


@sharing
@pytest.mark.parametrize("dtype", TYPES)
def test_the_pieces(torch, device, dtype, heads):
    stored = layout_of(*heads, 3, 4)
    layout, seen = Layout(stored, 16), spread(stored, 16)
    q, k, _ = inputs(48, 64, device, dtype, 16)
    scores = layout.scores(q, k)
    assert scores.shape == (BATCH, *(() if heads else (HEADS,)), stored.sum(), 16, 16)
    dense = exact(q), exact(k)
    expected = with_gradients(dense[0] @ dense[1].mT * seen, *dense)
    assert_near(with_gradients(layout.to_dense(scores), q, k), expected, dtype)

    scores = scores.detach().requires_grad_()
    for transposed, x in ((False, k), (True, q)):
        dense = exact(scores), exact(x)
        weights = layout.to_dense(dense[0])
        expected = with_gradients((weights.mT if transposed else weights) @ dense[1], *dense)
        assert_near(
            with_gradients(layout.matmul(scores, x, transpose=transposed), scores, x),
            expected,
            dtype,
        )


@sharing
def test_gradcheck(torch, device, heads):
    layout, mask = Layout(layout_of(*heads, 3, 2), 2), normal((6, 4), device) > -1
    q, k, v = inputs(6, 4, device, size=2, batch=(1, HEADS))
    attend = functools.partial(attention, layout=layout, causal=True, mask=mask)
    assert torch.autograd.gradcheck(attend, (q, k, v))

    def products(q, k):
        return layout.matmul(layout.scores(q, k), q, transpose=True)

    assert torch.autograd.gradgradcheck(products, (q, k), fast_mode=True)


def test_autocast(torch, device):
    stored = layout_of(3, 3)

    def attend(*given):
        with torch.autocast(device, torch.bfloat16):
            return attention(*given, stored)

    assert_attends(attend, inputs(48, 48, device, "float32", 16), spread(stored, 16), "bfloat16")


def test_a_tensor_layout_is_planned_once_and_followed_when_it_changes(torch, device, plan_options):
    stored, given = layout_of(3, 3, seed=11).to(device), inputs(21, 21, device)
    attend = functools.partial(attention, layout=stored)
    assert_attends(attend, given, spread(stored, 7), "float64")
    planned = len(plan_options)
    assert_attends(attend, given, spread(stored, 7), "float64")
    with torch.inference_mode():
        attention(*given, stored.clone())
    assert len(plan_options) == planned > 0
    stored[1, 1] = True
    assert_attends(attend, given, spread(stored, 7), "float64")


@sharing
def test_copies(torch, device, heads):
    layout, given = Layout(layout_of(*heads, 3, 4), 2).to(device), inputs(6, 8, device)
    assert not layout.state_dict()
    for other in (copy.deepcopy(layout), pickle.loads(pickle.dumps(layout))):
        assert torch.equal(attention(*given, other), attention(*given, layout))


def test_bad_input_names_the_argument(torch, device):
    layout, (q, k, v) = Layout(layout_of(HEADS, 3, 4), 2), inputs(6, 8, device)
    attend = functools.partial(attention, q, k, v, layout)
    for word, action in [
        ("layout", lambda: Layout(torch.ones(3), 2)),
        ("square", lambda: Layout(torch.ones(3, 3), (2, 4))),
        ("lengths", lambda: Layout(torch.ones(3, 3), 2, (4, 6))),
        ("whole blocks", lambda: Layout(torch.ones(2, 3, 3), 2, (5, 6))),
        ("pass block_size", lambda: attention(q, k, v, torch.ones(4, 4))),
        ("block_size", lambda: attend(4)),
        ("^q .* 6 along", lambda: attention(k, k, v, layout)),
        ("^v .* 8 along", lambda: attention(q, k, q, layout)),
        ("^k .* 2 along", lambda: attention(q, k.repeat(1, 2, 1, 1), v, layout)),
        ("head size", lambda: attention(q, k[..., :2], v, layout)),
        ("broadcast", lambda: attention(q, k[:2], v, layout)),
        ("booleans", lambda: attend(mask=q.new_ones(6, 8))),
        ("mask has the shape", lambda: attend(mask=q.new_ones(8, 6).bool())),
        ("pack_mask", lambda: attend(mask=q.new_ones(6, 1).byte())),
        ("scores", lambda: layout.softmax(q)),
    ]:
        with pytest.raises(BAD_INPUT, match=word):
            action()


@pytest.mark.parametrize(("side", "keys"), [(8, 8), (2, 1)])
def test_dense_bytes_never_pass_for_bits(torch, device, side, keys):
    """The last axis has as many bytes as the block's bits need."""
    layout, mask = Layout(torch.ones(1, 1), side), normal((side, keys), device) > -9
    scores = normal((1, 1, 1, side, side), device)
    with pytest.raises(ValueError, match="pass a boolean mask"):
        layout.softmax(scores, mask=mask.byte())
    assert torch.equal(layout.softmax(scores, mask=layout.pack_mask(mask)), layout.softmax(scores))


def test_float16_scores_need_fit_only_once_scaled(torch, device):
    q = torch.full((1, 1, 8, 64), 40, dtype=torch.float16, device=device)
    torch.testing.assert_close(attention(q, q, q, torch.ones(2, 2)), q)


def test_a_scale_that_needs_a_gradient_is_refused(torch):
    with pytest.raises(TypeError, match="scale"):
        attention(*inputs(8, 8, "cpu"), torch.ones(2, 2), scale=normal((), "cpu"))


def test_coordinates_survive_to_empty(torch, device):
    stored = layout_of(HEADS, 4, 4)
    layout = Layout(stored, 4).to("meta").to_empty(device=device)
    assert torch.equal(layout.coordinates.cpu(), stored.nonzero().T)
