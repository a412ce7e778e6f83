"""Usage: measure.py cuda|simulated-cuda WORKLOAD

A measuring process for ../turns.R. Its last line has the allocator's peak allocated and reserved
bytes, and the launches and host waits of a step, which only the stand-in can count.
measure.R is its twin: change the two together.
"""

import ctypes
import math
import os
import sys
import time

import torch

import workloads

STRETCH_SECONDS = 0.4
IS_SIMULATED = sys.argv[1] == "simulated-cuda"

now = time.process_time if IS_SIMULATED else time.perf_counter
steps = 0


def launches_and_waits() -> list[float]:
    if not IS_SIMULATED:
        return [math.nan, math.nan]
    counts = (ctypes.c_double * 5)()
    ctypes.CDLL(os.environ["SIMULATED_CUDA_DRIVER"]).simulated_cuda_counts(counts)
    return counts[:2]


def synchronize() -> None:
    if not IS_SIMULATED:
        torch.cuda.synchronize()


def time_stretch(step: workloads.Step, chunk: int) -> float:
    global steps
    calls = 0
    synchronize()
    start = now()
    while now() - start < STRETCH_SECONDS:
        for _ in range(chunk):
            step()
        synchronize()
        calls += chunk
    steps += calls
    return (now() - start) / calls


torch.manual_seed(1)
step = getattr(workloads, sys.argv[2])()
for _ in range(8):
    step()
torch.cuda.empty_cache()
torch.cuda.reset_peak_memory_stats()
chunk = math.ceil(0.05 / time_stretch(step, 1))
counted_before = launches_and_waits()
steps = 0

print("ready", flush=True)
for _ in sys.stdin:
    print(time_stretch(step, chunk), flush=True)
counts = [(after - before) / steps for after, before in zip(launches_and_waits(), counted_before)]
print(torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved(), *counts, sep="\t")
