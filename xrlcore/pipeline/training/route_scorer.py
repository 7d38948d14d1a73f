"""A policy network that scores every route with the same weights.

What it learns on one pair of nodes holds for all, so a large network needs no more steps than a
small one. It starts as a copy of a heuristic, and so is never far behind it.
"""

import numpy as np
import torch

from xrlcore.policies.coding import FIRST_SLOT, IS_FULL, RANK, SPECTRUM_USED
from xrlcore.policies.dense import Layer

# The input by which each heuristic ranks the routes that fit, and a weight that makes it decisive.
STARTS = {"ksp-ff": (RANK, -1), "ff-ksp": (FIRST_SLOT, -1), "least-spectrum": (SPECTRUM_USED, -3)}
_SHARPNESS = 5  # logits for a unit of score
_MARGIN = 12  # rejecting scores 0: this far below a route that fits, and above one that does not


class RouteScorer(torch.nn.Module):
    """A route's score is linear in its inputs, plus what one hidden layer adds."""

    def __init__(self, inputs: int, hidden: int, heuristic: str) -> None:
        super().__init__()
        column, weight = STARTS[heuristic]
        direct = torch.zeros(inputs)
        direct[column], direct[IS_FULL] = weight, -2 * _MARGIN
        self.direct = torch.nn.Parameter(direct)
        self.hidden = torch.nn.Linear(inputs, hidden)
        self.out = torch.nn.Parameter(torch.zeros(hidden))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        routes = observations.view(-1, len(self.direct))
        scores = routes @ self.direct + self.hidden(routes).relu() @ self.out + _MARGIN
        return torch.nn.functional.pad(_SHARPNESS * scores.view(len(observations), -1), (0, 1))

    def layers(self) -> list[Layer]:
        """As two plain layers. The linear part passes through as relu(x) - relu(-x)."""
        direct, weights, biases, out = (
            part.detach().numpy() for part in (self.direct, *self.hidden.parameters(), self.out)
        )
        first = np.vstack([weights, direct, -direct]).T, np.append(biases, [0, 0])
        second = _SHARPNESS * np.append(out, [1, -1])[:, None], np.array([_SHARPNESS * _MARGIN])
        return [first, second]
