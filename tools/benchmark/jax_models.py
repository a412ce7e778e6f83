"""The models of tasks.py in JAX. Each takes PyTorch's weights by name, a batch and a random key."""

import jax
import jax.numpy as jnp
from jax import lax
from jax.nn import relu, sigmoid

KEPT_BY_DROPOUT = 0.9


def cross_entropy(logits, labels):
    chosen = jax.nn.one_hot(labels, logits.shape[1])
    return -jnp.sum(jax.nn.log_softmax(logits) * chosen) / len(labels)


def mse_loss(output, target):
    return jnp.mean((output - target) ** 2)


def linear(weights, prefix, x):
    return x @ weights[prefix + "weight"].T + weights[prefix + "bias"]


def mlp(weights, x, key):
    x = relu(linear(weights, "0.", x))
    x = relu(linear(weights, "2.", x))
    return linear(weights, "4.", x)


def channels_last(weights, x):
    """Lays cnn's weights and images out as XLA's convolutions want them."""
    return {
        **weights,
        "0.weight": weights["0.weight"].reshape(32, 9),
        "2.weight": weights["2.weight"].transpose(2, 3, 1, 0),
        "6.weight": weights["6.weight"].reshape(128, 64, -1).swapaxes(1, 2).reshape(128, -1),
    }, x.transpose(0, 2, 3, 1)


def cnn(weights, x, key):
    batch = len(x)
    # With one channel, a product of patches is quicker than a convolution.
    patches = jnp.concatenate([x[:, i:i + 26, j:j + 26] for i in range(3) for j in range(3)], -1)
    x = relu(linear(weights, "0.", patches.reshape(-1, 9))).reshape(batch, 26, 26, 32)
    x = weights["2.bias"] + lax.conv_general_dilated(
        x, weights["2.weight"], (1, 1), "VALID", dimension_numbers=("NHWC", "HWIO", "NHWC")
    )
    # The gradient of reduce_window() would double the step's time.
    x = relu(x.reshape(batch, 12, 2, 12, 2, 64).max((2, 4)))
    return linear(weights, "8.", relu(linear(weights, "6.", x.reshape(batch, -1))))


def lstm(weights, x, key):
    from_input, from_hidden = weights["lstm.weight_ih_l0"].T, weights["lstm.weight_hh_l0"].T
    bias = weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]

    def advance(state, x):
        hidden, cell = state
        admit, keep, update, emit = jnp.split(x @ from_input + hidden @ from_hidden + bias, 4, -1)
        cell = sigmoid(keep) * cell + sigmoid(admit) * jnp.tanh(update)
        return (sigmoid(emit) * jnp.tanh(cell), cell), None

    zeros = jnp.zeros((len(x), len(from_hidden)))
    (hidden, _), _ = lax.scan(advance, (zeros, zeros), x.swapaxes(0, 1))
    return linear(weights, "head.", hidden)


def dropout(key, x):
    is_kept = jax.random.bernoulli(key, KEPT_BY_DROPOUT, (x.size,)).reshape(x.shape)
    return jnp.where(is_kept, x / KEPT_BY_DROPOUT, 0)


def layer_norm(weights, prefix, x):
    standard = jax.nn.standardize(x, epsilon=1e-5)
    return standard * weights[prefix + "weight"] + weights[prefix + "bias"]


def attention(weights, prefix, x, batch, key, heads=4):
    width = x.shape[1] // heads
    projected = linear(weights, prefix + "in_proj_", x).reshape(batch, -1, 3, heads, width)
    queries, keys, values = projected.transpose(2, 0, 3, 1, 4)
    shares = dropout(key, jax.nn.softmax(queries @ keys.swapaxes(2, 3) * width**-0.5))
    return linear(weights, prefix + "out_proj.", (shares @ values).swapaxes(1, 2).reshape(x.shape))


def transformer(weights, tokens, key):
    # XLA's products are quicker with a row for each token.
    x = tokens.reshape(-1, tokens.shape[2])
    for index, keys in enumerate(jax.random.split(key, (2, 4))):
        layer = f"layers.{index}."
        attended = attention(weights, layer + "self_attn.", x, len(tokens), keys[0])
        x = layer_norm(weights, layer + "norm1.", x + dropout(keys[1], attended))
        hidden = dropout(keys[2], relu(linear(weights, layer + "linear1.", x)))
        output = dropout(keys[3], linear(weights, layer + "linear2.", hidden))
        x = layer_norm(weights, layer + "norm2.", x + output)
    return x.reshape(tokens.shape)
