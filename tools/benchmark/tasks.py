"""The models and data of the peers. workloads.R draws the same random numbers in the same order.

As a script, with a FOLDER, it saves them there for JAX.
"""

import sys
from collections import namedtuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

Task = namedtuple("Task", "model x y loss")


def mlp(inputs, hidden, classes):
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(),
        nn.Linear(hidden, hidden), nn.ReLU(),
        nn.Linear(hidden, classes),
    )


class SmallNetwork(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(16, 32)
        self.second = nn.Linear(32, 32)
        self.last = nn.Linear(32, 4)

    def forward(self, x):
        x = F.relu(self.first(x))
        x = F.relu(self.second(x))
        return self.last(x)


class LastStepModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(8, 46, batch_first=True)
        self.head = nn.Linear(46, 1)

    def forward(self, x):
        return self.head(self.lstm(x)[0][:, -1, :])


def classification(model, shape, classes):
    return Task(model, torch.randn(shape), torch.randint(classes, shape[:1]), F.cross_entropy)


def regression(model, x_shape, y_shape):
    return Task(model, torch.randn(x_shape), torch.randn(y_shape), F.mse_loss)


def mlp_small():
    return classification(mlp(16, 32, 4), (32, 16), 4)


def mlp_large():
    return classification(mlp(784, 1024, 10), (512, 784), 10)


def cnn():
    model = nn.Sequential(
        nn.Conv2d(1, 32, 3), nn.ReLU(),
        nn.Conv2d(32, 64, 3), nn.ReLU(),
        nn.MaxPool2d(2), nn.Flatten(),
        nn.Linear(9216, 128), nn.ReLU(),
        nn.Linear(128, 10),
    )
    return classification(model, (32, 1, 28, 28), 10)


def lstm():
    return regression(LastStepModel(), (32, 118, 8), (32, 1))


def transformer():
    layer = nn.TransformerEncoderLayer(128, 4, dim_feedforward=512, batch_first=True)
    return regression(nn.TransformerEncoder(layer, 2), (32, 64, 128), (32, 64, 128))


def loop():
    return classification(mlp(16, 32, 4), (6400, 16), 4)


def log_density():
    return {"x": torch.randn(200, 10), "y": torch.rand(200).round(), "beta": torch.randn(10)}


def per_sample():
    return classification(mlp(16, 32, 4), (256, 16), 4)


def chain():
    return {"x": torch.randn(1000, 1000)}


if __name__ == "__main__":
    for make in (mlp_small, mlp_large, cnn, lstm, transformer, loop, log_density, per_sample, chain):
        torch.manual_seed(1)
        tensors = make()
        if isinstance(tensors, Task):
            tensors = {"x": tensors.x, "y": tensors.y, **tensors.model.state_dict()}
        np.savez(f"{sys.argv[1]}/{make.__name__}.npz", **tensors)
