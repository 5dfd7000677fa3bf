"""Runs the manual's examples in Python. Each test gives them their variables."""

import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import libspla

sys.path.append(str(Path(__file__).parents[1] / "docs"))
from pages import examples

DENSE = np.eye(6) * 4 + np.eye(6, k=1) + np.eye(6, k=-1)
S = scipy.sparse.csr_array(DENSE)
VECTOR = np.arange(1.0, 7)


def run(name, replacing=("", ""), **variables):
    variables = {"libspla": libspla, "np": np, **variables}
    exec(compile(examples()[name].replace(*replacing), name, "exec"), variables)
    return SimpleNamespace(**variables)


def random(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape)


def small_problem():
    cp = pytest.importorskip("cvxpy")
    if not Path(libspla.library_path()).with_name("libspla_cvxpy.so").exists():
        pytest.skip("SCS is not built")
    x, parameter = cp.Variable(), cp.Parameter(value=1.0)
    return x, parameter, cp.Problem(cp.Minimize(x), [x >= parameter])


def test_first_products():
    assert_allclose(run("readme_1.py", S=S, x=VECTOR).y, DENSE @ VECTOR)
    after = run("python_1.py", S=S, x=VECTOR, b=VECTOR, left=DENSE, right=DENSE)
    assert_allclose(after.y, 3 * DENSE @ VECTOR)
    assert_allclose(after.scores, (DENSE @ DENSE)[S.nonzero()])
    assert_allclose(DENSE @ after.solution, VECTOR, rtol=1e-4)


def test_blocks():
    arrays = {"offsets": [0, 1], "columns": [0], "values": DENSE[None], "shape": (6, 6)}
    assert run("python_2.py", S=S, **arrays).A.block == (3, 3)


def test_values_with_the_product():
    q, k, v = random(2, 6, 3), random(2, 6, 3) + 1, random(2, 6, 4)
    after = run("python_3.py", A=libspla.matrix(S), q=q, k=k, v=v)
    assert_allclose(after.y, (q @ k.swapaxes(1, 2) * (DENSE != 0)) @ v)


def test_solvers():
    A = libspla.matrix(S)
    assert_allclose(DENSE @ run("solvers_1.py", A=A, b=VECTOR).x, VECTOR, rtol=1e-6)
    x = run("python_4.py", A=A, b=VECTOR, y=VECTOR).x
    assert_allclose(DENSE @ DENSE @ x + 0.1 * x, DENSE @ VECTOR, rtol=1e-3)


def test_batched():
    a, b = random(3, 4, 4), random(3, 4, 4) + 1
    assert_allclose(a @ run("batched_1.py", a=a, b=b).x, b)


def test_cvxpy():
    x, parameter, problem = small_problem()
    run("readme_2.py", A=S, b=VECTOR, problem=problem)
    assert_allclose(x.value, 1, atol=1e-3)
    assert_allclose(run("scs_1.py").x.value, [1, 0, 0], atol=1e-4)
    run("scs_2.py", values=[2.0, 3.0], parameter=parameter, problem=problem)
    assert_allclose(x.value, 3, atol=1e-3)


def test_layers_without_torch():
    x, dy, weights = random(5, 32), random(5, 32) + 1, random(1, 32, 32)
    after = run("block-sparse_3.py", layout=np.ones((1, 1)), x=x, dy=dy, weights=weights)
    assert_allclose(after.y, x @ weights[0].T)
    assert_allclose(after.dx, dy @ weights[0])
    assert_allclose(after.dw[0], 2 * dy.T @ x)


def test_weights_from_blocksparse():
    # Its layout and its blocks are (input, output).
    coordinates, w, x = [(0, 1), (1, 0)], random(2, 8, 8), random(3, 16)
    bsmm = SimpleNamespace(
        layout=1 - np.eye(2), bsize=8, axis=1, blocks=2, block_coord=coordinates.__getitem__
    )
    after = run("block-sparse_4.py", bsmm=bsmm, w=w)
    expected = np.hstack([x[:, 8:] @ w[1], x[:, :8] @ w[0]])
    assert_allclose(after.layer.forward(x, after.weights), expected)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def on_any_device(torch):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return device, ('"cuda"', f'"{device}"')


def test_gradients(torch):
    device, replacing = on_any_device(torch)
    x, values = (
        torch.tensor(array, device=device, requires_grad=True) for array in (DENSE, S.data)
    )
    after = run("python_5.py", replacing, S=S, x=x, values=values, left=x, right=x)
    after.y.sum().backward()
    assert_allclose(x.grad.cpu(), DENSE @ np.ones((6, 6)))
    assert after.scores.requires_grad


def test_layers(torch):
    device, replacing = on_any_device(torch)
    x = torch.ones(2, 4096, device=device, dtype=torch.bfloat16)
    q = k = v = torch.ones(1, 1, 64 * 64, 8, device=device)
    first = run("block-sparse_1.py", replacing, x=x, q=q, k=k, v=v)
    second = run("block-sparse_2.py", band=first.band, q=q, k=k, v=v)
    for y in first.y, second.y:
        assert_allclose(y.cpu(), 1, rtol=1e-4)
