"""The workloads of workloads.py under torch.compile, which does not trace nn.LSTM."""

import ctypes
import os
import sys

import torch
from torch._inductor import config
from torch.func import functional_call, grad_and_value

import tasks
import workloads
from workloads import log_posterior, on_one_batch, over_an_epoch

# conda-forge's build looks for its headers there, and stops with a TypeError if it is unset.
os.environ["CONDA_PREFIX"] = sys.prefix
# Its vector code needs Sleef, which it does not link. It would then fall back to scalar code.
ctypes.CDLL(f"{sys.prefix}/lib/libsleef.so", ctypes.RTLD_GLOBAL)
config.cpp.vec_isa_ok = True
# Compiling in other processes would leave them running between turns.
config.compile_threads = 1

compile_whole = torch.compile(fullgraph=True)


# backward() and torch.optim would each break the graph, which more than doubles a small step.
def training_step(task):
    weights = {name: weight.detach() for name, weight in task.model.named_parameters()}
    means = {name: torch.zeros_like(weight) for name, weight in weights.items()}
    squares = {name: torch.zeros_like(weight) for name, weight in weights.items()}
    mean_decay, square_decay = torch.ones(()), torch.ones(())

    def loss_of(weights, x, y):
        return task.loss(functional_call(task.model, weights, (x,)), y)

    @compile_whole
    def step(x, y):
        gradients, loss = grad_and_value(loss_of)(weights, x, y)
        rate = 1e-3 / (1 - mean_decay.mul_(0.9))
        scale = 1 / (1 - square_decay.mul_(0.999))
        for name, gradient in gradients.items():
            mean = means[name].mul_(0.9).add_(0.1 * gradient)
            square = squares[name].mul_(0.999).add_(0.001 * gradient * gradient)
            weights[name].sub_(rate * mean / ((square * scale).sqrt() + 1e-8))
        return loss

    return step


def mlp_small():
    return on_one_batch(tasks.mlp_small(), training_step)


def mlp_large():
    return on_one_batch(tasks.mlp_large(), training_step)


# This one is quicker with the fused Adam.
def cnn():
    return on_one_batch(tasks.cnn(), lambda task: workloads.training_step(task, compile_whole))


def transformer():
    return on_one_batch(tasks.transformer(), training_step)


def loop():
    return over_an_epoch(tasks.loop(), training_step)


def log_density():
    x, y, beta = tasks.log_density().values()
    gradient_and_value = compile_whole(lambda beta: grad_and_value(log_posterior)(beta, x, y))
    return lambda: gradient_and_value(beta)[::-1]


def per_sample():
    return workloads.per_sample(compile_whole)


def chain():
    x = tasks.chain()["x"]
    function = compile_whole(lambda x: (x + x).relu() + x)
    return lambda: function(x)
