"""The workloads of workloads.py under jax.jit, on the arrays that tasks.py has saved."""

import functools
import os

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

import jax_models as models

# XLA starts a thread for each core that the process may use.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
# Each result is read at once, so handing the work to another thread would only cost time.
jax.config.update("jax_cpu_enable_async_dispatch", False)
# This gives two random numbers for each hash, and not one.
jax.config.update("jax_threefry_partitionable", False)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)

jit = functools.partial(jax.jit, compiler_options={"xla_cpu_prefer_vector_width": 512})


def load(name):
    """Gives the task's x, its y, and its other arrays by name."""
    saved = np.load(f"{os.environ['TORCH_BENCH_TASKS']}/{name}.npz")
    arrays = {key: jnp.asarray(array) for key, array in saved.items()}
    return arrays.pop("x"), arrays.pop("y", None), arrays


def key_for(count):
    return jax.random.fold_in(jax.random.key(1), count)


def training_step(model, loss_fn, weights):
    """Gives Adam's first state, and the step: (state, batch) to (state, loss)."""

    def step(state, batch):
        weights, means, squares, count = state
        x, y = batch
        count += 1
        loss, gradients = jax.value_and_grad(
            lambda weights: loss_fn(model(weights, x, key_for(count)), y)
        )(weights)
        rate, scale = 1e-3 / (1 - 0.9**count), 1 / (1 - 0.999**count)
        means = jax.tree.map(lambda old, g: 0.9 * old + 0.1 * g, means, gradients)
        squares = jax.tree.map(lambda old, g: 0.999 * old + 0.001 * g * g, squares, gradients)
        weights = jax.tree.map(
            lambda weight, mean, square: weight - rate * mean / (jnp.sqrt(square * scale) + 1e-8),
            weights, means, squares,
        )
        return (weights, means, squares, count), loss

    means, squares = (jax.tree.map(jnp.zeros_like, weights) for _ in range(2))
    return (weights, means, squares, jnp.int32(0)), step


def small_mlp_step(weights):
    """Keeps the weights in one vector, as each array adds to the cost of a small step."""
    vector, by_name = ravel_pytree(weights)
    return training_step(
        lambda vector, *rest: models.mlp(by_name(vector), *rest), models.cross_entropy, vector
    )


def repeat(state, advance, *data):
    advance = jit(advance, donate_argnums=0)

    def work():
        nonlocal state
        state, loss = advance(state, data)
        return np.asarray(loss).item()

    return work


def mlp_small():
    x, y, weights = load("mlp_small")
    return repeat(*small_mlp_step(weights), x, y)


def mlp_large():
    x, y, weights = load("mlp_large")
    return repeat(*training_step(models.mlp, models.cross_entropy, weights), x, y)


def cnn():
    x, y, weights = load("cnn")
    weights, x = models.channels_last(weights, x)
    return repeat(*training_step(models.cnn, models.cross_entropy, weights), x, y)


def lstm():
    x, y, weights = load("lstm")
    return repeat(*training_step(models.lstm, models.mse_loss, weights), x, y)


def transformer():
    x, y, weights = load("transformer")
    return repeat(*training_step(models.transformer, models.mse_loss, weights), x, y)


def loop():
    x, y, weights = load("loop")
    state, step = small_mlp_step(weights)

    def epoch(state, data):
        x, y = data
        rows = jax.random.permutation(key_for(state[-1]), len(x)).reshape(-1, 32)
        state, losses = jax.lax.scan(step, state, (x[rows], y[rows]))
        return state, losses.mean()

    return repeat(state, epoch, x, y)


def log_density():
    x, y, others = load("log_density")

    @jit
    @jax.value_and_grad
    def value_and_gradient(beta):
        eta = x @ beta
        return jnp.sum(y * eta - jnp.log1p(jnp.exp(eta))) - 0.5 * jnp.sum(beta * beta)

    def work():
        value, gradient = value_and_gradient(others["beta"])
        return value, gradient.block_until_ready()

    return work


def per_sample():
    x, y, weights = load("per_sample")

    def loss(weights, x, y):
        return models.cross_entropy(models.mlp(weights, x[None], None), y[None])

    gradients = jit(jax.vmap(jax.grad(loss), (None, 0, 0)))

    def work():
        found = jax.block_until_ready(gradients(weights, x, y))
        return tuple(found[name] for name in weights)

    return work


def chain():
    x, _, _ = load("chain")
    function = jit(lambda x: jax.nn.relu(x + x) + x)
    return lambda: function(x).block_until_ready()
