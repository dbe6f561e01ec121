"""An effect's token embeddings in training."""

import numpy as np
import torch
from torch import Tensor, nn

from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.names import TOKEN_WIDTH
from dmf_plugins.compact.training.draws import Draws

WITHOUT_TOKEN = 0.03  # the share of examples that teach it to draw nothing unasked


class Tokens(nn.Module):
    def __init__(self, variants: int, start: Adapter | None) -> None:
        super().__init__()
        self.identifier = nn.Parameter(torch.randn(TOKEN_WIDTH))
        self.variants = nn.Parameter(torch.randn(variants, TOKEN_WIDTH) / 2)
        if start:
            self.identifier.data = torch.tensor(start.identifier)
            known = min(variants, len(start.variants))
            self.variants.data[:known] = torch.tensor(start.variants[:known])

    def forward(self, variants: Tensor, no_text: Tensor) -> tuple[Tensor, Tensor]:
        """A batch's tokens, and for each row 1 if they ask for the effect and 0 if not."""
        asked, chosen = (
            1 - Draws.fresh(variants).chance(WITHOUT_TOKEN),
            self.variants.index_select(0, variants),
        )
        tokens = torch.stack([self.identifier.expand_as(chosen), chosen], 1)
        return torch.where(asked[:, 0] > 0, tokens, no_text), asked

    def stored(self) -> tuple[np.ndarray, np.ndarray]:
        return self.identifier.detach().numpy(), self.variants.detach().numpy()
