import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional

from dmf_plugins.compact.training.winograd import WinogradConvolutions, convolve

SIZES = st.integers(1, 14)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 3), SIZES, SIZES, SIZES, SIZES)
def test_values_and_gradients_are_those_of_a_convolution(batch, inputs, outputs, height, width):
    torch.manual_seed(0)
    shapes = (batch, inputs, height, width), (outputs, inputs, 3, 3), (outputs,)
    tensors = [torch.randn(shape, requires_grad=True) for shape in shapes]
    slope = torch.randn(batch, outputs, height, width)
    ours, direct = (
        (result, *torch.autograd.grad(result, tensors, slope))
        for result in (convolve(*tensors), functional.conv2d(*tensors, padding=1))
    )
    torch.testing.assert_close(ours, direct, atol=2e-3, rtol=1e-4)


@pytest.mark.parametrize(
    ("options", "half", "taken"),
    [
        ({}, False, True),
        ({}, True, False),
        ({"stride": 2}, False, False),
        ({"padding": 0}, False, False),
        ({"kernel_size": 1}, False, False),
    ],
)
def test_only_plain_layers_in_full_precision_take_the_short_cut(options, half, taken):
    layer = nn.Conv2d(4, 4, **{"kernel_size": 3, "padding": 1, **options})
    image = torch.randn(1, 4, 16, 16)
    with torch.autocast("cpu", enabled=half):
        direct = layer(image)
        with WinogradConvolutions():
            result = layer(image)
    assert (result.grad_fn.name() != direct.grad_fn.name()) == taken
    torch.testing.assert_close(result, direct, atol=1e-4, rtol=1e-4)
