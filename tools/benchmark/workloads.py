"""Each workload sets itself up in PyTorch's eager mode and returns the function to time.

workloads.R does the same work.
"""

import tempfile

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import tasks


def training_step(task, compile_loss=lambda function: function):
    optimizer = torch.optim.Adam(task.model.parameters(), fused=True)
    loss_of = compile_loss(lambda x, y: task.loss(task.model(x), y))

    def step(x, y):
        optimizer.zero_grad()
        loss = loss_of(x, y)
        loss.backward()
        optimizer.step()
        return loss

    return step


def on_one_batch(task, make_step=training_step):
    step = make_step(task)
    x, y = task.x, task.y
    return lambda: step(x, y).item()


def over_an_epoch(task, make_step=training_step):
    step = make_step(task)
    batches = DataLoader(TensorDataset(task.x, task.y), batch_size=32, shuffle=True)
    return lambda: sum(step(x, y).item() for x, y in batches) / len(batches)


def mlp_small():
    return on_one_batch(tasks.mlp_small())


def mlp_large():
    return on_one_batch(tasks.mlp_large())


def cnn():
    return on_one_batch(tasks.cnn())


def lstm():
    return on_one_batch(tasks.lstm())


def transformer():
    return on_one_batch(tasks.transformer())


def loop():
    return over_an_epoch(tasks.loop())


luz = loop


def log_posterior(beta, x, y):
    eta = torch.matmul(x, beta)
    return torch.sum(y * eta - torch.log1p(torch.exp(eta))) - 0.5 * torch.sum(beta * beta)


def log_density():
    x, y, beta = tasks.log_density().values()
    beta.requires_grad_()

    def value_and_gradient():
        value = log_posterior(beta, x, y)
        return value, torch.autograd.grad(value, beta)[0]

    return value_and_gradient


def per_sample(compile_function=lambda function: function):
    task = tasks.per_sample()
    parameters = {name: x.detach() for name, x in task.model.named_parameters()}

    def loss(parameters, x, y):
        return task.loss(torch.func.functional_call(task.model, parameters, x), y)

    gradients = compile_function(torch.vmap(torch.func.grad(loss), (None, 0, 0)))
    return lambda: tuple(gradients(parameters, task.x, task.y).values())


def chain():
    x = tasks.chain()["x"]
    return lambda: (x + x).relu() + x


def mlp_user():
    return on_one_batch(tasks.classification(tasks.SmallNetwork(), (32, 16), 4))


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


def convert():
    x = np.random.default_rng(1).random((5000, 5000)).T

    def there_and_back():
        tensor = torch.from_numpy(x).to(torch.float32, memory_format=torch.contiguous_format)
        back = np.empty(x.shape, order="F")
        torch.from_numpy(back).copy_(tensor)
        return back

    return there_and_back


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


class Rows(torch.utils.data.Dataset):
    def __init__(self):
        self.x = torch.randn(2048, 16)
        self.y = torch.randn(2048)

    def __getitem__(self, i):
        return self.x[i], self.y[i]

    def __len__(self):
        return 2048


def loader():
    batches = DataLoader(Rows(), batch_size=64, shuffle=True)

    def epoch():
        for _ in batches:
            pass

    return epoch
