#include "numeric/kernel.h"

#define NAME(enumerator, name, help) name,
#define HELP(enumerator, name, help) [enumerator] = (help),
const char *const FW_KERNEL_NAMES[] = {FW_KERNELS(NAME) NULL};
const char *const FW_KERNEL_HELP[] = {FW_KERNELS(HELP)};
