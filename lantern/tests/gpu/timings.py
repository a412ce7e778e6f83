"""Usage: timings.py LANTERN_TIMINGS DEVICE

Times the workloads of timings.cpp in PyTorch, and prints both. Change the two together.
"""

import math
import statistics
import sys
import time

import torch

with open(sys.argv[1]) as file:
    lantern_seconds = {name: float(seconds) for name, seconds in map(str.split, file)}
device = sys.argv[2]


def time_stretch(work, calls):
    start = time.perf_counter()
    for _ in range(calls):
        work()
    if device == "cuda":
        torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls


def measure(name, work):
    time_stretch(work, 2)
    calls = math.ceil(0.3 / time_stretch(work, 2))
    theirs = statistics.median(time_stretch(work, calls) for _ in range(5))
    ours = lantern_seconds[name]
    print(f"{name:<12}{ours * 1e6:>14.1f}{theirs * 1e6:>14.1f}{ours / theirs:>8.2f}", flush=True)


def values(*shape):
    return torch.rand(shape, device=device) - 0.5


def step(output, optimizer):
    output.square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()


name = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
print(f"PyTorch {torch.__version__} on {name}")
print(f"{'workload':<12}{'lantern (us)':>14}{'PyTorch (us)':>14}{'ratio':>8}")

small = values(4)
measure("small_add", lambda: small + small)

matrix = values(2048, 2048)
measure("matmul", lambda: matrix.mm(matrix))
measure("to_host", lambda: matrix.to("cpu", copy=True))

images = values(32, 64, 32, 32)
filters = values(64, 64, 3, 3).requires_grad_()
sgd = torch.optim.SGD([filters], lr=0.01, momentum=0.9, weight_decay=0.1, fused=True)
measure("conv_step", lambda: step(torch.conv2d(images, filters, padding=1), sgd))

series, state = values(50, 32, 256), values(1, 32, 256)
lstm = torch.nn.LSTM(256, 256).to(device)
adam = torch.optim.Adam(lstm.parameters(), lr=0.01, weight_decay=0.1, fused=True)
measure("lstm_step", lambda: step(lstm(series, (state, state))[0], adam))
