"""Linear blend skinning in float64, by its definition. It shares no code with the kernels."""

import numpy as np


def rotation(degrees):
    angle = np.radians(np.linalg.norm(degrees))
    k = np.cross(np.eye(3), np.radians(degrees) / (angle or 1))
    return np.eye(3) + np.sin(angle) * k + (1 - np.cos(angle)) * k @ k


def trilinear(values, points):
    """Over the box from -1 to 1. The values are [z, y, x, ...]."""
    sides = np.array(values.shape[2::-1])
    at = (np.clip(points, -1, 1) + 1) / 2 * (sides - 1)
    low = np.minimum(at.astype(int), np.maximum(sides - 2, 0))
    total = 0
    for corner in np.ndindex(2, 2, 2):
        share = np.where(corner, at - low, 1 - at + low).prod(-1)
        x, y, z = np.minimum(low + corner, sides - 1).T
        total = total + (values[z, y, x].T * share).T
    return total


def posed(points, weights, bones, numbers=None):
    """`numbers` is [bone, 6], in place of the bones' own."""
    named = {bone.get("name"): i for i, bone in enumerate(bones)}
    if numbers is None:
        numbers = np.array([[*bone["rotation"], *bone["translation"]] for bone in bones])
    shares, total = trilinear(np.asarray(weights, float), points), 0
    for first in range(len(bones)):
        moved, i = points, first
        while i is not None:
            center = np.array(bones[i]["center"])
            moved = (moved - center) @ rotation(numbers[i, :3]).T + center + numbers[i, 3:]
            i = named[bones[i]["parent"]] if "parent" in bones[i] else None
        total = total + shares[:, first, None] * moved
    return total / shares.sum(1, keepdims=True)
