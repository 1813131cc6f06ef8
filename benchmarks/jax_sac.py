"""The fastest peer we know: SAC infants under JAX's ``scan``, at the book's sizes. Prints CPU seconds an infant-step.

Its world is a first-order mouth, so it does a little less than the book's. It is timed after compilation, both
batched with ``vmap`` and one infant after another, and the quicker counts.
"""

import sys
import time
from itertools import pairwise

import jax
import jax.numpy as jnp
import optax
from jax import random

STEPS, MEMORY, UNITS, BATCH, REPLAY = 5400, 5, 32, 64, 900
adam = optax.adam(1.2e-3)


def mlp(key, *widths):
    layers = zip(random.split(key, len(widths) - 1), pairwise(widths), strict=True)
    return [(random.normal(own, shape) / shape[0] ** 0.5, jnp.zeros(shape[1])) for own, shape in layers]


def apply(layers, *inputs):
    values = jnp.concatenate(inputs, -1)
    for weight, bias in layers[:-1]:
        values = jax.nn.relu(values @ weight + bias)
    return values @ layers[-1][0] + layers[-1][1]


def act(actor, state, noise):
    """An action and its log density."""
    output = apply(actor, state)
    spread = output[..., 1:].clip(-20, 2)
    action = jnp.tanh(output[..., :1] + jnp.exp(spread) * noise)
    return action, -(noise**2) / 2 - 0.9189 - spread - jnp.log(1 - action**2 + 1e-6)


def values(critics, state, action):
    return jnp.stack([apply(critic, state, action) for critic in critics])


def four_steps_and_an_update(carried, inputs):
    (weights, moments, targets, replay, state, mouth), (turn, key) = carried, inputs
    weights, moments, keys, rows = dict(weights), dict(moments), random.split(key, 3), []

    def descend(name, loss):
        gradient, extra = jax.grad(loss, has_aux=True)(weights[name])
        change, moments[name] = adam.update(gradient, moments[name])
        weights[name] = optax.apply_updates(weights[name], change)
        return extra

    for noise in random.normal(keys[0], (4, 1)):
        action = act(weights["actor"], state, noise)[0]
        mouth += 0.3 * ((action + 1) / 2 - mouth)
        sound = mouth * (mouth > 1 / 6)
        reward = (sound - state[-1]) ** 2 - action**2 - (apply(weights["model"], state, action) - sound) ** 2
        rows.append(jnp.concatenate([state, action, reward, state := jnp.concatenate([state[1:], sound])]))
    replay = jax.lax.dynamic_update_slice(replay, jnp.stack(rows), (4 * turn % REPLAY, 0))
    batch = replay[random.randint(keys[1], (BATCH,), 0, jnp.minimum(4 * turn + 4, REPLAY))]
    before, taken, reward, after = jnp.split(batch, [MEMORY, MEMORY + 1, MEMORY + 2], 1)
    noise, temperature = random.normal(keys[2], (2, BATCH, 1)), jnp.exp(weights["temperature"])
    following, density = act(weights["actor"], after, noise[0])
    worth = reward + 0.9 * (values(targets, after, following).min(0) - temperature * density)

    def actor_loss(actor):
        action, density = act(actor, before, noise[1])
        return (temperature * density - values(weights["critics"], before, action).min(0)).mean(), density.mean()

    descend("model", lambda model: (((apply(model, before, taken) - after[:, -1:]) ** 2).mean(), 0))
    descend("critics", lambda critics: (((values(critics, before, taken) - worth) ** 2).mean(), 0))
    density = descend("actor", actor_loss)
    descend("temperature", lambda log_temperature: (-log_temperature * (density - 1), 0))
    targets = optax.incremental_update(weights["critics"], targets, 0.02)
    return (weights, moments, targets, replay, state, mouth), mouth


def life(key):
    keys = random.split(key, 5)
    weights = {
        "actor": mlp(keys[0], MEMORY, UNITS, UNITS, 2),
        "critics": [mlp(own, MEMORY + 1, UNITS, UNITS, 1) for own in keys[1:3]],
        "model": mlp(keys[3], MEMORY + 1, UNITS, 1),
        "temperature": jnp.zeros(()),
    }
    moments = {name: adam.init(own) for name, own in weights.items()}
    start = weights, moments, weights["critics"], jnp.zeros((REPLAY, 2 * MEMORY + 2)), jnp.zeros(MEMORY), jnp.zeros(1)
    return jax.lax.scan(four_steps_and_an_update, start, (jnp.arange(STEPS // 4), random.split(keys[4], STEPS // 4)))[1]


def seconds_a_step(lives, infants):
    keys = random.split(random.key(0), infants)
    compiled = jax.jit(lives).lower(keys).compile()
    start = time.process_time()
    assert jnp.isfinite(compiled(keys)).all()
    return (time.process_time() - start) / infants / STEPS


if __name__ == "__main__":
    ways = jax.vmap(life), lambda keys: jax.lax.map(life, keys)
    print(min(seconds_a_step(lives, int(sys.argv[1])) for lives in ways))
