"""Writes the C source that compiles files into the server. Usage: embed.py OUTPUT.c URL_PATH=FILE..."""

import hashlib
import json
import sys
from pathlib import Path

MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".glb": "model/gltf-binary",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".obj": "model/obj",
}


def c_source(files: dict[str, Path]) -> str:
    contents, entries = [], []
    for number, (url_path, file) in enumerate(files.items()):
        media_type = MEDIA_TYPES.get(file.suffix, "application/octet-stream")
        etag = f'"{hashlib.sha256(file.read_bytes()).hexdigest()[:32]}"'
        contents.append(f"FW_EMBED(file_{number}, {json.dumps(str(file))})")
        entries.append(f"    {{{', '.join(map(json.dumps, (url_path, media_type, etag)))}, file_{number}}},")
    includes = ['#include "http/embed.h"', '#include "http/files.h"']
    return "\n".join([*includes, *contents, "const fw_file FW_FILES[] = {", *entries, "    {0},", "};", ""])


def main(output: Path, pairs: list[str]) -> None:
    source = c_source({url_path: Path(file) for url_path, file in (pair.split("=", 1) for pair in pairs)})
    # The ETags make the source differ exactly when a file does, and only then should make compile it again.
    if not output.exists() or output.read_text() != source:
        output.write_text(source)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
