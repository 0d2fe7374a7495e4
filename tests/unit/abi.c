/* What a program built against release 1.0 relies on. Add to this file; a change to it needs a new soname. */
#include "facewarp/facewarp.h"
#include "support.h"

#define HAS_TYPE(value, type) __builtin_types_compatible_p(__typeof__(value), type)
#define FUNCTION(name, type) EXPECT_MSG(HAS_TYPE(name, type), "%s has another signature", #name)

/* The field has the place and the type that it has in the struct's first form. */
#define FIELD(type, name)                                                                                              \
    EXPECT_MSG(offsetof(fw_##type, name) == offsetof(struct first_##type, name) &&                                     \
                   HAS_TYPE((fw_##type){0}.name, __typeof__((struct first_##type){0}.name)),                           \
               "fw_%s.%s has changed", #type, #name)

/* Else a field added later could lie in an older program's padding, and `size` would not tell. */
#define ENDS_WITH(type, name) EXPECT(offsetof(fw_##type, name) + sizeof((fw_##type){0}.name) == sizeof(fw_##type))

struct first_error {
    fw_error_code code;
    char detail[512];
};

struct first_warning {
    const char *code;
    char detail[320];
};

struct first_session_options {
    size_t size, workers, cache_size;
};

struct first_model_file {
    const char *name;
    const void *bytes;
    size_t size;
};

struct first_model_write_options {
    size_t size;
    const char *format, *normals, *as_shape;
    size_t precision;
    const char *units;
    const fw_model_shape *shapes;
    size_t shape_count;
    const char *existing, *compression;
};

struct first_warp_options {
    size_t size;
    const char *kernel, *polynomial;
    double c, smoothing;
    size_t layers;
};

struct first_warp_apply_options {
    size_t size;
    double strength;
    const double *weights;
    const char *align;
};

struct first_blend_source {
    size_t size;
    const double *positions;
    const char *shape;
    const double *neutral, *weights;
    double strength;
};

struct first_blend_options {
    size_t size;
    const char *combine;
    double fade;
};

struct first_model_shape {
    const char *name;
    const double *deltas;
};

struct first_model_places {
    size_t count;
    const uint32_t *vertices;
    const double *points;
    const char *const *names;
};

struct first_transfer_options {
    size_t size;
    fw_model_places landmarks, source_landmarks;
    const fw_model_shape *shapes;
    size_t shape_count;
    double adapt;
    const double *weights;
};

struct first_refit_options {
    size_t size;
    const char *const *rigid;
    const fw_model_shape *shapes;
    size_t shape_count;
};

struct first_animate_options {
    size_t size;
    const double *rest;
    size_t rest_frame;
    const char *align;
    double fps;
    size_t first, count;
    double strength;
    const double *weights;
};

struct first_shapes_options {
    size_t size;
    const fw_model_shape *add;
    size_t add_count;
    const char *const *keep, *const *drop, *const *mirror, *const *split, *const *rename;
    fw_model_places landmarks;
    const char *existing;
};

struct first_sheet_options {
    size_t size;
    const char *const *shapes;
    size_t picture_size;
    fw_model_places landmarks;
};

struct first_model_take {
    const void *file;
    size_t file_size;
    const char *const *names;
    const double *weights;
    size_t frame_count;
};

struct first_play_options {
    size_t size;
    double fps;
    size_t first, count;
    double strength;
};

TEST(fields_keep_their_places) {
    EXPECT(sizeof(fw_model_shape) == sizeof(struct first_model_shape));
    EXPECT(sizeof(fw_model_places) == sizeof(struct first_model_places));
    EXPECT(sizeof(fw_error) == sizeof(struct first_error));
    EXPECT(sizeof(fw_model_file) == sizeof(struct first_model_file));
    FIELD(error, code);
    FIELD(error, detail);
    FIELD(warning, code);
    FIELD(warning, detail);
    FIELD(session_options, size);
    FIELD(session_options, workers);
    FIELD(model_write_options, size);
    FIELD(model_write_options, format);
    FIELD(model_write_options, normals);
    FIELD(model_write_options, as_shape);
    FIELD(model_write_options, precision);
    FIELD(model_write_options, units);
    FIELD(model_file, name);
    FIELD(model_file, bytes);
    FIELD(model_file, size);
    FIELD(warp_options, size);
    FIELD(warp_options, kernel);
    FIELD(warp_options, polynomial);
    FIELD(warp_options, c);
    FIELD(warp_options, smoothing);
    FIELD(warp_options, layers);
    FIELD(warp_apply_options, size);
    FIELD(warp_apply_options, strength);
    FIELD(warp_apply_options, weights);
    FIELD(blend_source, size);
    FIELD(blend_source, positions);
    FIELD(blend_source, shape);
    FIELD(blend_source, neutral);
    FIELD(blend_source, weights);
    FIELD(blend_source, strength);
    FIELD(blend_options, size);
    FIELD(blend_options, combine);
    FIELD(blend_options, fade);
    FIELD(session_options, cache_size);
    FIELD(model_write_options, shapes);
    FIELD(model_write_options, shape_count);
    FIELD(model_write_options, existing);
    FIELD(model_write_options, compression);
    FIELD(warp_apply_options, align);
    FIELD(model_shape, name);
    FIELD(model_shape, deltas);
    FIELD(model_places, count);
    FIELD(model_places, vertices);
    FIELD(model_places, points);
    FIELD(model_places, names);
    FIELD(transfer_options, size);
    FIELD(transfer_options, landmarks);
    FIELD(transfer_options, source_landmarks);
    FIELD(transfer_options, shapes);
    FIELD(transfer_options, shape_count);
    FIELD(transfer_options, adapt);
    FIELD(transfer_options, weights);
    FIELD(refit_options, size);
    FIELD(refit_options, rigid);
    FIELD(refit_options, shapes);
    FIELD(refit_options, shape_count);
    FIELD(animate_options, size);
    FIELD(animate_options, rest);
    FIELD(animate_options, rest_frame);
    FIELD(animate_options, align);
    FIELD(animate_options, fps);
    FIELD(animate_options, first);
    FIELD(animate_options, count);
    FIELD(animate_options, strength);
    FIELD(animate_options, weights);
    EXPECT(sizeof(fw_model_take) == sizeof(struct first_model_take));
    FIELD(shapes_options, size);
    FIELD(shapes_options, add);
    FIELD(shapes_options, add_count);
    FIELD(shapes_options, keep);
    FIELD(shapes_options, drop);
    FIELD(shapes_options, mirror);
    FIELD(shapes_options, split);
    FIELD(shapes_options, rename);
    FIELD(shapes_options, landmarks);
    FIELD(shapes_options, existing);
    FIELD(sheet_options, size);
    FIELD(sheet_options, shapes);
    FIELD(sheet_options, picture_size);
    FIELD(sheet_options, landmarks);
    FIELD(model_take, file);
    FIELD(model_take, file_size);
    FIELD(model_take, names);
    FIELD(model_take, weights);
    FIELD(model_take, frame_count);
    FIELD(play_options, size);
    FIELD(play_options, fps);
    FIELD(play_options, first);
    FIELD(play_options, count);
    FIELD(play_options, strength);
}

TEST(structs_that_grow_end_without_padding) {
    ENDS_WITH(session_options, cache_size);
    ENDS_WITH(model_write_options, compression);
    ENDS_WITH(warp_options, layers);
    ENDS_WITH(warp_apply_options, align);
    ENDS_WITH(blend_source, strength);
    ENDS_WITH(blend_options, fade);
    ENDS_WITH(transfer_options, follow);
    ENDS_WITH(refit_options, shape_count);
    ENDS_WITH(animate_options, weights);
    ENDS_WITH(shapes_options, existing);
    ENDS_WITH(sheet_options, landmarks);
    ENDS_WITH(play_options, strength);
}

TEST(functions_keep_their_signatures) {
    FUNCTION(fw_version, const char *(void));
    FUNCTION(fw_error_name, const char *(fw_error_code));
    FUNCTION(fw_session_create, fw_session * (const fw_session_options *, fw_error *));
    FUNCTION(fw_session_free, void(fw_session *));
    FUNCTION(fw_session_error, const fw_error *(const fw_session *));
    FUNCTION(fw_session_warning, const fw_warning *(const fw_session *, size_t));
    FUNCTION(fw_model_read, fw_model * (fw_session *, const void *, size_t));
    FUNCTION(fw_model_read_with, fw_model * (fw_session *, const void *, size_t, const fw_model_file *, size_t));
    FUNCTION(fw_model_create,
             fw_model * (fw_session *, const double *, size_t, const uint32_t *, const uint32_t *, size_t));
    FUNCTION(fw_model_free, void(fw_model *));
    FUNCTION(fw_model_vertex_count, size_t(const fw_model *));
    FUNCTION(fw_model_face_count, size_t(const fw_model *));
    FUNCTION(fw_model_positions, const double *(const fw_model *));
    FUNCTION(fw_model_corners, const uint32_t *(const fw_model *));
    FUNCTION(fw_model_face_starts, const uint32_t *(const fw_model *));
    FUNCTION(fw_model_write,
             void *(fw_session *, const fw_model *, const double *, const fw_model_write_options *, size_t *));
    FUNCTION(fw_file_free, void(void *));
    FUNCTION(fw_warp_at_points,
             fw_warp * (fw_session *, const fw_model *, const double *, size_t, const fw_warp_options *));
    FUNCTION(fw_warp_at_vertices,
             fw_warp * (fw_session *, const fw_model *, const uint32_t *, size_t, const fw_warp_options *));
    FUNCTION(fw_warp_free, void(fw_warp *));
    FUNCTION(fw_warp_apply,
             bool(fw_session *, const fw_warp *, const double *, const fw_warp_apply_options *, double *));
    FUNCTION(fw_session_set_progress, void(fw_session *, void (*)(void *, const char *), void *));
    FUNCTION(fw_session_set_strict, void(fw_session *, bool));
    FUNCTION(fw_model_shape_count, size_t(const fw_model *));
    FUNCTION(fw_model_shape_name, const char *(const fw_model *, size_t));
    FUNCTION(fw_model_shape_deltas, bool(fw_session *, const fw_model *, size_t, double *));
    FUNCTION(fw_model_transfer,
             fw_result * (fw_session *, const fw_model *, const fw_model *, const fw_transfer_options *));
    FUNCTION(fw_model_refit, fw_result * (fw_session *, const fw_model *, const fw_model *, const fw_model *,
                                          const fw_refit_options *));
    FUNCTION(fw_warp_animate,
             fw_result * (fw_session *, const fw_warp *, const double *, size_t, const fw_animate_options *));
    FUNCTION(fw_warp_write_point_cache,
             bool(fw_session *, const fw_warp *, const double *, size_t, const fw_animate_options *, const char *,
                  bool (*)(void *, const void *, size_t), void *));
    FUNCTION(fw_model_shapes, fw_result * (fw_session *, const fw_model *, const fw_shapes_options *));
    FUNCTION(fw_model_preview, void *(fw_session *, const fw_model *, const fw_sheet_options *, size_t *));
    FUNCTION(fw_result_preview, void *(fw_session *, const fw_result *, size_t *));
    FUNCTION(fw_model_play,
             fw_result * (fw_session *, const fw_model *, const fw_model_take *, const fw_play_options *));
    FUNCTION(fw_model_write_point_cache,
             bool(fw_session *, const fw_model *, const fw_model_take *, const fw_play_options *, const char *,
                  bool (*)(void *, const void *, size_t), void *));
    FUNCTION(fw_result_write, void *(fw_session *, const fw_result *, const fw_model_write_options *, size_t *));
    FUNCTION(fw_result_free, void(fw_result *));
    FUNCTION(fw_result_vertex_count, size_t(const fw_result *));
    FUNCTION(fw_result_positions, const double *(const fw_result *));
    FUNCTION(fw_result_shape_count, size_t(const fw_result *));
    FUNCTION(fw_result_shape_name, const char *(const fw_result *, size_t));
    FUNCTION(fw_result_shape_deltas, bool(fw_session *, const fw_result *, size_t, double *));
    FUNCTION(fw_result_finding, bool(const fw_result *, const char *, size_t, double *));
    FUNCTION(fw_blend,
             bool(fw_session *, const fw_model *, const fw_blend_source *, size_t, const fw_blend_options *, double *));
}

TEST(error_codes_keep_their_numbers) {
    char names[] =
        "ok invalid_request invalid_json unknown_field duplicate_field missing_field invalid_field invalid_file "
        "unauthorized forbidden store_read_only not_found method_not_allowed not_acceptable limit_exceeded "
        "unknown_format out_of_range unknown_name count_mismatch conflicting_landmarks ill_conditioned unsolvable busy "
        "out_of_memory io_error deadline_exceeded cancelled shutting_down store_full no_face strict";
    int code = 0;
    for (const char *name = strtok(names, " "); name; name = strtok(NULL, " "))
        ck_assert_str_eq(fw_error_name((fw_error_code)code++), name);
}
