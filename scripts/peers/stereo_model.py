"""The default stereo model in PyTorch, for pairs of 256 x 256.

Like Striate, it matches only the units that pooling keeps. It has no rules for near ties.
"""

import math

import torch
from torch.nn import functional

from geometry import GABOR_SIZE, SLACK, STRIDE, gabor_filters, positions

SIDE, LEVELS, RANGE = 256, 10, 10
SPACINGS = [2 ** (level / 4) for level in range(LEVELS)]


def shrinking_matrix(spacing):
    side = 2 * int(SIDE / spacing / 2 + SLACK)
    distances = positions(side, spacing)[:, None] - positions(SIDE, 1)
    return functional.normalize((spacing - distances.abs()).relu(), p=1).float()


def filter_bank():
    """Four Gabors, and a box that measures luminance."""
    gabors = gabor_filters(4)
    return torch.cat([gabors, torch.full_like(gabors[:1], 1 / GABOR_SIZE)])


def coarse_cells(blocks, spacing, side, coarse_spacing):
    """The next level's cells within each block of STRIDE cells, repeated to fill the block."""
    edges = positions(blocks + 1, STRIDE * spacing) - SLACK
    starts = torch.searchsorted(positions(side, coarse_spacing), edges)
    return torch.minimum(starts[:-1, None] + torch.arange(STRIDE), starts[1:, None] - 1).flatten()


def match(units, own, other, direction, reach, threshold, window, most):
    """Disparity in cells of units[own], whose place in the other eye is units[other].

    Rows are padded with zeros, so that windows and shifts need no clipping.
    """
    width = 2 * window + 1
    patch = units.unfold(0, width, 1)[own - window]
    strip = units.unfold(0, width + 2 * most, 1)[other - window - most].unfold(1, width, 1)
    scores = (patch[:, None] / (1 + (patch[:, None] - strip).abs())).sum(2)
    distances = torch.arange(-most, most + 1, device=units.device).abs()
    best = (scores - 1e-6 * distances).masked_fill(distances > reach[:, None], -1).argmax(1)
    around = best[:, None] + torch.arange(-1, 2, device=units.device)
    before, peak, after = scores.gather(1, around.clamp(0, 2 * most)).unbind(1)
    drop, headroom = peak - torch.minimum(before, after), patch.sum(1) - peak
    fraction = ((after - before) / 2).clamp(-headroom, headroom) / drop
    shift = best - most + torch.where(((best - most).abs() < reach) & (drop > 1e-5), fraction, 0)
    return torch.where(patch[:, window] > threshold, direction * shift, 0)


def respond(product, energy, first, second, norm, variance):
    """S2's response from the sums of f t, f^2, w delta and w delta^2."""
    shape = torch.exp((2 * product - energy - norm) * (2 / norm))
    depth = 1.002 * second - first * first / product.clamp(min=1e-12)
    return shape * (0.25 + 0.75 * torch.exp((depth * (-2 / variance / norm)).clamp(-30, 0)))


class Matcher:
    """Holds all levels of a map in one padded array, so that one call matches any of its units."""

    def __init__(self, sides, spacings, features, threshold, window, device):
        self.features, self.threshold, self.window = features, threshold, window
        reaches = [math.ceil(RANGE / spacing - SLACK) for spacing in spacings]
        self.most = max(reaches)
        self.margin = window + self.most
        self.sides = sides
        self.sizes = [features * side * (side + 2 * self.margin) for side in sides]
        self.starts = [sum(self.sizes[:level]) for level in range(len(sides))]
        self.ends = torch.tensor(self.sizes, device=device).cumsum(0)
        self.reaches = torch.tensor(reaches, device=device)
        self.spacings = torch.tensor(spacings, device=device)

    def allocate(self, images):
        """The array, and a view of each level in it."""
        units = torch.zeros(images, sum(self.sizes), device=self.ends.device)
        parts = zip(units.split(self.sizes, 1), self.sides)
        padded = [part.view(images, self.features, side, -1) for part, side in parts]
        return units, [level[..., self.margin:-self.margin] for level in padded]

    def addresses(self):
        """For each level, where its units lie in an image's part of the array."""
        for start, size, side in zip(self.starts, self.sizes, self.sides):
            padded = torch.arange(start, start + size, device=self.ends.device)
            yield padded.view(self.features, side, -1)[..., self.margin:-self.margin]

    def disparity(self, search, units, addresses):
        """`addresses` has a row for each image: the left eyes, and then the right."""
        count, size = units.shape
        images = torch.arange(count, device=units.device)[:, None]
        level = torch.bucketize(addresses, self.ends, right=True).flatten()
        own = (addresses + images * size).flatten()
        other = (addresses + images.roll(count // 2) * size).flatten()
        direction = torch.where(images < count // 2, -1, 1).expand_as(addresses).flatten()
        reach = self.reaches[level]
        cells = search(
            units.view(-1), own, other, direction, reach, self.threshold, self.window, self.most
        )
        return (cells * self.spacings[level]).view_as(addresses)


class StereoModel:
    def __init__(self, activity, disparity, match=match, respond=respond):
        device = activity.device
        self.match, self.respond = match, respond
        self.bank = filter_bank().to(device)
        self.shrinking = [shrinking_matrix(spacing).to(device) for spacing in SPACINGS]
        sides = [len(matrix) - GABOR_SIZE + 1 for matrix in self.shrinking]
        self.d1 = Matcher(sides, SPACINGS, 4, 0.02, 4, device)
        self.prepare_bands(sides, device)
        self.prepare_dictionary(activity, disparity)

    def prepare_bands(self, sides, device):
        """A C1 window is 2 x 2 blocks, so both levels of a band are laid on one grid of blocks."""
        self.bands, self.c1_sides = [], []
        addresses = list(self.d1.addresses())
        for level, side in enumerate(sides[:-1]):
            blocks = side // STRIDE - side % STRIDE % 2
            spare = (side - blocks * STRIDE) // 2
            fine = slice(spare, side - spare)
            coarse = coarse_cells(blocks, SPACINGS[level], sides[level + 1], SPACINGS[level + 1])
            coarse_addresses = addresses[level + 1][:, coarse[:, None], coarse]
            fine_addresses = addresses[level][:, fine, fine]
            self.bands.append((fine, fine_addresses.flatten(1), coarse_addresses.flatten(1)))
            self.c1_sides.append(blocks - 1)

    def prepare_dictionary(self, t, e):
        count, _, self.size, _ = t.shape
        self.norm = t.square().sum((1, 2, 3)).view(count, 1, 1)
        shares = t.square() / self.norm[..., None]
        means = (shares * e).sum((1, 2, 3), keepdim=True)
        self.variance = max((shares * (e - means).square()).sum().item() / count, 0.25)
        # The weights of f, f d and f d^2 in the sums of w, w delta and w delta^2.
        self.moments = [t, torch.cat([-t * e, t], 1), torch.cat([t * e * e, -2 * t * e, t], 1)]
        sides = [side - self.size + 1 for side in self.c1_sides if side >= self.size]
        spacings = [STRIDE * spacing for spacing in SPACINGS[:len(sides)]]
        self.d2 = Matcher(sides, spacings, count, 0.2, 1, t.device)
        self.s2_addresses = torch.cat([level.flatten(1) for level in self.d2.addresses()], 1)

    def c1(self, images):
        count = len(images)
        units, levels = self.d1.allocate(count)
        for index, (matrix, level) in enumerate(zip(self.shrinking, levels)):
            shrunk = matrix @ images @ matrix.T if index else images
            gabors, luminance = functional.conv2d(shrunk[:, None], self.bank).split(4, 1)
            torch.div(gabors.abs_(), luminance.clamp_(min=0.001 * GABOR_SIZE), out=level)
        maxima, winners = [], []
        for level, (fine, fine_addresses, coarse_addresses) in zip(levels, self.bands):
            own = level[..., fine, fine]
            grid = units.gather(1, coarse_addresses.view(1, -1).expand(count, -1)).view(own.shape)
            blocks, cell = functional.max_pool2d(grid.clamp_(min=own), STRIDE, return_indices=True)
            pooled, block = functional.max_pool2d(blocks, 2, 1, return_indices=True)
            cell = cell.flatten(2).gather(2, block.flatten(2))
            in_fine, in_coarse = (
                addresses.expand(count, -1, -1).gather(2, cell).flatten(1)
                for addresses in (fine_addresses, coarse_addresses)
            )
            is_fine = units.gather(1, in_fine) == pooled.flatten(1)
            winners.append(torch.where(is_fine, in_fine, in_coarse))
            maxima.append(pooled)
        disparity = self.d1.disparity(self.match, units, torch.cat(winners, 1))
        parts = disparity.split([part.shape[1] for part in winners], 1)
        return [(pooled, part.view(pooled.shape)) for pooled, part in zip(maxima, parts)]

    def __call__(self, left, right):
        count = 2 * len(left)
        units, levels = self.d2.allocate(count)
        peaks = []
        for (f, d), level in zip(self.c1(torch.cat([left, right])), levels):
            powers = torch.cat([f, f * d, f * d * d], 1)
            product, first, second = (
                functional.conv2d(powers[:, :weights.shape[1]], weights) for weights in self.moments
            )
            squares = f.square().sum(1, keepdim=True)
            energy = functional.avg_pool2d(squares, self.size, 1, divisor_override=1)
            response = self.respond(product, energy, first, second, self.norm, self.variance)
            level.copy_(response)
            peaks.append(response.flatten(2))
        activity, place = torch.cat(peaks, 2).max(2)
        disparity = self.d2.disparity(self.match, units, self.s2_addresses.T.gather(0, place))
        return torch.cat(torch.cat([activity, 0.03 * activity * disparity], 1).chunk(2), 1)
