"""A side stream uses what the default stream computes. Given `fixed`, it waits for that first."""
import sys

import torch

inputs = torch.ones(512, 512, device="cuda")
side = torch.cuda.Stream()
torch.cuda.synchronize()

hidden = torch.relu(inputs @ inputs)
if "fixed" in sys.argv:
    side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    total = (hidden * 2).sum()
torch.cuda.synchronize()
print(total.item())
