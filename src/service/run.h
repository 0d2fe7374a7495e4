/* Runs an operation on a request: the one way in for HTTP and the command line. */
#ifndef FW_SERVICE_RUN_H
#define FW_SERVICE_RUN_H

#include "service/service.h"

/* Start the reply from {0} and release it afterwards, whether or not this fails. */
bool fw_service_run(fw_context *ctx, fw_service *service, const fw_operation *operation, const fw_request *request,
                    fw_reply *reply);

#endif
