/* Where a shape brings the source's lids or lips together, the target's must meet too, whatever its opening's size. */
#ifndef FW_TRANSFER_CONTACTS_H
#define FW_TRANSFER_CONTACTS_H

#include "transfer/correspondence.h"

/* Corrects `adapted`, the nodes' motions in proportion, given `plain`, the source's own. What is still stays still.
 * Sets *shut_node to a node where the target has no opening left to close, or to FW_NONE. */
bool fw_close_contacts(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *plain, fw_vec3 *adapted,
                       uint32_t *shut_node);

#endif
