#include "mesh/flow.h"

#include "mesh/rounding.h"
#include "numeric/linear_algebra.h"

#define REWEIGHTINGS 20
/* Residuals below this share of the misfit count alike, so that no one sample takes all the weight. */
#define SMALLEST_RESIDUAL 1e-2

typedef struct moments {
    fw_vec3 centre, motion;
    fw_mat3 covariance; /* of the points */
    fw_mat3 response;   /* the mean of motion pointᵀ, both from their means */
} moments;

static double residual_of(const fw_flow *flow, const fw_flow_sample *sample) {
    return fw_distance(fw_flow_motion(flow, sample->point), sample->motion);
}

/* With `last`, each sample counts less the more that fit missed it. Sums start from the first sample, for precision. */
static moments moments_of(const fw_flow_sample *samples, size_t count, const fw_flow *last) {
    moments sum = {0};
    double total = 0;
    for (const fw_flow_sample *sample = samples; sample < samples + count; sample++) {
        double weight =
            sample->weight / (last ? fw_max(residual_of(last, sample) / last->misfit, SMALLEST_RESIDUAL) : 1);
        fw_vec3 point = fw_sub(sample->point, samples->point), motion = fw_sub(sample->motion, samples->motion);
        total += weight;
        sum.centre = fw_add_scaled(sum.centre, point, weight);
        sum.motion = fw_add_scaled(sum.motion, motion, weight);
        fw_mat3_add_outer(&sum.covariance, fw_scale(point, weight), point);
        fw_mat3_add_outer(&sum.response, fw_scale(motion, weight), point);
    }

    fw_vec3 centre = fw_scale(sum.centre, 1 / total), motion = fw_scale(sum.motion, 1 / total);
    for (size_t k = 0; k < 3; k++) {
        sum.covariance.rows[k] = fw_add_scaled(fw_scale(sum.covariance.rows[k], 1 / total), centre, -centre.axis[k]);
        sum.response.rows[k] = fw_add_scaled(fw_scale(sum.response.rows[k], 1 / total), centre, -motion.axis[k]);
    }
    sum.centre = fw_add(samples->point, centre);
    sum.motion = fw_add(samples->motion, motion);
    return sum;
}

/* The prior's gradient, followed by the turn and scaling that bring it closest to the samples. */
static fw_mat3 adapt_prior(const moments *of, const fw_flow *prior) {
    fw_mat3 stretch = fw_flow_stretch(prior), cross = {0};
    double spread = 0;
    for (size_t i = 0; i < 3; i++) {
        spread += fw_dot(stretch.rows[i], fw_mat3_apply(&of->covariance, stretch.rows[i]));
        for (size_t k = 0; k < 3; k++)
            cross.rows[i].axis[k] = fw_dot(stretch.rows[i], fw_add(of->covariance.rows[k], of->response.rows[k]));
    }
    if (!(spread > 0))
        return prior->gradient;

    fw_mat3 turn = fw_best_rotation(&cross), product = fw_mat3_multiply(&turn, &cross);
    double scale = (product.rows[0].x + product.rows[1].y + product.rows[2].z) / spread;
    fw_mat3 gradient = fw_mat3_multiply(&turn, &stretch);
    for (size_t k = 0; k < 3; k++) {
        gradient.rows[k] = fw_scale(gradient.rows[k], scale);
        gradient.rows[k].axis[k] -= 1;
    }
    return gradient;
}

/* Least squares, one principal axis at a time. */
static fw_flow solve(const moments *of, const fw_flow *prior, double flatness) {
    double variances[3];
    fw_vec3 axes[3];
    fw_symmetric_eigen((const double *)&of->covariance, 3, variances, (double *)axes);
    double least = flatness * variances[0];
    fw_flow flow = {.centre = of->centre, .motion = of->motion, .gradient = prior->gradient};
    if (!(least > 0))
        return flow;

    fw_mat3 fallback = variances[2] > least ? prior->gradient : adapt_prior(of, prior);
    flow.gradient = (fw_mat3){0};
    for (size_t k = 0; k < 3; k++) {
        fw_vec3 along = variances[k] > least ? fw_scale(fw_mat3_apply(&of->response, axes[k]), 1 / variances[k])
                                             : fw_mat3_apply(&fallback, axes[k]);
        fw_mat3_add_outer(&flow.gradient, along, axes[k]);
        fw_mat3_add_outer(&flow.precision, fw_scale(axes[k], 1 / fw_max(variances[k], least)), axes[k]);
    }
    return flow;
}

static double misfit_of(const fw_flow *flow, const fw_flow_sample *samples, size_t count) {
    double sum = 0, total = 0;
    for (const fw_flow_sample *sample = samples; sample < samples + count; sample++) {
        sum += sample->weight * fw_distance2(fw_flow_motion(flow, sample->point), sample->motion);
        total += sample->weight;
    }
    return sqrt(sum / total);
}

fw_flow fw_fit_flow(const fw_flow_sample *samples, size_t count, const fw_flow *prior, double flatness) {
    double total = 0, still = 0, rounding = 0;
    for (const fw_flow_sample *sample = samples; sample < samples + count; sample++) {
        total += sample->weight;
        still += fw_length(sample->motion) <= fw_float_rounding(sample->point) ? sample->weight : 0;
        rounding = fw_max(rounding, fw_float_rounding(sample->point));
    }
    if (!(total > 0))
        return *prior;

    /* Least squares settle it if they leave nothing over. */
    moments plain = moments_of(samples, count, NULL);
    fw_flow first = solve(&plain, prior, flatness), flow = first;
    first.misfit = misfit_of(&first, samples, count);
    if (!(first.misfit > rounding))
        return first;

    /* Otherwise the majority decides, by iteratively reweighted least squares unless it is still. */
    bool is_still = 2 * still > total;
    for (size_t round = 0; !is_still && round < REWEIGHTINGS; round++) {
        flow.misfit = first.misfit;
        moments weighted = moments_of(samples, count, &flow);
        flow = solve(&weighted, prior, flatness);
    }
    if (is_still)
        flow = (fw_flow){0};
    flow.motion = fw_flow_motion(&flow, first.centre);
    flow.centre = first.centre;
    flow.precision = first.precision;
    flow.misfit = misfit_of(&flow, samples, count);
    return flow;
}

double fw_flow_doubt(const fw_flow *flow, fw_vec3 point) {
    fw_vec3 offset = fw_sub(point, flow->centre);
    return flow->misfit * sqrt(fw_max(fw_dot(offset, fw_mat3_apply(&flow->precision, offset)), 0));
}
