"""Usage: measure.py MODULE WORKLOAD

Warms up and prints "ready". For each line of input, it then times a stretch and prints the seconds
that one call takes. When the input ends, it prints its peak resident bytes and the first numbers of
its sixth result. measure.R is its twin: change the two together.
"""

import importlib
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


def first_numbers(result):
    if isinstance(result, tuple):
        return [number for part in result for number in first_numbers(part)]
    if isinstance(result, float):
        return [result]
    is_tensor = hasattr(result, "detach") or hasattr(result, "block_until_ready")
    return result.reshape(-1)[:10].tolist() if is_tensor else []


def warmed_up(module, name):
    workloads = importlib.import_module(module)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(2)
        torch.manual_seed(1)
    work = getattr(workloads, name)()
    for _ in range(5):
        work()
    numbers = first_numbers(work())
    chunk = math.ceil(0.02 / time_stretch(work, 1))
    return lambda: time_stretch(work, chunk), numbers


measure, numbers = (time_startup, []) if sys.argv[2] == "startup" else warmed_up(*sys.argv[1:])
print("ready", flush=True)
for _ in sys.stdin:
    print(measure(), flush=True)
print(peak_bytes(), " ".join(f"{number:.7g}" for number in numbers), sep="\t")
