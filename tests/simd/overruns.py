"""Prints, for each way to reach memory, what the last index within bounds and the first beyond them lead to.

An overrun ends its process, so each is tried in a fork. Run it with EVOSOMA_DEBUG=1.
"""

import json
import os

import numpy as np

from evosoma.simd import (
    ADDRESS,
    FLOAT,
    INT,
    address_of,
    allocate,
    call,
    callback,
    in_lane,
    kernel,
    lanes,
    load,
    put,
    record,
    scratch,
    splat,
    store,
    take,
    view,
)
from evosoma.simd.narrow import narrow
from evosoma.simd.pixels import load_pixels, store_pixels, transpose
from evosoma.simd.shorts import store_shorts
from evosoma.simd.words import prefetch

BYTE, SHAPE = np.dtype(np.uint8), record(x=lanes(4), table=(FLOAT, 5), count=INT)


def fill(target, index):
    target[index] = 1.0


# The last index within bounds, and the first beyond them. The arrays hold 16 floats and 2 records.
WAYS = {
    "read": (15, 16),
    "write": (15, 16),
    "negative index": (0, -1),
    "field": (1, 2),
    "shaped field": (4, 5),
    "shaped field of a record beyond the last": (1, 2),
    "load": (12, 13),
    "store": (12, 13),
    "take": (13, 14),
    "put": (14, 15),
    "store_shorts": (14, 15),
    "load_pixels": (12, 13),
    "store_pixels": (52, 53),
    "transpose": (4, 5),
    "in_lane": (3, 4),
    "narrow": (3, 4),
    "scratch": (2, 3),
    "allocated address": (15, 16),
    "address_of": (5, 6),
    "pointer through a callback": (4, 5),
    "address through a callback": (15, 16),
    "null": (0, 1),
}


@kernel
def reach(way, i, floats, shapes, addresses):
    p, shape, ones = view(floats), view(shapes), splat(1.0, 4)
    prefetch(p + 1000)
    if way == "read":
        p[0] = p[i]
    elif way == "write" or way == "negative index":
        p[i] = 1.0
    elif way == "field":
        shape[i].count = 1
    elif way == "shaped field":
        shape.table[i] = 1.0
    elif way == "shaped field of a record beyond the last":
        shape[i].table[0] = 1.0
    elif way == "load":
        store(p, load(p + i, 4))
    elif way == "store":
        store(p + i, ones)
    elif way == "take":
        put(p, take(p + i, 3))
    elif way == "put":
        put(p + i, (1.0, 2.0))
    elif way == "store_shorts":
        store_shorts(p + i, ones)
    elif way == "load_pixels":
        store(p, load_pixels(p + i, 4))
    elif way == "store_pixels":
        store_pixels(view(p, BYTE) + i, ones, ones, ones)
    elif way == "transpose":
        transpose(p, p, i, 4)
    elif way == "in_lane":
        in_lane(shape, i).x = 1.0
    elif way == "narrow":
        narrow(shape, i).x = ones
    elif way == "scratch":
        scratch(FLOAT, 3)[i] = 1.0
    elif way == "allocated address":
        view(addresses[1], FLOAT)[i] = 1.0
    elif way == "address_of":
        view(addresses[2], FLOAT)[i] = 1.0
    elif way == "pointer through a callback":
        call(addresses[0], shape.table, i)
    elif way == "address through a callback":
        call(addresses[0], addresses[1], i)
    elif way == "null":
        view(addresses[2 + i], FLOAT)[0] = 1.0


def outcome(way, index):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.dup2(writing, 2)
        reach(way, index, *arrays)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as stderr:
        return stderr.read().partition("\n")[0], os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


floats, plain = allocate(FLOAT, 16), np.zeros(8, FLOAT)
addresses = [callback(fill, FLOAT, int), floats.ctypes.data, address_of(plain[2:]), 0]
arrays = floats, allocate(SHAPE, 2), np.array(addresses, ADDRESS)
reach("", 0, *arrays)  # Compiled once, before the forks.
print(json.dumps({way: [outcome(way, index) for index in indices] for way, indices in WAYS.items()}))
