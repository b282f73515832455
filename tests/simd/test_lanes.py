import numpy as np
import pytest

from evosoma import math, simd
from evosoma.simd import FLOAT, INT, allocate, call, callback, in_lane, kernel, lanes, load, record, store, view

pytestmark = pytest.mark.bounds
WIDTH = 32


def on_lanes(function, x):
    @kernel
    def apply(x, y):
        for i in range(0, len(x), WIDTH):
            store(view(y) + i, function(load(view(x) + i, WIDTH)))

    y = np.empty_like(x)
    apply(x, y)
    return y


@pytest.mark.parametrize(
    ("ours", "exact", "span", "tolerance"),
    [
        (math.tanh, np.tanh, 12, {"atol": 6e-5}),
        (math.sigmoid, lambda x: 1 / (1 + np.exp(-x)), 25, {"atol": 3e-5}),
        (math.sin, np.sin, 1000, {"atol": 3e-7}),
        (math.cos, np.cos, 1000, {"atol": 3e-7}),
        (math.exp, np.exp, 87, {"rtol": 1e-6}),
    ],
)
def test_mathematics_meets_its_stated_error_and_keeps_nan(ours, exact, span, tolerance):
    x = np.linspace(-span, span, WIDTH * 2000, dtype=np.float32)
    x[7] = np.nan
    for result in (on_lanes(ours, x), ours(x)):
        np.testing.assert_allclose(result, exact(x.astype(float)), **{"rtol": 0, **tolerance})


def test_log_meets_its_stated_error():
    x = np.geomspace(1e-30, 1e30, WIDTH * 500, dtype=np.float32)
    np.testing.assert_allclose(on_lanes(math.log, x), np.log(x.astype(float)), rtol=3e-7, atol=3e-7)


@simd.inline
def mixture(x):
    mixed = 0
    for n in range(3):
        mixed += n * x**2 - abs(x) / 2
    chosen = ((x > 0.5) & (x != 1.5)) | ~(x >= -2)
    return math.where(chosen, -mixed, math.floor(x)) + math.clip(x, -1, 1) + math.sqrt(abs(x))


def test_operators_on_lanes_agree_with_numpy():
    x = np.arange(-32, 32, dtype=np.float32) / 8
    np.testing.assert_allclose(on_lanes(mixture, x), mixture(x), rtol=1e-6, atol=1e-6)


POINT = record(x=lanes(WIDTH), y=lanes(WIDTH))
SHAPE = record(count=INT, points=(POINT, 3), table=(FLOAT, 5))


def test_kernels_and_numpy_see_the_same_records():
    @kernel
    def edit(shapes):
        shape = view(shapes)[1]
        shape.points[2].y += shape.points.x * shape.count
        in_lane(shape, 4).points[1].x = math.maximum(shape.points.x[9], 2.0)
        shape.points[1].y = shape.table[0] + math.minimum(shape.points.x, 4)
        odd = simd.from_bits(0b1010, WIDTH)
        return simd.total(shape.points.x), simd.bits(odd & (shape.points.x > 2)), simd.any_lane(odd), odd[2]

    shapes = allocate(SHAPE, 2)
    x, y = (shapes[1]["points"][name]["lane"] for name in "xy")
    shapes["count"], shapes["table"], x[0] = 3, [10, 11, 12, 13, 14], np.arange(WIDTH)
    assert edit(shapes) == (np.arange(WIDTH).sum(), 0b1000, True, False)
    assert y[2].tolist() == (3 * np.arange(WIDTH)).tolist()
    assert x[1].tolist() == [9 * (lane == 4) for lane in range(WIDTH)]
    assert y[1, :6].tolist() == [10, 11, 12, 13, 14, 14]
    assert shapes.ctypes.data % 64 == 0


def test_a_callback_is_reached_through_its_address():
    def fill(target, count):
        room = simd.scratch(FLOAT, 4)
        room[2] = 7.0
        for i in range(count):
            target[i] = room[2] + i

    @kernel
    def run(address, target):
        call(address, view(target), 2)

    target = np.zeros(3, np.float32)
    run(callback(fill, FLOAT, int), target)
    assert target.tolist() == [7, 8, 0]
