"""The passes of :class:`~infantlib._batched.backprop.Network`, compiled for the CPU.

A bias follows its matrix, so it is one more row, met by an input that is always 1. ``inputs`` is
``(agents, units, batch)``, and ``hidden`` stacks each network's hidden layers along ``units``. Both hold those ones.
"""

from numpy import ndarray as Array

from infantlib._batched.products import LINEAR, RELU, dots, inner_kernel, product, through_rectifier, transposed_product


@inner_kernel
def forward(weights: Array, widths: Array, inputs: Array, hidden: Array, outputs: Array) -> None:
    """Fill in ``hidden`` and ``outputs``. If there is room for only one network's hidden layers, all take turns."""
    for network in range(len(weights)):
        before, own = inputs[network * len(inputs) // len(weights)], hidden[network % len(hidden)]
        at = unit = 0
        for layer in range(1, len(widths)):
            width, last = widths[layer], layer == len(widths) - 1
            matrix = weights[network, at : at + len(before) * width].reshape(len(before), width)
            transposed_product(
                outputs[network] if last else own[unit : unit + width], matrix, before, LINEAR if last else RELU
            )
            before, at, unit = own[unit : unit + width + 1], at + matrix.size, unit + width + 1


@inner_kernel
def backward(
    weights: Array, widths: Array, inputs: Array, hidden: Array, slopes: Array, scratch: Array, found: Array, own: bool
) -> None:
    """From the slopes at the outputs, fill in ``found``: the network's ``own`` gradient, or its last input's slopes."""
    for network in range(len(weights)):
        slope, at, unit = slopes[network], weights.shape[1], len(scratch)
        for layer in range(len(widths) - 2, -1, -1):
            shape = (widths[layer] + 1, widths[layer + 1])
            place, at, unit = slice(at - shape[0] * shape[1], at), at - shape[0] * shape[1], unit - shape[0]
            matrix = weights[network, place].reshape(shape)
            before = hidden[network, unit : unit + shape[0]] if layer else inputs[network * len(inputs) // len(weights)]
            if own:
                dots(found[network, place].reshape(shape), before, slope)
            if layer:
                earlier = scratch[unit : unit + widths[layer]]
                product(earlier, matrix, slope)
                through_rectifier(earlier, before)
                slope = earlier
            elif not own:
                product(found[network : network + 1], matrix[-2:], slope)
