"""Reads a server's /metrics."""

import re

SAMPLE = re.compile(r'facewarp_(\w+)(?:\{((?:\w+="[^"\\]*",?)+)\})? ([\d.]+)')


class Scrape:
    def __init__(self, server):
        self.text = server.get("/metrics").ok().body.decode()
        lines = [SAMPLE.fullmatch(line) for line in self.text.splitlines() if not line.startswith("# ")]
        self.samples = [(m[1], dict(re.findall(r'(\w+)="(.*?)"', m[2] or "")), float(m[3])) for m in lines]

    def find(self, name, **labels):
        return [(has, value) for other, has, value in self.samples if other == name and labels.items() <= has.items()]

    def __call__(self, name, **labels):
        """The sum of the samples that have these labels."""
        return sum(value for _, value in self.find(name, **labels))
