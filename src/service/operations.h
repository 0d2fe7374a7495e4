/* The operations that can be run. Each is defined in the folder `operations`. */
#ifndef FW_SERVICE_OPERATIONS_H
#define FW_SERVICE_OPERATIONS_H

#include "service/service.h"

/* A row makes an operation both the route POST /v1/NAME and the command `facewarp NAME`. */
#define FW_OPERATIONS(X)                                                                                               \
    X(FW_RIG, "rig")                                                                                                   \
    X(FW_DEFORM, "deform")                                                                                             \
    X(FW_BLEND, "blend")                                                                                               \
    X(FW_TRANSFER, "transfer")                                                                                         \
    X(FW_WRAP, "wrap")                                                                                                 \
    X(FW_REFIT, "refit")                                                                                               \
    X(FW_SHAPES, "shapes")                                                                                             \
    X(FW_PREVIEW, "preview")                                                                                           \
    X(FW_LANDMARKS, "landmarks")                                                                                       \
    X(FW_WEIGHTS, "weights")                                                                                           \
    X(FW_ANIMATE, "animate")

#define FW_DECLARE_OPERATION(operation, name) extern const fw_operation operation;
FW_OPERATIONS(FW_DECLARE_OPERATION)

/* Only routes. */
extern const fw_operation FW_STORE_MESH, FW_LIST_MESHES, FW_GET_MESH, FW_DELETE_MESH, FW_SERVER_INFO;

/* Only commands: what the store's routes do for a stored mesh, done for a file that is not kept. */
extern const fw_operation FW_CONVERT, FW_DESCRIBE;

#endif
