"""Trains a small block-sparse transformer to continue random sequences that repeat.

Each token equals the one a period earlier. Attention sees only a query's own block and the block
before it, and the feed-forward layers keep half of their blocks.
"""

import argparse

import torch
from torch import Tensor, nn

from libspla.torch import AttentionLayout, BlockSparseLinear, block_sparse_attention

TOKENS, LENGTH, PERIOD, WIDTH, HEADS, BLOCK, BATCH = 16, 64, 12, 64, 2, 16, 16


def half_of_the_blocks(outputs: int, inputs: int) -> Tensor:
    """The same number in each block row, at random."""
    return torch.rand(outputs // BLOCK, inputs // BLOCK).argsort(1) % 2 == 0


class Transformer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Embedding(TOKENS, WIDTH)
        self.positions = nn.Parameter(torch.randn(LENGTH, WIDTH))
        self.projections = nn.Linear(WIDTH, 3 * WIDTH)
        band = torch.ones(LENGTH // BLOCK, LENGTH // BLOCK).tril().triu(-1)
        self.layout = AttentionLayout(band, BLOCK)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH),
            BlockSparseLinear(half_of_the_blocks(2 * WIDTH, WIDTH), BLOCK),
            nn.GELU(),
            BlockSparseLinear(half_of_the_blocks(WIDTH, 2 * WIDTH), BLOCK),
        )
        self.scores = nn.Linear(WIDTH, TOKENS)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.tokens(tokens) + self.positions
        q, k, v = self.projections(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        x = x + block_sparse_attention(q, k, v, self.layout, causal=True).transpose(1, 2).flatten(2)
        return self.scores(x + self.feed_forward(x))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100, help="default: 100")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    options = parser.parse_args()
    device = options.device
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"

    torch.manual_seed(0)
    model = Transformer().to(device)
    print(model)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for step in range(options.steps + 1):
        tokens = torch.randint(TOKENS, (BATCH, PERIOD))[:, torch.arange(LENGTH + 1) % PERIOD]
        tokens = tokens.to(device)
        # On a GPU, bfloat16 takes the products to the tensor cores.
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            scores = model(tokens[:, :-1])
        # Nothing can predict the first period.
        loss = nn.functional.cross_entropy(scores[:, PERIOD:].float().mT, tokens[:, PERIOD + 1 :])
        if step % 20 == 0 or step == options.steps:
            print(f"step {step:3}: loss {loss.item():.3f}")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


if __name__ == "__main__":
    main()
