"""Usage: measure.py WORKLOAD

Warms up and prints "ready". For each line of input, it then times a stretch and prints the seconds
that one call takes. When the input ends, it prints its peak resident bytes.
measure.R is its twin: change the two together.
"""

import math
import sys
import time

STRETCH_SECONDS = 0.4


def time_stretch(work, chunk):
    calls = 0
    start = time.perf_counter()
    while True:
        for _ in range(chunk):
            work()
        calls += chunk
        elapsed = time.perf_counter() - start
        if elapsed >= STRETCH_SECONDS:
            return elapsed / calls


def peak_bytes():
    with open("/proc/self/status") as status:
        return next(1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM"))


def time_startup():
    start = time.perf_counter()
    import torch

    torch.ones(2)
    return time.perf_counter() - start


def warmed_up(name):
    import torch
    import workloads

    torch.set_num_threads(2)
    torch.manual_seed(1)
    work = getattr(workloads, name)()
    for _ in range(3):
        work()
    chunk = math.ceil(0.02 / time_stretch(work, 1))
    return lambda: time_stretch(work, chunk)


measure = time_startup if sys.argv[1] == "startup" else warmed_up(sys.argv[1])
print("ready", flush=True)
for _ in sys.stdin:
    print(measure(), flush=True)
print(peak_bytes())
