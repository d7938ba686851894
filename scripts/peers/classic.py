"""Times Mutch and Lowe's HMAX in PyTorch: by convolution, by gathering, and with Numba."""

import harness

import torch

import classic_model

SIZES = 4, 8, 12, 16


@torch.no_grad()
def main(arrays, device, *_):
    tensors = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
    images, base = tensors["images"], tensors["images"].shape[1:]
    trunk = classic_model.Trunk(base, device)
    dictionaries = []
    for size in SIZES:
        activity, mask, origins = (tensors[f"{a}{size}"] for a in ("activity", "mask", "origins"))
        dictionaries.append(
            classic_model.Dictionary(activity, mask.bool(), origins, base, trunk.shapes)
        )

    def encode(batch, least, trunk_batch):
        parts = zip(*(trunk(part) for part in batch.split(trunk_batch)))
        levels = [torch.cat(level) for level in parts]
        return torch.cat([dictionary(levels, least) for dictionary in dictionaries], 1).cpu()

    methods = {"convolution": (None, 1), "gathering": (classic_model.least_by_gathering, 4)}
    if device == "cpu":
        import classic_numba

        methods["numba"] = classic_numba.least, len(images)
    times = {}
    for name, (least, count) in methods.items():
        batch = images[:count] if device == "cpu" else images[:32]
        for trunk_batch in (1, 4, 16) if device == "cpu" else (32,):
            if trunk_batch <= len(batch):
                result = encode(batch, least, trunk_batch).numpy()
                harness.check_agreement(result, arrays["expected"][:len(batch)])
                seconds = harness.best(lambda: encode(batch, least, trunk_batch))
                times[f"PyTorch ({name}, batches of {trunk_batch})"] = seconds / len(batch)
    return {"classic": harness.fastest(times)}


harness.run(main)
