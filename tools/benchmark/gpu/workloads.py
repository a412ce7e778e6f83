"""Each workload sets itself up on the GPU and returns its training step.

workloads.R does the same work.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Step = Callable[[], Tensor]


def training_step(
    model: nn.Module,
    x: Tensor,
    y: Tensor,
    loss_fn: Callable[[Tensor, Tensor], Tensor] = F.cross_entropy,
) -> Step:
    model.to("cuda")
    x, y = x.to("cuda"), y.to("cuda")
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    def step() -> Tensor:
        optimizer.zero_grad()
        loss = loss_fn(model(x), y)
        loss.backward()
        optimizer.step()
        return loss

    return step


def mlp() -> nn.Module:
    return nn.Sequential(
        nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 10)
    )


class TextClassifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(10000, 128)
        self.lstm = nn.LSTM(128, 256, 2, batch_first=True)
        self.head = nn.Linear(256, 10)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.lstm(self.embedding(x))[0][:, -1])


def convolutional_net() -> nn.Module:
    def block(inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU(),
            nn.MaxPool2d(2),
        )

    return nn.Sequential(
        block(3, 32), block(32, 64), block(64, 128), nn.Flatten(), nn.Linear(2048, 10)
    )


def mlp_ce() -> Step:
    return training_step(mlp(), torch.randn(128, 784), torch.randint(10, (128,)))


def mlp_mse() -> Step:
    return training_step(mlp(), torch.randn(128, 784), torch.randn(128, 10), F.mse_loss)


def emb_lstm() -> Step:
    return training_step(TextClassifier(), torch.randint(10000, (64, 50)), torch.randint(10, (64,)))


def conv() -> Step:
    model = convolutional_net()
    return training_step(model, torch.randn(128, 3, 32, 32), torch.randint(10, (128,)))


def conv_channels_last() -> Step:
    model = convolutional_net().to(memory_format=torch.channels_last)
    return training_step(model, torch.randn(128, 3, 32, 32), torch.randint(10, (128,)))


def amp_clip() -> Step:
    model = mlp().to("cuda")
    x, y = torch.randn(128, 784).to("cuda"), torch.randint(10, (128,)).to("cuda")
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    scaler = torch.amp.GradScaler()

    def step() -> Tensor:
        optimizer.zero_grad()
        with torch.autocast("cuda"):
            loss = F.cross_entropy(model(x), y)
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        scaler.step(optimizer)
        scaler.update()
        return loss

    return step


def transformer() -> Step:
    layers = [nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True) for _ in range(2)]
    x, y = torch.randn(32, 128, 256), torch.randn(32, 128, 256)
    return training_step(nn.Sequential(*layers), x, y, F.mse_loss)


def conv_big() -> Step:
    layers: list[nn.Module] = []
    for _ in range(8):
        layers += [nn.Conv2d(64, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU()]
    x, y = torch.randn(64, 64, 56, 56), torch.randn(64, 64, 56, 56)
    return training_step(nn.Sequential(*layers), x, y, F.mse_loss)
