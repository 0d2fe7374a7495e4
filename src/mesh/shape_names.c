#include "mesh/shape_names.h"

#include <ctype.h>

#include "base/classes.h"
#include "base/text.h"

const char *const FW_STANDARD_SHAPE_NAMES[FW_STANDARD_SHAPE_COUNT] = {
    "eyeBlinkLeft",      "eyeLookDownLeft",    "eyeLookInLeft",
    "eyeLookOutLeft",    "eyeLookUpLeft",      "eyeSquintLeft",
    "eyeWideLeft",       "eyeBlinkRight",      "eyeLookDownRight",
    "eyeLookInRight",    "eyeLookOutRight",    "eyeLookUpRight",
    "eyeSquintRight",    "eyeWideRight",       "jawForward",
    "jawLeft",           "jawRight",           "jawOpen",
    "mouthClose",        "mouthFunnel",        "mouthPucker",
    "mouthLeft",         "mouthRight",         "mouthSmileLeft",
    "mouthSmileRight",   "mouthFrownLeft",     "mouthFrownRight",
    "mouthDimpleLeft",   "mouthDimpleRight",   "mouthStretchLeft",
    "mouthStretchRight", "mouthRollLower",     "mouthRollUpper",
    "mouthShrugLower",   "mouthShrugUpper",    "mouthPressLeft",
    "mouthPressRight",   "mouthLowerDownLeft", "mouthLowerDownRight",
    "mouthUpperUpLeft",  "mouthUpperUpRight",  "browDownLeft",
    "browDownRight",     "browInnerUp",        "browOuterUpLeft",
    "browOuterUpRight",  "cheekPuff",          "cheekSquintLeft",
    "cheekSquintRight",  "noseSneerLeft",      "noseSneerRight",
    "tongueOut",         "viseme_sil",         "viseme_PP",
    "viseme_FF",         "viseme_TH",          "viseme_DD",
    "viseme_kk",         "viseme_CH",          "viseme_SS",
    "viseme_nn",         "viseme_RR",          "viseme_aa",
    "viseme_E",          "viseme_I",           "viseme_O",
    "viseme_U",
};

/* What adds to a name's distance. Each outweighs those before it. */
enum {
    RESPELT = 1,
    TAGGED = 2, /* behind a prefix other than a deformer's or a namespace */
    SPACED = 4, /* with its words apart */
    HALVED = 8
};

enum {
    MAX_STANDARD_NAME = 48, /* with separators, and without a prefix */
    SIDE_GROWTH = 4         /* from "_R" to "right", and a NUL */
};

static bool is_separator(char c) {
    return (unsigned char)c < 0x80 && !isalnum((unsigned char)c);
}

static bool is_word_separator(char c) {
    return c != '\0' && strchr("_.:| -", c);
}

/* Takes the last word, and the separator before it, off the end of a name. */
static fw_bytes take_last_word(fw_bytes *name) {
    size_t start = name->size;
    while (start > 0 && !is_separator(name->data[start - 1]))
        start--;
    fw_bytes word = fw_bytes_from(*name, start);
    name->size = start - (start > 0);
    return word;
}

/* Writes a name in lower case, with its words together and its side spelt out. `out` has SIDE_GROWTH bytes more than
 * the name. True if words other than the side were apart. */
static bool fold(fw_bytes name, char *out) {
    fw_bytes stem = name;
    int side = fw_find_word((const char *const[]){"l", "r", "left", "right", NULL}, take_last_word(&stem));
    bool has_side = side >= 0 && stem.size > 0 && is_word_separator(stem.data[stem.size]);
    bool is_spaced = false;
    name = has_side ? stem : name;
    for (size_t i = 0; i < name.size; i++) {
        if (is_word_separator(name.data[i]))
            is_spaced = true;
        else
            *out++ = (char)tolower((unsigned char)name.data[i]);
    }
    const char *ending = !has_side ? "" : side % 2 == 0 ? "left" : "right";
    memcpy(out, ending, strlen(ending) + 1);
    return is_spaced;
}

static fw_standard_shape find_arkit_shape(fw_bytes name) {
    char folded[MAX_STANDARD_NAME + SIDE_GROWTH];
    unsigned distance = fold(name, folded) ? SPACED : 0;
    size_t size = strlen(folded);
    for (uint32_t i = 0; i < FW_ARKIT_SHAPE_COUNT; i++) {
        size_t length = strlen(FW_STANDARD_SHAPE_NAMES[i]);
        if (size < length || !fw_equals_ignoring_case((fw_bytes){folded, length}, FW_STANDARD_SHAPE_NAMES[i]))
            continue;
        int half = fw_find_word((const char *const[]){"", "left", "right", NULL}, fw_bytes_of(folded + length));
        if (half >= 0)
            return (fw_standard_shape){i, (fw_shape_half)half, distance + (half == FW_WHOLE_SHAPE ? 0 : HALVED)};
    }
    return (fw_standard_shape){.index = FW_NONE};
}

/* A sound alone, such as "E", could be any shape. So a word before it must say that it is a viseme, as in "viseme_E",
 * VRChat's "vrc.v_ee" and Rocketbox's "AA_VI_11_E". */
static fw_standard_shape find_viseme(fw_bytes name) {
    fw_bytes sound = take_last_word(&name);
    fw_bytes mark = take_last_word(&name);
    if (mark.size > 0 && isdigit((unsigned char)mark.data[0]))
        mark = take_last_word(&name);
    int kind = fw_find_word((const char *const[]){"viseme", "vi", "v", NULL}, mark);

    /* These are the other spellings of the last four. */
    int vowel = fw_find_word((const char *const[]){"ee", "ih", "oh", "ou", NULL}, sound);
    uint32_t index = vowel >= 0 ? FW_STANDARD_SHAPE_COUNT - 4 + (uint32_t)vowel : FW_NONE;
    for (uint32_t i = FW_ARKIT_SHAPE_COUNT; i < FW_STANDARD_SHAPE_COUNT; i++)
        if (fw_equals_ignoring_case(sound, FW_STANDARD_SHAPE_NAMES[i] + strlen("viseme_")))
            index = i;
    return (fw_standard_shape){kind >= 0 ? index : FW_NONE, FW_WHOLE_SHAPE, kind == 0 ? 0 : TAGGED};
}

fw_standard_shape fw_standard_shape_of(const char *name) {
    fw_bytes text = fw_trim(fw_bytes_of(name));

    /* The longest ending that starts a word and is a standard name. */
    for (size_t start = text.size - fw_min_size(text.size, MAX_STANDARD_NAME); start < text.size; start++) {
        if ((start > 0 && !is_separator(text.data[start - 1])) || is_separator(text.data[start]))
            continue;
        fw_standard_shape found = find_arkit_shape(fw_bytes_from(text, start));
        found.distance += start == 0 || strchr(".:", text.data[start - 1]) ? 0 : TAGGED;
        if (found.index != FW_NONE)
            return found;
    }
    return find_viseme(text);
}

/* Maya puts a namespace and the deformer's name in front. Any other dot may be part of the name, as in "smile.001". */
static fw_bytes without_deformer(const char *name) {
    const char *colon = strrchr(name, ':');
    fw_bytes text = fw_trim(fw_bytes_of(colon ? colon + 1 : name));
    fw_bytes rest = text;
    fw_bytes first = fw_next_piece(&rest, '.');
    first.size = fw_min_size(first.size, strlen("blendShape"));
    return rest.size > 0 && fw_equals_ignoring_case(first, "blendShape") ? rest : text;
}

/* What all spellings of a name have in common. */
static const char *key_of(fw_context *ctx, fw_arena *arena, const char *name, fw_standard_shape standard) {
    FW_SCOPED_BUFFER(text, ctx);
    if (standard.index != FW_NONE) {
        fw_buffer_printf(&text, "%u.%d", standard.index, (int)standard.half); /* no folded name has a dot */
        return fw_buffer_keep(ctx, &text, arena);
    }
    fw_put_composed_name(&text, without_deformer(name));
    char *key = fw_buffer_check(ctx, &text) ? FW_NEW(ctx, arena, char, text.size + SIDE_GROWTH) : NULL;
    if (key)
        fold(fw_buffer_bytes(&text), key);
    return key;
}

/* The three ways in which a shape can meet a name, closest first. */
typedef enum meeting {
    AS_WRITTEN,
    BY_KEY,
    AS_ITS_HALF,
    MEETING_COUNT
} meeting;

/* For each of the names and then the shapes, the first of them all that it meets. */
static const uint32_t *meet(fw_context *ctx, fw_arena *arena, const char *const *all, size_t name_count, size_t total,
                            meeting way) {
    const char **keys = FW_NEW_UNSET(ctx, arena, const char *, total);
    for (size_t i = 0; keys && i < total; i++) {
        keys[i] = all[i];
        if (way == AS_WRITTEN)
            continue;
        fw_standard_shape standard = fw_standard_shape_of(all[i]);
        standard.half = way == AS_ITS_HALF && i >= name_count ? FW_WHOLE_SHAPE : standard.half;
        if (!(keys[i] = key_of(ctx, arena, all[i], standard)))
            return NULL;
    }
    return keys ? fw_first_equal_names(ctx, arena, keys, total) : NULL;
}

static unsigned distance_of(const char *shape, meeting way) {
    fw_standard_shape standard = fw_standard_shape_of(shape);
    return way == AS_WRITTEN ? 0 : standard.index == FW_NONE ? RESPELT : standard.distance;
}

/* "AK" of "AK_52_TongueOut", or nothing. A rig may have several such sets, which overlap. */
static fw_bytes numbered_set_of(const char *shape) {
    fw_bytes rest = without_deformer(shape);
    fw_bytes set = fw_next_piece(&rest, '_');
    return rest.size > 0 && isdigit((unsigned char)rest.data[0]) ? set : fw_bytes_of("");
}

uint32_t *fw_match_shape_names(fw_context *ctx, fw_arena *arena, const char *const *shapes, size_t shape_count,
                               const char *const *names, size_t name_count) {
    FW_SCOPED_ARENA(scratch);
    size_t total = name_count + shape_count;
    uint32_t *name_of = fw_arena_unset_indices(ctx, arena, shape_count);
    const char **all = FW_NEW_UNSET(ctx, &scratch, const char *, total);
    uint32_t *distances = FW_NEW(ctx, &scratch, uint32_t, shape_count);
    uint32_t *least = fw_arena_unset_indices(ctx, &scratch, name_count);
    fw_bytes *sets = FW_NEW(ctx, &scratch, fw_bytes, name_count);
    if (!name_of || !all || !distances || !least || !sets)
        return NULL;
    for (size_t i = 0; i < total; i++)
        all[i] = i < name_count ? names[i] : shapes[i - name_count];

    /* Each shape finds its closest name. */
    for (meeting way = AS_WRITTEN; way < MEETING_COUNT; way++) {
        const uint32_t *first = meet(ctx, &scratch, all, name_count, total, way);
        if (!first)
            return NULL;
        for (size_t s = 0; s < shape_count; s++) {
            uint32_t name = first[name_count + s];
            if (name_of[s] != FW_NONE || name >= name_count)
                continue;
            name_of[s] = name;
            distances[s] = distance_of(shapes[s], way);
            least[name] = distances[s] < least[name] ? distances[s] : least[name];
        }
    }

    /* Each name keeps its closest shapes, and of those in numbered sets only the first set's. */
    for (size_t s = 0; s < shape_count; s++) {
        uint32_t name = name_of[s];
        if (name == FW_NONE)
            continue;
        fw_bytes set = numbered_set_of(shapes[s]);
        bool is_closest = distances[s] == least[name];
        if (is_closest && sets[name].size == 0)
            sets[name] = set;
        if (!is_closest ||
            (set.size > 0 && (set.size != sets[name].size || memcmp(set.data, sets[name].data, set.size) != 0)))
            name_of[s] = FW_NONE;
    }
    return name_of;
}
