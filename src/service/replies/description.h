/* What a mesh holds, as JSON. */
#ifndef FW_SERVICE_REPLIES_DESCRIPTION_H
#define FW_SERVICE_REPLIES_DESCRIPTION_H

#include "mesh/mesh.h"
#include "service/call.h"

bool fw_reply_with_description(fw_call *call, const fw_mesh *mesh, const fw_digest *id);

#endif
