/* What the store's routes do for a stored mesh, done for a file that is not kept. */
#ifndef FW_SERVICE_FILE_OPERATIONS_H
#define FW_SERVICE_FILE_OPERATIONS_H

#include "service/service.h"

extern const fw_operation FW_CONVERT, FW_DESCRIBE;

#endif
