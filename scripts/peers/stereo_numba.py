"""stereo_model.match as a threaded loop, which skips inactive units."""

import numba
import numpy
import torch

CHUNK = 512


@numba.njit(parallel=True, fastmath=True, error_model="numpy")
def match_arrays(units, own, other, direction, reach, threshold, window):
    result = numpy.zeros(len(own), numpy.float32)
    for chunk in numba.prange((len(own) + CHUNK - 1) // CHUNK):
        scores = numpy.empty(32, numpy.float32)
        for i in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(own))):
            if units[own[i]] <= threshold:
                continue
            middle, perfect = reach[i], numpy.float32(0)
            scores[:] = 0
            for offset in range(-window, window + 1):
                value, strip = units[own[i] + offset], units[other[i] + offset - middle:]
                perfect += value
                for k in range(2 * middle + 1):
                    scores[k] += value / (numpy.float32(1) + abs(value - strip[k]))
            best = middle
            for distance in range(1, middle + 1):
                for k in middle + direction[i] * distance, middle - direction[i] * distance:
                    if scores[k] > scores[best]:
                        best = k
            shift = float(best - middle)
            if 0 < best < 2 * middle:
                before, peak, after = scores[best - 1], scores[best], scores[best + 1]
                drop, headroom = peak - min(before, after), perfect - peak
                if drop > 1e-5:
                    shift += max(-headroom, min(headroom, (after - before) / 2)) / drop
            result[i] = direction[i] * shift
    return result


def match(units, own, other, direction, reach, threshold, window, most):
    arrays = (tensor.numpy() for tensor in (units, own, other, direction, reach))
    return torch.from_numpy(match_arrays(*arrays, threshold, window))
