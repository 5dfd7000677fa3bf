"""The plans that libspla.torch asks for."""

import pytest
from differentiable import NNZ, operator, tensor


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("order", ["C", "F"])
def test_both_passes_use_one_order(torch, device, gpu_classes, hints, order, external):
    A = operator(device)
    values = tensor(NNZ, device).detach() if external else None
    product, shape = (A.matmul, (3, 5)) if order == "C" else (A.rmatmul, (5, 4))
    y = product(tensor(shape, device), values)
    y.backward(torch.ones_like(y), retain_graph=True)
    y.sum().backward()
    assert hints == [(8, order)] * 2


@pytest.mark.parametrize(("order", "planned"), [(None, "CFCF"), ("C", "CC"), ("F", "FF")])
def test_prepare_plans_the_orders_named(gpu_classes, hints, order, planned):
    operator("cpu").prepare(columns=5, order=order)
    assert hints == [(8, layout) for layout in planned]
