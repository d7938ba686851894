"""Mutch and Lowe's HMAX in PyTorch, for images whose shorter side is already 140.

Like Striate, it compares a template only where C2 looks, unless told to convolve.
"""

import math

import torch
from torch.nn import functional

from geometry import GABOR_SIZE, SLACK, STRIDE, gabor_filters, positions

LEVELS, ORIENTATIONS, REACH = 9, 12, 0.0575
SPACINGS = [2 ** (level / 4) for level in range(LEVELS)]


def cubic_matrix(side, spacing):
    count = side - 2 * math.ceil((side - side / spacing) / 2 - SLACK)
    x = (positions(count, spacing)[:, None] - positions(side, 1)).abs() / spacing
    near, far = 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2
    weights = torch.where(x < 1, near, far) * (x < 2)
    return (weights / weights.sum(1, keepdim=True)).float()


def window_cells(sides, spacings):
    """For each of two levels, the cells along one axis of each C1 window, padded by repeating."""
    windows = sides[0] // STRIDE - sides[0] % STRIDE % 2 - 1
    edges = positions(windows + 2, STRIDE * spacings[0]) - SLACK
    for side, spacing in zip(sides, spacings):
        starts = torch.searchsorted(positions(side, spacing), edges)
        yield torch.minimum(starts[:-2, None] + torch.arange(2 * STRIDE), starts[2:, None] - 1)


def inhibit(activity):
    least, most = activity.amin(1, keepdim=True), activity.amax(1, keepdim=True)
    return activity.mul_(activity >= (least + most) / 2)


def cells_near(place, base, cells, spacing):
    centre = (place - 0.5) * base / spacing + (cells - 1) / 2
    radius = REACH * base / spacing + SLACK
    nearest = min(max(round(centre), 0), cells - 1)
    first = min(max(math.ceil(centre - radius), 0), nearest)
    return range(first, max(min(math.floor(centre + radius), cells - 1), nearest) + 1)


class Trunk:
    """From images to C1."""

    def __init__(self, base, device):
        self.bank = gabor_filters(ORIENTATIONS).to(device)
        self.shrinking = [[cubic_matrix(side, k).to(device) for side in base] for k in SPACINGS]
        sides = [[len(matrix) - GABOR_SIZE + 1 for matrix in level] for level in self.shrinking]
        self.bands = []
        for k in range(LEVELS - 1):
            axes = (window_cells(axis, SPACINGS[k:]) for axis in zip(sides[k], sides[k + 1]))
            self.bands.append([[cells.to(device) for cells in level] for level in zip(*axes)])
        self.shapes = [(len(rows), len(columns)) for (rows, columns), _ in self.bands]

    def s1(self, images, down, across):
        shrunk = (down @ images @ across.T).relu_()[:, None]
        energy = functional.avg_pool2d(shrunk.square(), (GABOR_SIZE, 1), 1, divisor_override=1)
        energy = functional.avg_pool2d(energy, (1, GABOR_SIZE), 1, divisor_override=1)
        responses = functional.conv2d(shrunk, self.bank).abs_()
        return inhibit(responses.div_(energy.sqrt_().clamp_(min=0.001 * GABOR_SIZE)))

    def __call__(self, images):
        def pool(level, rows, columns):
            return level[:, :, rows].amax(3).mT[:, :, columns].amax(3).mT

        s1 = [self.s1(images, *matrices) for matrices in self.shrinking]
        return [
            inhibit(torch.maximum(pool(s1[k], *fine), pool(s1[k + 1], *coarse)))
            for k, (fine, coarse) in enumerate(self.bands)
        ]


def least_by_gathering(units, corners, offsets, values):
    """Each template's least distance over its places. `units` has one column for each image."""
    patches = functional.embedding(corners[:, :, None] + offsets[:, None], units)
    return patches.sub_(values[:, None, :, None]).square_().sum(2).amin(1).T


class Dictionary:
    """S2 and C2 for the templates of one size."""

    def __init__(self, activity, mask, origins, base, shapes):
        self.size = size = activity.shape[-1]
        self.shapes = [shape for shape in shapes if min(shape) >= size]
        self.rows, self.pitch = sum(rows for rows, _ in self.shapes), shapes[0][1]
        self.values = activity[mask].view(len(activity), -1)
        self.weights = torch.cat([mask.float(), -2 * activity * mask], 1)
        _, feature, row, column = mask.nonzero().T
        self.offsets = ((feature * self.rows + row) * self.pitch + column).view_as(self.values)
        places = [list(self.places_near(*origin, base)) for origin in origins.tolist()]
        most = max(map(len, places))
        padded = [own + own[-1:] * (most - len(own)) for own in places]
        self.corners = torch.tensor(padded, device=activity.device)

    def places_near(self, level, y, x, base):
        """As cells of a plane on which the levels lie below one another."""
        home, top = min(level, len(self.shapes)) - 1, 0
        for k, (rows, columns) in enumerate(self.shapes):
            if abs(k - home) <= 1:
                spacing = STRIDE * SPACINGS[k]
                for row in cells_near(y, base[0], rows - self.size + 1, spacing):
                    for column in cells_near(x, base[1], columns - self.size + 1, spacing):
                        yield (top + row) * self.pitch + column
            top += rows

    def stack(self, levels):
        used = levels[:len(self.shapes)]
        return torch.cat([functional.pad(f, (0, self.pitch - f.shape[3])) for f in used], 2)

    def least_by_convolving(self, stacked):
        sums = functional.conv2d(torch.cat([stacked.square(), stacked], 1), self.weights)
        sums = functional.pad(sums, (0, self.size - 1)).flatten(2)
        near = sums.gather(2, self.corners.expand(len(stacked), -1, -1))
        return near.amin(2) + self.values.square().sum(1)

    def __call__(self, levels, least=None):
        stacked = self.stack(levels)
        if least:
            units = stacked.flatten(1).T.contiguous()
            distances = least(units, self.corners, self.offsets, self.values)
        else:
            distances = self.least_by_convolving(stacked)
        return torch.exp(distances / (-2 * (self.size / 4) ** 2))
