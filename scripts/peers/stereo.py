"""Times the stereo model in PyTorch: eager, with torch.compile, and with Numba for matching."""

import harness

import sys

import torch

import stereo_model

SINGLE_PAIRS = 16


def build(mode, activity, disparity):
    steps = {}
    if mode == "numba":
        import stereo_numba

        steps["match"] = stereo_numba.match
    elif mode == "compile":
        torch._dynamo.config.recompile_limit = 256
        steps["match"] = torch.compile(stereo_model.match, dynamic=False)
        steps["respond"] = torch.compile(stereo_model.respond, dynamic=False)
    return stereo_model.StereoModel(activity, disparity, **steps)


def encode(model, left, right, batch):
    return torch.cat([model(*pairs).cpu() for pairs in zip(left.split(batch), right.split(batch))])


@torch.no_grad()
def main(arrays, device, only_mode=None):
    left, right, activity, disparity = (
        torch.from_numpy(arrays[name]).to(device)
        for name in ("left", "right", "activity", "disparity")
    )
    modes = ["eager", "compile"] + (["numba"] if device == "cpu" else [])
    batched, single = {}, {}
    for mode in [only_mode] if only_mode else modes:
        try:
            model = build(mode, activity, disparity)
            first = encode(model, left[:1], right[:1], 1)
        except (ImportError, RuntimeError) as error:
            print(f"The {mode} mode does not run here: {error}", file=sys.stderr)
            continue
        harness.check_agreement(first.numpy(), arrays["expected"][:1])
        few = left[:SINGLE_PAIRS], right[:SINGLE_PAIRS]
        seconds = harness.best(lambda: encode(model, *few, 1)) / SINGLE_PAIRS
        single[f"PyTorch ({mode})"] = batched[f"PyTorch ({mode}, batches of 1)"] = seconds
        for batch in (2, 4) if device == "cpu" else (64, 256):
            seconds = harness.best(lambda: encode(model, left, right, batch)) / len(left)
            batched[f"PyTorch ({mode}, batches of {batch})"] = seconds
    if not single:
        return {}
    return {"batched": harness.fastest(batched), "single": harness.fastest(single)}


harness.run(main)
