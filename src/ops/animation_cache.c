/* An animation as a point cache, a few frames at a time. */
#include "base/binary.h"
#include "ops/animation.h"

#define PIECE_SIZE (8 * FW_MIB)
#define SMALLEST_PIECE (PIECE_SIZE / 8)
#define TILES_PER_PIECE (PIECE_SIZE / FW_CACHED_POINT_SIZE / FW_TILE_POINTS)

enum {
    TILES_PER_TASK = 2
};

typedef struct player {
    fw_animation animation;
    fw_point_cache cache;
    const fw_weight_row *blocks;
    size_t group_size;  /* frames that are multiplied together: a divisor of a block, which only the mesh decides */
    size_t frame, tile; /* where the next piece starts */
} player;

/* Several whole frames, or some tiles of one frame that is too large for a piece. */
typedef struct portion {
    const player *from;
    fw_span frames, tiles;
    const fw_weight_row *block;
    fw_span group; /* in the block: the frames that are worked out together */
    char *out;
} portion;

static void place_tile(const fw_warp_request *warp, fw_span vertices, const fw_tile_row gains, fw_tile_row *motion,
                       char *out) {
    const fw_vec3 *positions = warp->mesh->mesh->positions + vertices.first;
    for (size_t i = 0; i < vertices.count; i++)
        out =
            fw_store_vec3(out, fw_add_scaled(positions[i], fw_vec(motion[0][i], motion[1][i], motion[2][i]), gains[i]));
}

static void write_tiles(void *argument, size_t begin, size_t end) {
    const portion *self = argument;
    const player *from = self->from;
    const fw_warp_request *warp = &from->animation.warp;
    const fw_basis_matrix *table = &from->animation.table;
    size_t skipped = self->frames.first % from->group_size;
    fw_tile_row motion[FW_BLOCK_WIDTH];
    fw_tile_row gains;
    for (size_t t = begin; t < end; t++) {
        fw_span vertices = fw_basis_matrix_tile(table, self->tiles.first + t);
        fw_animation_tile(&from->animation, self->tiles.first + t, self->block, self->group, motion);
        for (size_t i = 0; i < vertices.count; i++)
            gains[i] = warp->strength * fw_weight_at(&warp->weights, vertices.first + i);
        for (size_t f = 0; f < self->frames.count; f++) {
            char *out = self->out + (f * table->point_count + t * FW_TILE_POINTS) * FW_CACHED_POINT_SIZE;
            place_tile(warp, vertices, gains, motion + 3 * (skipped + f), out);
            fw_point_cache_order_bytes(&from->cache, out, vertices.count);
        }
    }
}

static bool append_portion(fw_context *ctx, player *self, fw_buffer *piece) {
    const fw_basis_matrix *table = &self->animation.table;
    size_t tiles_left = fw_basis_matrix_tile_count(table) - self->tile;
    size_t frames_left = self->cache.first_frame + self->cache.frame_count - self->frame;
    size_t block = self->frame / FW_BLOCK_FRAMES - self->cache.first_frame / FW_BLOCK_FRAMES;
    portion next = {
        .from = self,
        .frames = {self->frame, fw_min_size(self->group_size - self->frame % self->group_size, frames_left)},
        .tiles = {self->tile, fw_min_size(tiles_left, TILES_PER_PIECE)},
        .block = self->blocks + block * table->weight_count,
        .group = {(self->frame - self->frame % self->group_size) % FW_BLOCK_FRAMES, self->group_size},
    };
    if (self->tile == 0 && !fw_prepare_frames(ctx, &self->animation, next.block, next.group))
        return false;
    size_t points = fw_min_size(next.tiles.count * FW_TILE_POINTS, table->point_count - self->tile * FW_TILE_POINTS);
    next.out = fw_buffer_extend(piece, next.frames.count * points * FW_CACHED_POINT_SIZE);
    if (!fw_buffer_check(ctx, piece) || !fw_parallel_for(ctx, next.tiles.count, TILES_PER_TASK, write_tiles, &next))
        return false;
    self->tile = next.tiles.count < tiles_left ? self->tile + next.tiles.count : 0;
    self->frame += self->tile == 0 ? next.frames.count : 0;
    return true;
}

static bool next_piece(fw_context *ctx, void *state, fw_buffer *piece) {
    player *self = state;
    if (self->frame == self->cache.first_frame && self->tile == 0)
        fw_point_cache_put_header(&self->cache, piece);
    do {
        if (!append_portion(ctx, self, piece))
            return false;
    } while (piece->size < SMALLEST_PIECE && self->frame < self->cache.first_frame + self->cache.frame_count);
    return true;
}

bool fw_animation_as_point_cache(fw_op *op, fw_animation *animation, fw_point_cache_format format, fw_stream *stream) {
    fw_span range = animation->range;
    const fw_weight_row *blocks = fw_solve_animation(op, animation, animation->moves, animation->frame_count, range);
    player *self = blocks ? FW_NEW(op->ctx, op->arena, player, 1) : NULL;
    if (!self)
        return false;
    *self = (player){.animation = *animation,
                     .cache = {format, animation->table.point_count, range.first, range.count, animation->fps},
                     .blocks = blocks,
                     .group_size = FW_BLOCK_FRAMES,
                     .frame = range.first};
    while (self->group_size > 1 && self->group_size * fw_basis_matrix_tile_count(&animation->table) > TILES_PER_PIECE)
        self->group_size /= 2;
    if (!fw_reserve_frames(op, &self->animation, self->group_size))
        return false;
    size_t portion_points =
        fw_min_size(self->group_size * animation->table.point_count, TILES_PER_PIECE * FW_TILE_POINTS);
    *stream = (fw_stream){fw_point_cache_size(&self->cache), next_piece, self,
                          SMALLEST_PIECE + portion_points * FW_CACHED_POINT_SIZE};
    return true;
}
