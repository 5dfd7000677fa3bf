"""Trains a two-layer graph convolution to find the communities of a generated graph.

A node's own features are mostly noise, and so are a third of its edges. The network learns its
dense weights and a weight for each edge, from the labels of a tenth of the nodes.
"""

import argparse

import torch
from torch import Tensor

import libspla
import libspla.torch

COMMUNITIES, FEATURES, HIDDEN, DEGREE = 4, 16, 32, 8


def random_edges(labels: Tensor) -> tuple[Tensor, Tensor]:
    """In both directions, with a loop at each node. Node i is in community i % COMMUNITIES."""
    nodes = torch.arange(len(labels))
    sources = nodes.repeat(DEGREE)
    anywhere = torch.randint(len(labels), sources.shape)
    at_home = anywhere - labels[anywhere] + labels[sources]
    targets = torch.where(torch.rand(sources.shape) < 2 / 3, at_home, anywhere)
    return torch.cat([sources, targets, nodes]), torch.cat([targets, sources, nodes])


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, rows: Tensor, columns: Tensor, nodes: int, device: str) -> None:
        super().__init__()
        pattern = libspla.coo(rows, columns, None, (nodes, nodes), device=device)
        self.graph = libspla.torch.Operator(pattern)
        degrees = torch.bincount(rows)
        self.register_buffer("normalisation", (degrees[rows] * degrees[columns]).rsqrt())
        self.edge_logits = torch.nn.Parameter(torch.zeros(pattern.nnz))
        self.first = torch.nn.Linear(FEATURES, HIDDEN)
        self.second = torch.nn.Linear(HIDDEN, COMMUNITIES)

    def forward(self, features: Tensor) -> Tensor:
        weights = 2 * self.edge_logits.sigmoid() * self.normalisation
        hidden = self.graph.matmul(self.first(features), weights).relu()
        return self.graph.matmul(self.second(hidden), weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=4000, help="default: 4000")
    parser.add_argument("--steps", type=int, default=60, help="default: 60")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    options = parser.parse_args()
    nodes, device = options.nodes, options.device
    if nodes < 40 or nodes % COMMUNITIES:
        parser.error(f"--nodes must be a multiple of {COMMUNITIES}, and at least 40")
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"

    torch.manual_seed(0)
    labels = torch.arange(nodes) % COMMUNITIES
    features = torch.randn(COMMUNITIES, FEATURES)[labels] + 6 * torch.randn(nodes, FEATURES)
    network = Network(*random_edges(labels), nodes, device).to(device)
    features, labels = features.to(device), labels.to(device)
    known, unknown = slice(nodes // 10), slice(nodes // 10, None)
    print(network.graph.matrix)

    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    for step in range(options.steps + 1):
        scores = network(features)
        loss = torch.nn.functional.cross_entropy(scores[known], labels[known])
        if step % 10 == 0 or step == options.steps:
            accuracy = (scores[unknown].argmax(1) == labels[unknown]).float().mean()
            print(f"step {step:3}: loss {loss.item():.3f}, accuracy on other nodes {accuracy:.3f}")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


if __name__ == "__main__":
    main()
