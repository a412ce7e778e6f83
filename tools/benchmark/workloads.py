"""Each workload sets itself up and returns the function to time. workloads.R does the same work."""

import tempfile

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F


def training_step(model, loss_fn, x, y):
    optimizer = torch.optim.Adam(model.parameters())

    def step():
        optimizer.zero_grad()
        loss = loss_fn(model(x), y)
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def mlp_step(inputs, hidden, classes, batch):
    model = nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(),
        nn.Linear(hidden, hidden), nn.ReLU(),
        nn.Linear(hidden, classes),
    )
    labels = torch.randint(classes, (batch,))
    return training_step(model, F.cross_entropy, torch.randn(batch, inputs), labels)


def op_add():
    x = torch.randn(4)
    return lambda: x + x


def op_function():
    x = torch.randn(4, 4)
    return lambda: torch.sum(x, dim=1)


def op_method():
    x = torch.randn(4)
    return lambda: x.relu()


def op_index():
    x = torch.randn(8, 8)
    return lambda: x[1, 0:4]


def module_call():
    layer = nn.Linear(8, 8)
    x = torch.randn(4, 8)
    return lambda: layer(x)


def matmul():
    x = torch.randn(1024, 1024)
    y = torch.randn(1024, 1024)
    return lambda: torch.matmul(x, y)


def chain():
    x = torch.randn(1000, 1000)
    return lambda: (x + x).relu() + x


def mlp_small():
    return mlp_step(16, 32, 4, batch=32)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(16, 32)
        self.second = nn.Linear(32, 32)
        self.last = nn.Linear(32, 4)

    def forward(self, x):
        x = F.relu(self.first(x))
        x = F.relu(self.second(x))
        return self.last(x)


def mlp_user():
    return training_step(Network(), F.cross_entropy, torch.randn(32, 16), torch.randint(4, (32,)))


def transformer():
    layer = nn.TransformerEncoderLayer(128, 4, dim_feedforward=512, batch_first=True)
    x = torch.randn(32, 64, 128)
    return training_step(nn.TransformerEncoder(layer, 2), F.mse_loss, x, torch.randn_like(x))


def convert():
    x = np.random.default_rng(1).random((5000, 5000)).T

    def there_and_back():
        tensor = torch.from_numpy(x).to(torch.float32, memory_format=torch.contiguous_format)
        back = np.empty(x.shape, order="F")
        torch.from_numpy(back).copy_(tensor)
        return back

    return there_and_back


def mlp_large():
    return mlp_step(784, 1024, 10, batch=512)


def cnn():
    model = nn.Sequential(
        nn.Conv2d(1, 32, 3), nn.ReLU(),
        nn.Conv2d(32, 64, 3), nn.ReLU(),
        nn.MaxPool2d(2), nn.Flatten(),
        nn.Linear(9216, 128), nn.ReLU(),
        nn.Linear(128, 10),
    )
    labels = torch.randint(10, (32,))
    return training_step(model, F.cross_entropy, torch.randn(32, 1, 28, 28), labels)


def gigabyte_state():
    return {f"layer{i + 1}": torch.ones(2048, 2048) for i in range(64)}


def save():
    state = gigabyte_state()
    folder = tempfile.TemporaryDirectory()
    return lambda: torch.save(state, f"{folder.name}/state.pt")


def load():
    folder = tempfile.TemporaryDirectory()
    torch.save(gigabyte_state(), f"{folder.name}/state.pt")
    return lambda: torch.load(f"{folder.name}/state.pt", weights_only=True)


class LastStepModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(8, 46, batch_first=True)
        self.head = nn.Linear(46, 1)

    def forward(self, x):
        return self.head(self.lstm(x)[0][:, -1, :])


def lstm():
    return training_step(LastStepModel(), F.mse_loss, torch.randn(32, 118, 8), torch.randn(32, 1))


class Rows(torch.utils.data.Dataset):
    def __init__(self):
        self.x = torch.randn(2048, 16)
        self.y = torch.randn(2048)

    def __getitem__(self, i):
        return self.x[i], self.y[i]

    def __len__(self):
        return 2048


def loader():
    batches = torch.utils.data.DataLoader(Rows(), batch_size=64, shuffle=True)

    def epoch():
        for _ in batches:
            pass

    return epoch
