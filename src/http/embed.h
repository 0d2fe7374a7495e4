/* Files that are compiled into the binary. */
#ifndef FW_HTTP_EMBED_H
#define FW_HTTP_EMBED_H

#include "base/util.h"

/* Defines `static fw_bytes name(void)`. The assembler looks for the file from the project's root and in its -I. */
#define FW_EMBED(name, file)                                                                                           \
    __asm__(".pushsection .rodata\n" #name "_begin: .incbin \"" file "\"\n" #name "_end:\n.popsection");               \
    extern const char name##_begin[] __attribute__((visibility("hidden")));                                            \
    extern const char name##_end[] __attribute__((visibility("hidden")));                                              \
    static fw_bytes name(void) {                                                                                       \
        return (fw_bytes){name##_begin, (uintptr_t)name##_end - (uintptr_t)name##_begin};                              \
    }

#endif
