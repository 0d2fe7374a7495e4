/* The likeliest smooth motion of space that meets some uncertain constraints, by Gaussian-process regression: Lüthi and
 * others, "Gaussian process morphable models" (2018). */
#ifndef FW_NUMERIC_GAUSSIAN_PROCESS_H
#define FW_NUMERIC_GAUSSIAN_PROCESS_H

#include "base/arena.h"
#include "numeric/kernel.h"
#include "numeric/pose.h"

/* The point at `site` moves by `amount` along the unit vector `direction`. */
typedef struct fw_constraint {
    fw_vec3 site, direction;
    double amount;
    double variance; /* 1 is about as uncertain as the motion of a point one unit away */
} fw_constraint;

typedef struct fw_gaussian_process {
    fw_basis basis;
    fw_vec3 *weights;
    fw_vec3 shift;
    fw_mat3 stretch;
} fw_gaussian_process;

bool fw_gaussian_process_fit(fw_context *ctx, fw_arena *arena, const fw_constraint *constraints, size_t count,
                             fw_gaussian_process *process);

void fw_gaussian_process_evaluate(const fw_gaussian_process *process, const fw_vec3 *sites, size_t count,
                                  fw_vec3 *motions);

/* Flags the sites whose motion the others contradict, such as a landmark that was paired wrongly. */
bool fw_gaussian_process_find_strays(fw_context *ctx, const fw_vec3 *sites, const fw_vec3 *motions, size_t count,
                                     double variance, bool *is_stray);

#endif
