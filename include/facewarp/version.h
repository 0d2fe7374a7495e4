/* The library's version, and the macros that the other headers share. */
#ifndef FACEWARP_VERSION_H
#define FACEWARP_VERSION_H

#define FW_VERSION "1.1.0"

#define FW_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define FW_BEGIN_DECLARATIONS extern "C" {
#define FW_END_DECLARATIONS }
#else
#define FW_BEGIN_DECLARATIONS
#define FW_END_DECLARATIONS
#endif

FW_BEGIN_DECLARATIONS

/* The version of the library that is loaded, which may be newer than FW_VERSION. */
FW_API const char *fw_version(void);

FW_END_DECLARATIONS

#endif
