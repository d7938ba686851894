"""What the two HMAX peers share."""

import math

import torch
from torch.nn import functional

GABOR_SIZE, STRIDE, SLACK = 11, 5, 1e-6


def positions(count, spacing):
    return (torch.arange(count, dtype=torch.float64) - (count - 1) / 2) * spacing


def gabor_filters(orientations):
    x = positions(GABOR_SIZE, 1)
    y = x[:, None]
    angles = torch.arange(orientations).view(-1, 1, 1) * math.pi / orientations
    across, along = x * angles.cos() - y * angles.sin(), x * angles.sin() + y * angles.cos()
    envelope = torch.exp((across**2 + 0.09 * along**2) / (-2 * 4.5128**2))
    disc = x**2 + y**2 <= GABOR_SIZE**2 / 4
    waves = (disc * envelope * torch.cos(2 * math.pi / 5.641 * across)).flatten(1)
    gabors = functional.normalize(waves - waves.mean(1, keepdim=True))
    return gabors.view(-1, 1, GABOR_SIZE, GABOR_SIZE).float()
