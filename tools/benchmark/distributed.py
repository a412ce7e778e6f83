"""Prints the seconds that the cnn's step takes on two ranks of one thread.

distributed.R is its twin: change the two together.
"""

import os
import statistics
import tempfile
import time

import torch
import torch.distributed as dist

import tasks
import workloads

STEPS = 20
STRETCHES = 5


def stretch(work):
    start = time.perf_counter()
    for _ in range(STEPS):
        work()
    return (time.perf_counter() - start) / STEPS


def run_rank(rank, folder):
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2)
    task = tasks.cnn()
    task = task._replace(model=torch.nn.parallel.DistributedDataParallel(task.model))
    work = workloads.on_one_batch(task)
    stretch(work)
    seconds = torch.tensor(statistics.median(stretch(work) for _ in range(STRETCHES)))
    dist.all_reduce(seconds, dist.ReduceOp.MAX)
    if rank == 0:
        print(f"{seconds.item():.6g}", flush=True)
    os._exit(0)  # PyTorch can deadlock when it leaves a group.


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        torch.multiprocessing.spawn(run_rank, (scratch,), nprocs=2)
