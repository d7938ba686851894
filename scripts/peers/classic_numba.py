"""classic_model.least_by_gathering as a threaded loop, with the images side by side."""

import numba
import numpy
import torch


@numba.njit(parallel=True, fastmath=True, error_model="numpy")
def least_of_arrays(units, corners, offsets, values):
    least = numpy.full((len(corners), units.shape[1]), 1e30, numpy.float32)
    for template in numba.prange(len(corners)):
        sums = numpy.empty(units.shape[1], numpy.float32)
        for place, corner in enumerate(corners[template]):
            if place > 0 and corner == corners[template, place - 1]:
                break
            sums[:] = 0
            for afferent in range(offsets.shape[1]):
                unit, value = corner + offsets[template, afferent], values[template, afferent]
                for image in range(len(sums)):
                    sums[image] += (units[unit, image] - value) ** 2
            for image in range(len(sums)):
                least[template, image] = min(least[template, image], sums[image])
    return least


def least(*tensors):
    return torch.from_numpy(least_of_arrays(*(tensor.numpy() for tensor in tensors))).T
