"""Products captured by torch.cuda.graph and by CuPy."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import COLUMNS, FORMATS, ROWS, assert_product, dense, long_rows, sparse, whole_numbers

import libspla


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("readiness", ["warmed", "prepared", "cold"])
def test_replay_reads_the_new_input(streams, format, readiness):
    S = long_rows()
    A = libspla.matrix(S, device="cuda", format=format)
    x = streams.put(whole_numbers(S.shape[1], 0))
    out = streams.put(np.zeros(S.shape[0], np.float32))
    if readiness == "warmed":
        A.matmul(x, out=out)
    elif readiness == "prepared":
        A.prepare()
    replay, _ = streams.capture(lambda: A.matmul(x, out=out))
    for seed in (1, 2):
        host = whole_numbers(S.shape[1], seed)
        streams.assign(x, streams.put(host))
        replay()
        assert_array_equal(streams.get(out), S @ host)
    assert_array_equal(streams.get(A @ x), S @ host)


def test_capture_runs_nothing(streams):
    S, x, before = sparse(), dense(COLUMNS), dense(ROWS, seed=2)
    A = libspla.matrix(S, device="cuda").prepare()
    x_device, out = streams.put(x), streams.put(before)
    replay, _ = streams.capture(lambda: A.matmul(x_device, out=out, alpha=2.0, beta=1.0))
    streams.synchronize()
    assert_array_equal(streams.get(out), before)
    replay()
    replay()
    assert_product(streams.get(out), S, x, alpha=4.0, beta=1.0, before=before)


@pytest.mark.parametrize("shape", [(COLUMNS,), (COLUMNS, 3)])
def test_results_made_during_capture(streams, shape):
    S = sparse()
    A = libspla.matrix(S, device="cuda")
    x = streams.put(dense(shape))

    def work():
        y = A @ x
        return y, A.T @ y

    replay, (y, z) = streams.capture(work)
    host = dense(shape, seed=5)
    streams.assign(x, streams.put(host))
    replay()
    assert_product(streams.result(y), S, host)
    assert_product(streams.result(z), S.T, streams.get(y))


@pytest.mark.parametrize("format", FORMATS)
def test_two_graphs_and_plain_products_at_once(streams, format):
    S, count = long_rows(), 40
    A = libspla.matrix(S, device="cuda", format=format).prepare()
    hosts = [whole_numbers(S.shape[1], seed) for seed in range(3)]
    vectors = [streams.put(host) for host in hosts]
    results = [streams.put(np.zeros((count, S.shape[0]), np.float32)) for _ in hosts]

    def products(lane):
        return lambda: [A.matmul(vectors[lane], out=results[lane][row]) for row in range(count)]

    jobs = [streams.capture(products(0))[0], streams.capture(products(1))[0], products(2)]
    lanes = [streams.new_stream() for _ in jobs]
    for _ in range(3):
        streams.synchronize()
        for stream, job in zip(lanes, jobs, strict=True):
            with streams.on(stream):
                streams.delay()
                job()
        streams.synchronize()
        for host, result in zip(hosts, results, strict=True):
            assert_array_equal(streams.get(result), np.tile(S @ host, (count, 1)))


@pytest.mark.parametrize("format", FORMATS)
def test_update_reaches_a_captured_product(streams, format):
    S, x = sparse(), dense(COLUMNS)
    A = libspla.matrix(S, device="cuda", format=format, updatable=True).prepare()
    x_device, out = streams.put(x), streams.put(dense(ROWS))
    replay, _ = streams.capture(lambda: A.matmul(x_device, out=out))
    for factor, values in ((2, 2 * S.data), (4, streams.put(4 * S.data))):
        A.update_values(values)
        replay()
        assert_product(streams.get(out), factor * S, x)


@pytest.mark.parametrize("format", FORMATS)
def test_captured_update(streams, format):
    S, x, y = sparse(), dense(COLUMNS), dense(ROWS)
    A = libspla.matrix(S, device="cuda", format=format, updatable=True)
    A.prepare().prepare(transpose=True)
    values, x_device, out = streams.put(S.data), streams.put(x), streams.put(y)

    def work():
        A.update_values(values)
        A.matmul(x_device, out=out)

    replay, _ = streams.capture(work)
    for factor in (2, 4):
        streams.assign(values, streams.put(factor * S.data))
        replay()
        streams.synchronize()
        assert_product(streams.get(out), factor * S, x)
        assert_product(A.T @ y, factor * S.T, y)
        assert_array_equal(A.to_scipy().data, factor * S.data)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("columns", "order"), [(1, "C"), (5, "C"), (5, "F"), (40, "C")])
def test_capture_makes_do_with_the_plan_there_is(streams, hints, format, columns, order):
    S = sparse()
    A = libspla.matrix(S, device="cuda", format=format).prepare(columns=columns, order=order)
    hosts = [dense(COLUMNS), dense((COLUMNS, 5)), dense((5, COLUMNS)).T]
    operands = [streams.put(hosts[0]), streams.put(hosts[1]), streams.put(hosts[2].T).T]
    replay, results = streams.capture(lambda: [A @ x for x in operands])
    replay()
    assert len(hints) == 1
    for result, host in zip(results, hosts, strict=True):
        assert_product(streams.result(result), S, host)


def test_a_new_width_follows_a_captured_update(streams):
    S, x = sparse(), dense((COLUMNS, 5))
    A = libspla.matrix(S, device="cuda", updatable=True).prepare()
    values = streams.put(S.data)
    replay, _ = streams.capture(lambda: A.update_values(values))
    for factor in (2, 4):
        streams.assign(values, streams.put(factor * S.data))
        replay()
        streams.synchronize()
        assert_product(A @ x, factor * S, x)


def test_update_that_cannot_reach_a_graph_warns(streams):
    S, x = sparse(), dense(COLUMNS)
    A = libspla.matrix(S, device="cuda").prepare()
    x_device, out = streams.put(x), streams.put(dense(ROWS))
    replay, _ = streams.capture(lambda: A.matmul(x_device, out=out))
    with pytest.warns(RuntimeWarning, match="updatable"):
        A.update_values(2 * S.data)
    replay()
    assert_product(streams.get(out), S, x)
    assert_product(streams.get(A @ x_device), 2 * S, x)


def test_another_matrix_dropped_during_capture(streams):
    S, x = sparse(), dense(COLUMNS)
    A = libspla.matrix(S, device="cuda").prepare()
    others = [libspla.matrix(S, device="cuda").prepare()]
    x_device, out = streams.put(x), streams.put(dense(ROWS))

    def work():
        others.clear()
        A.matmul(x_device, out=out)

    replay, _ = streams.capture(work)
    replay()
    assert_product(streams.get(out), S, x)
