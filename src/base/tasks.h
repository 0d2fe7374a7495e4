/* Parallel work whose pieces allocate, and so can fail. */
#ifndef FW_BASE_TASKS_H
#define FW_BASE_TASKS_H

#include "base/context.h"

/* Runs task(own, argument, i) for each i below count. Each has a context of its own, whose warnings are dropped, and
 * must keep to arenas of its own. Fails with the error of the first task, by index, that does, and starts no later one.
 */
typedef bool fw_task(fw_context *own, void *argument, size_t index);
bool fw_run_tasks(fw_context *ctx, size_t count, fw_task *task, void *argument);

#endif
