"""Usage: measure.py WORKLOAD

Prints the seconds that one call takes and the process's peak resident bytes.
measure.R is its twin: change the two together.
"""

import math
import statistics
import sys
import time

STRETCH_SECONDS = 0.4
STRETCHES = 5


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


def time_workload(name):
    import torch
    import workloads

    torch.set_num_threads(2)
    torch.manual_seed(1)
    work = getattr(workloads, name)()
    for _ in range(3):
        work()
    chunk = math.ceil(0.02 / time_stretch(work, 1))
    return statistics.median(time_stretch(work, chunk) for _ in range(STRETCHES))


seconds = time_startup() if sys.argv[1] == "startup" else time_workload(sys.argv[1])
print(f"{seconds:.6g}\t{peak_bytes()}")
