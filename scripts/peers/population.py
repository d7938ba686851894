"""Times the population code in PyTorch: by convolution, by one matrix product, and by FFT."""

import harness

import torch
from torch.nn import functional


@torch.no_grad()
def main(arrays, device, *_):
    images = torch.from_numpy(arrays["images"]).to(device)[:, None]
    weights = torch.from_numpy(arrays["weights"]).to(device)
    side, size = images.shape[-1], weights.shape[-1]
    # Flipped filters turn the transform's convolution into a correlation, which starts at size - 1.
    spectra = torch.fft.rfft2(weights[:, 0].flip(1, 2), s=(side, side))

    def convolution(batch):
        return functional.conv2d(batch, weights).abs_().sum((2, 3))

    def product(batch):
        return torch.matmul(weights.flatten(1), functional.unfold(batch, size)).abs_().sum(2)

    def fft(batch):
        spectrum = torch.fft.rfft2(batch)
        sums = []
        for group in spectra.split(32 if device == "cpu" else len(spectra)):
            responses = torch.fft.irfft2(spectrum * group)[..., size - 1:, size - 1:]
            sums.append(responses.abs_().sum((2, 3)))
        return torch.cat(sums, 1)

    def encode(method, batch):
        sums = torch.cat([method(part) for part in images.split(batch)])
        return (sums / sums.sum(1, keepdim=True)).cpu()

    times = {}
    for method in convolution, product, fft:
        batch = 1 if device == "cpu" else 32
        harness.check_agreement(encode(method, batch).numpy(), arrays["expected"])
        seconds = harness.best(lambda: encode(method, batch))
        times[f"PyTorch ({method.__name__})"] = seconds / len(images)
    return {"population": harness.fastest(times)}


harness.run(main)
