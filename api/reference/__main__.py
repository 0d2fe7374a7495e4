"""Usage: python3 -m api.reference < openapi.yaml > reference.html"""

import sys

import yaml

from .page import page


class OrderKeepingLoader(yaml.SafeLoader):
    """PyYAML moves the fields that << merges to the front. This keeps them where they were written."""

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        written = list(node.value)
        super().flatten_mapping(node)
        in_order = []
        for key, value in written:
            if key.tag == "tag:yaml.org,2002:merge":
                sources = value.value if isinstance(value, yaml.SequenceNode) else [value]
                in_order += [pair for source in sources for pair in source.value]
            else:
                in_order.append((key, value))
        # A dict keeps a key's first place and its last value.
        node.value = in_order + node.value


sys.stdout.buffer.write(page(yaml.load(sys.stdin.buffer, OrderKeepingLoader)).encode())
