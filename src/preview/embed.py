"""Turns Unifont's hex file into the table of preview/glyphs.h: embed.py unifont.hex OUTPUT.c"""

import sys
from pathlib import Path

HEIGHT = 16


def record(bitmap: bytes) -> bytes:
    step = len(bitmap) // HEIGHT
    return bytes([8 * step]) + b"".join(bitmap[step * y : step * (y + 1)].ljust(2, b"\0") for y in range(HEIGHT))


def main(font: Path, output: Path) -> None:
    lines = (line.split(":") for line in font.read_text().split())
    bitmaps = {int(code, 16): bytes.fromhex(bitmap) for code, bitmap in lines}
    binary = output.with_suffix(".bin")
    binary.write_bytes(b"".join(record(bitmaps.get(code, b"")) for code in range(0x10000)))
    directives = f'.pushsection .rodata; .globl FW_GLYPHS; .hidden FW_GLYPHS; FW_GLYPHS: .incbin \\"{binary}\\"'
    output.write_text(f'__asm__("{directives}; .popsection");\n')


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
