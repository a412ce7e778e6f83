"""Usage: ballast.py BYTES

Takes all of the GPU's free memory but BYTES, prints "ready", and holds it until its input ends.
"""

import sys

import torch

free, _ = torch.cuda.mem_get_info()
ballast = torch.empty(free - int(sys.argv[1]), dtype=torch.uint8, device="cuda")
print("ready", flush=True)
sys.stdin.read()
