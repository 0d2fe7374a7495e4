/* Horn, "Closed-form solution of absolute orientation using unit quaternions" (1987). */
#include "numeric/pose.h"

#include "numeric/linear_algebra.h"

static fw_mat3 rotation_of_quaternion(const double q[4]) {
    double w = q[0];
    double x = q[1];
    double y = q[2];
    double z = q[3];
    return (fw_mat3){{fw_vec(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
                      fw_vec(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
                      fw_vec(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y))}};
}

fw_mat3 fw_best_rotation(const fw_mat3 *covariance) {
    fw_vec3 x = covariance->rows[0];
    fw_vec3 y = covariance->rows[1];
    fw_vec3 z = covariance->rows[2];
    const double matrix[4][4] = {{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                 {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                 {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                                 {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}};
    double values[4];
    double vectors[4][4];
    fw_symmetric_eigen((const double *)matrix, 4, values, (double *)vectors);
    /* Points on one line leave a tie. Projecting "no rotation" onto the tied vectors picks the smallest turn. */
    double q[4] = {0};
    for (size_t k = 0; k < 4 && values[0] - values[k] <= 1e-12 * values[0]; k++)
        for (size_t i = 0; i < 4; i++)
            q[i] += vectors[k][0] * vectors[k][i];
    if (q[0] < 1e-12)
        return rotation_of_quaternion(vectors[0]);
    double length = sqrt(q[0]);
    for (size_t i = 0; i < 4; i++)
        q[i] /= length;
    return rotation_of_quaternion(q);
}

fw_vec3 fw_rotate_between(fw_vec3 v, fw_vec3 from, fw_vec3 to) {
    double cosine = fw_dot(from, to);
    if (cosine < -1 + 1e-12)
        return fw_add_scaled(v, from, -2 * fw_dot(v, from));
    fw_vec3 axis = fw_cross(from, to);
    return fw_add_scaled(fw_add_scaled(fw_cross(axis, v), v, cosine), axis, fw_dot(axis, v) / (1 + cosine));
}

fw_pose fw_procrustes(const fw_vec3 *from, const fw_vec3 *to, const double *weights, size_t count, bool with_scale) {
    fw_pose pose = {.rotation = fw_mat3_identity(), .scale = 1};
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = weights ? weights[i] : 1;
        if (weight == 0)
            continue;
        total += weight;
        pose.from_centre = fw_add_scaled(pose.from_centre, fw_sub(from[i], pose.from_centre), weight / total);
        pose.to_centre = fw_add_scaled(pose.to_centre, fw_sub(to[i], pose.to_centre), weight / total);
    }
    fw_mat3 covariance = {0};
    double from_spread = 0;
    double to_spread = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = weights ? weights[i] : 1;
        if (weight == 0)
            continue;
        fw_vec3 a = fw_sub(from[i], pose.from_centre);
        fw_vec3 b = fw_sub(to[i], pose.to_centre);
        fw_mat3_add_outer(&covariance, fw_scale(a, weight), b);
        from_spread += weight * fw_length2(a);
        to_spread += weight * fw_length2(b);
    }
    if (from_spread > 0 && to_spread > 0) {
        pose.rotation = fw_best_rotation(&covariance);
        pose.scale = with_scale ? sqrt(to_spread / from_spread) : 1;
    }
    return pose;
}

fw_vec3 fw_centroid(const fw_vec3 *points, size_t count) {
    fw_vec3 sum = {0};
    for (size_t i = 1; i < count; i++)
        sum = fw_add(sum, fw_sub(points[i], points[0]));
    return count ? fw_add_scaled(points[0], sum, 1 / (double)count) : sum;
}

double fw_rms_radius(const fw_vec3 *points, size_t count) {
    fw_vec3 centre = fw_centroid(points, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fw_distance2(points[i], centre);
    return count ? sqrt(sum / (double)count) : 0;
}
