/* replayd.h: record a game written in C or C++, and serve it as a replayd target.
 *
 * Define REPLAYD_IMPLEMENTATION before including this in one source file.
 * For `replayd blame`, build with -g -DREPLAYD_TRACE -fsanitize-coverage=trace-pc,trace-cmp.
 * Nothing here depends on the locale. A function or callback that can fail
 * returns NULL for success, or else a message that the caller does not free.
 *
 * This file is generated: it is the files of sim/c/src, one after the other. Change those,
 * and run `go test ./sim/c -run TestHeaderIsCurrent -update`.
 *
 * Copyright (c) 2026 The replayd authors. SPDX-License-Identifier: MIT */

#ifndef REPLAYD_H
#define REPLAYD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sessions: the game keeps its loop ----
 *
 * The same build records when a person plays, and serves when replayd starts it. docs/session.md is the manual.
 * Make all calls from one thread. None fails: after a failed write or a wrong call, the recording stops and the
 * game plays on. Every call takes a NULL session or a closed one, and then gives the game's own value back. */

typedef struct replayd_session replayd_session;
typedef struct replayd_fields replayd_fields;
struct replayd_buffer;
struct replayd_json;

/* Zeros mean the defaults, so start from {0}, or {} in C++. */
typedef struct {
    void *game;              /* passed to describe and to the callbacks below */
    const char *path;        /* replaces its file; the default is a new file in the folder "replays" */
    const char *version;     /* of the game's rules; "1" */
    const char *build;       /* changes with the code; a hash of the executable and its own libraries */
    double fixed_delta_time; /* seconds; 1/60 */
    double keep_seconds;     /* of states in the flight recorder; 10, and below 0 turns it off */
    size_t keep_bytes;       /* of memory for them; 64 MiB */
    bool rollback;           /* write only confirmed steps */
    bool attach;             /* the match begins from a saved game, which goes into the recording */

    void (*save)(void *game, struct replayd_buffer *bytes);          /* with replayd_append */
    const char *(*load)(void *game, const void *bytes, size_t size); /* NULL, or a message to refuse */
    void (*draw)(void *game, struct replayd_json *shapes);           /* with the replayd_draw functions */
    void (*on_error)(void *game, const char *message);               /* hears once why the recording stopped */
} replayd_options;

/* describe names everything that later steps depend on, and must change nothing. The options may be NULL, and are
 * copied. Under replayd this returns once a run is wanted; stdin is then empty, and stdout goes to stderr. */
replayd_session *replayd_open(const char *name, void (*describe)(void *game, replayd_fields *fields),
                              const replayd_options *options);
bool replayd_replaying(const replayd_session *rd);         /* if so, skip menus, waiting, sound and the network */
uint64_t replayd_seed(replayd_session *rd, uint64_t seed); /* use the seed that comes back */
void replayd_begin(replayd_session *rd);                   /* the world is ready, and this is step 0 */
void replayd_step(replayd_session *rd);                    /* a step has ended; under replayd it may end the process */
void replayd_close(replayd_session *rd);                   /* exit, or the end of main, also ends the recording */

/* These record a value from outside the game. Under replayd they return the recorded one, or overwrite with it. */
int64_t replayd_input_int(replayd_session *rd, const char *name, int64_t value);
double replayd_input_float(replayd_session *rd, const char *name, double value);
bool replayd_input_bool(replayd_session *rd, const char *name, bool value);
void replayd_input_text(replayd_session *rd, const char *name, char *text, size_t capacity); /* UTF-8, and a NUL */
void replayd_input_bytes(replayd_session *rd, const char *name, void *bytes, size_t size);

void replayd_rewind(replayd_session *rd, int64_t step);   /* the game has gone back to this step */
void replayd_confirm(replayd_session *rd, int64_t step);  /* every player's inputs before this step have arrived */
void replayd_desync(replayd_session *rd);                 /* adds the last seconds of states; call it on every peer */
void replayd_mark(replayd_session *rd, const char *text); /* labels the step */
int64_t replayd_current_step(const replayd_session *rd);
uint64_t replayd_checksum(const replayd_session *rd); /* of the current step */

/* For describe. A name may be in a buffer that is reused, and one that is repeated makes an array. */
void replayd_field_int(replayd_fields *fields, const char *name, int64_t value);
void replayd_field_uint(replayd_fields *fields, const char *name, uint64_t value);
void replayd_field_float(replayd_fields *fields, const char *name, double value);
void replayd_field_bool(replayd_fields *fields, const char *name, bool value);
void replayd_field_text(replayd_fields *fields, const char *name, const char *text); /* NULL is "" */
void replayd_field_bytes(replayd_fields *fields, const char *name, const void *bytes, size_t size); /* no structs */
/* Each of these three begins an object, which lasts until replayd_field_end. */
void replayd_field_group(replayd_fields *fields, const char *name);
void replayd_field_item(replayd_fields *fields, const char *list, int64_t id);
void replayd_field_named_item(replayd_fields *fields, const char *list, const char *id);
void replayd_field_end(replayd_fields *fields);

/* ---- Checksums ---- */

/* XXH3-64 of the little-endian bytes of the values in the order given, equal
 * to the Hasher of Go and Node. It allocates nothing. Its fields are private. */
typedef struct {
    uint64_t lanes[8], blocks;
    size_t filled;
    unsigned char window[64 + 1024]; /* the last stripe of the block before, then this block */
} replayd_hasher;

void replayd_hash_reset(replayd_hasher *hasher); /* comes first */
void replayd_hash_uint64(replayd_hasher *hasher, uint64_t value);
void replayd_hash_uint32(replayd_hasher *hasher, uint32_t value);
void replayd_hash_int(replayd_hasher *hasher, int64_t value);
void replayd_hash_float64(replayd_hasher *hasher, double value); /* -0 differs from 0; all NaNs are one */
void replayd_hash_float32(replayd_hasher *hasher, float value);
void replayd_hash_bool(replayd_hasher *hasher, bool value);
void replayd_hash_bytes(replayd_hasher *hasher, const void *bytes, size_t size); /* not for structs: padding varies */
void replayd_hash_text(replayd_hasher *hasher, const char *text);
uint64_t replayd_hash_sum(const replayd_hasher *hasher);

/* ---- Reading JSON ---- */

typedef enum {
    REPLAYD_MISSING, REPLAYD_NULL, REPLAYD_BOOL, REPLAYD_NUMBER, REPLAYD_STRING, REPLAYD_ARRAY, REPLAYD_OBJECT
} replayd_kind;

/* A view of one value's JSON text. One that a callback gets is valid until it returns. */
typedef struct {
    replayd_kind kind;
    const char *start, *end;
} replayd_value;

/* These give a missing value for text that is not JSON, or a member that is not there, so calls can nest. */
replayd_value replayd_parse(const char *text);
replayd_value replayd_get(replayd_value object, const char *key);
replayd_value replayd_at(replayd_value array, size_t index);
replayd_value replayd_next(replayd_value array, replayd_value item); /* the item after this one */

/* These give the fallback for a value of another kind, or one that the type cannot hold. */
double replayd_number(replayd_value value, double fallback);
int64_t replayd_int(replayd_value value, int64_t fallback);
uint64_t replayd_uint(replayd_value value, uint64_t fallback);
bool replayd_bool(replayd_value value, bool fallback);
/* Copies a string as UTF-8. If it is no string or does not fit, gives false and an empty text. */
bool replayd_string(replayd_value value, char *text, size_t capacity);
bool replayd_equals(replayd_value value, const char *text);

/* ---- Writing bytes and JSON ---- */

/* Growing bytes. After an error, appending does nothing. */
typedef struct replayd_buffer {
    char *data;
    size_t size, capacity;
    const char *error;
} replayd_buffer;

void replayd_append(replayd_buffer *buffer, const void *bytes, size_t size);

/* Writes one JSON value, and keeps the first mistake in text.error. Its other fields are private. */
typedef struct replayd_json {
    replayd_buffer text;
    size_t depth;
    char closers[160];
} replayd_json;

/* Callbacks are handed a writer. These three are for making one, as for an input. */
void replayd_json_init(replayd_json *json);
const char *replayd_json_text(replayd_json *json); /* NULL after a mistake */
void replayd_json_free(replayd_json *json);

/* The key names a member of an object, and is NULL elsewhere. */
void replayd_put_object(replayd_json *json, const char *key); /* until replayd_put_end */
void replayd_put_array(replayd_json *json, const char *key);  /* until replayd_put_end */
void replayd_put_end(replayd_json *json);
void replayd_put_number(replayd_json *json, const char *key, double value); /* exact, with -0, NaN and the infinities */
void replayd_put_int(replayd_json *json, const char *key, int64_t value);
void replayd_put_uint(replayd_json *json, const char *key, uint64_t value);
void replayd_put_bool(replayd_json *json, const char *key, bool value);
void replayd_put_checksum(replayd_json *json, const char *key, uint64_t checksum);
/* NULL is null, and bytes that are not UTF-8 are taken as Latin-1. */
void replayd_put_string(replayd_json *json, const char *key, const char *text);

/* ---- Drawing, in the world's own units, with y up ---- */

typedef struct {
    const char *color;  /* "#rrggbb", or NULL */
    const char *entity; /* the path in the state of what is shown, such as "bodies[id=17]", or NULL */
    bool outline;
} replayd_style;

/* The style may be NULL. x and y are the centre, and points are x0, y0, x1, y1 and so on.
 * A shape with a number that is not finite is left out. */
void replayd_draw_circle(replayd_json *shapes, double x, double y, double radius, const replayd_style *style);
void replayd_draw_rect(replayd_json *shapes, double x, double y, double width, double height, double angle,
                       const replayd_style *style);
void replayd_draw_line(replayd_json *shapes, const double *points, size_t point_count, const replayd_style *style);
void replayd_draw_polygon(replayd_json *shapes, const double *points, size_t point_count, const replayd_style *style);
void replayd_draw_text(replayd_json *shapes, double x, double y, double height, const char *text,
                       const replayd_style *style);

/* ---- The callback style: targets, whose steps replayd runs ---- */

/* What a new world is made from. */
typedef struct {
    double fixed_delta_time;     /* seconds */
    uint64_t seed;               /* 0 if the recording has none */
    replayd_value configuration; /* missing if it has none */
} replayd_setup;

typedef struct {
    const char *name, *version;
    void *game; /* passed to every callback */

    const char *(*reset)(void *game, const replayd_setup *setup); /* makes a new world at step 0 */
    const char *(*step)(void *game);
    uint64_t (*checksum)(void *game); /* of everything that later steps depend on */

    /* The rest may be NULL. */
    const char *(*apply_input)(void *game, replayd_value payload);
    void (*snapshot)(void *game, replayd_buffer *bytes);
    const char *(*restore)(void *game, int64_t step, const void *bytes, size_t size);
    void (*state)(void *game, replayd_json *members); /* puts the members of an object */
    void (*parts)(void *game, replayd_json *members); /* puts named checksums of subsystems */
    void (*draw)(void *game, replayd_json *shapes);
    const char *build; /* changes with the code; NULL for a hash of the executable and its own libraries, "" for none */
    bool single_run;   /* the game can be reset only once, so replayd starts a new process for every run */
} replayd_target;

/* These fill in the other fields with their defaults. */
replayd_target replayd_make_target(const char *name, const char *version, void *game);
replayd_setup replayd_make_setup(double fixed_delta_time, uint64_t seed);

/* Answers replayd's requests until stdin closes, and returns a status for main.
 * From this call on, whatever the program prints to stdout goes to stderr. */
int replayd_serve(const replayd_target *target);

/* ---- The callback style: recording ---- */

typedef struct {
    /* Options, which may be set before replayd_record_begin. An interval of 0 means never. */
    int64_t keyframe_every; /* 60 */
    int64_t checksum_every; /* 1; the first and last step and keyframes always have one */
    int64_t state_every;    /* 0 */
    const char *metadata;   /* JSON, or NULL */
    bool attach;            /* record from the state that the game is in, without resetting it */
    int64_t first_step;     /* the step that an attached game is at */

    int64_t step; /* where the game is; read only */

    /* Private. */
    replayd_target target;
    FILE *file;
    replayd_json line;
    bool open, game_failed, has_checksum, has_state, has_input;
    char failure[128];
} replayd_recorder;

replayd_recorder replayd_make_recorder(const replayd_target *target);

/* Creates or empties a file that replayd can read while the game writes it, or gives NULL and sets errno.
 * Use it in place of fopen_s, which on Windows keeps every reader out. */
FILE *replayd_create_file(const char *path);

/* The game calls these in place of its own reset, apply_input and step. Each hands its line
 * to the system at once, so a crash loses none. After a failed write, every later call fails. */

/* Resets the game and records its first step. The file stays the caller's to close. */
const char *replayd_record_begin(replayd_recorder *recorder, FILE *file, const replayd_setup *setup);
/* Applies an input, given as JSON. One that is not JSON, or that the game refuses, is not recorded. */
const char *replayd_record_input(replayd_recorder *recorder, const char *payload);
/* Runs one step. One that fails is the recording's last, so a replay meets the same fault. */
const char *replayd_record_step(replayd_recorder *recorder);
const char *replayd_record_state(replayd_recorder *recorder);                      /* before the step's inputs */
const char *replayd_record_mark(replayd_recorder *recorder, const char *text);     /* labels the step */
const char *replayd_record_frame(replayd_recorder *recorder, double dropped_time); /* a rendered frame ended */
/* Ends the recording. It also frees, so call it after an error too. */
const char *replayd_record_close(replayd_recorder *recorder);

/* ---- Trace points, for `replayd blame` ----
 *
 * Each returns its value, or under blame another run's. A session's flight recorder keeps those of the last steps.
 * They need no special build, and count only on the thread that runs the steps. */

#define replayd_trace_int(label, value) replayd_trace_int_at(label, value, __FILE__, __LINE__, __func__)
#define replayd_trace_float(label, value) replayd_trace_float_at(label, value, __FILE__, __LINE__, __func__)

/* For a function that reports its caller's place, which a macro of the game's own hands it. */
int64_t replayd_trace_int_at(const char *label, int64_t value, const char *file, int line, const char *function);
double replayd_trace_float_at(const char *label, double value, const char *file, int line, const char *function);

#ifdef __cplusplus
}
#endif
#endif /* REPLAYD_H */

#if defined(REPLAYD_IMPLEMENTATION) && !defined(REPLAYD_IMPLEMENTED)
#define REPLAYD_IMPLEMENTED

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#ifdef _WIN32
#include <direct.h>
#include <io.h>
#include <process.h>
#include <share.h>
#include <wchar.h>
#else
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <mach-o/getsect.h>
#endif
#ifdef REPLAYD_TRACE
#include <unwind.h>
#endif
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

/* ---- XXH3-64 with the default secret and seed 0, after the xxHash specification ---- */

static const unsigned char rpd_secret[] =
    "\xb8\xfe\x6c\x39\x23\xa4\x4b\xbe\x7c\x01\x81\x2c\xf7\x21\xad\x1c"
    "\xde\xd4\x6d\xe9\x83\x90\x97\xdb\x72\x40\xa4\xa4\xb7\xb3\x67\x1f"
    "\xcb\x79\xe6\x4e\xcc\xc0\xe5\x78\x82\x5a\xd0\x7d\xcc\xff\x72\x21"
    "\xb8\x08\x46\x74\xf7\x43\x24\x8e\xe0\x35\x90\xe6\x81\x3a\x26\x4c"
    "\x3c\x28\x52\xbb\x91\xc3\x00\xcb\x88\xd0\x65\x8b\x1b\x53\x2e\xa3"
    "\x71\x64\x48\x97\xa2\x0d\xf9\x4e\x38\x19\xef\x46\xa9\xde\xac\xd8"
    "\xa8\xfa\x76\x3f\xe3\x9c\x34\x3f\xf9\xdc\xbb\xc7\xc7\x0b\x4f\x1d"
    "\x8a\x51\xe0\x4b\xcd\xb4\x59\x31\xc8\x9f\x7e\xc9\xd9\x78\x73\x64"
    "\xea\xc5\xac\x83\x34\xd3\xeb\xc3\xc5\x81\xa0\xff\xfa\x13\x63\xeb"
    "\x17\x0d\xdd\x51\xb7\xf0\xda\x49\xd3\x16\x55\x26\x29\xd4\x68\x9e"
    "\x2b\x16\xbe\x58\x7d\x47\xa1\xfc\x8f\xf8\xb8\xd1\x7a\xd0\x31\xce"
    "\x45\xcb\x3a\x8f\x95\x16\x04\x28\xaf\xd7\xfb\xca\xbb\x4b\x40\x7e";

static const uint64_t rpd_prime32 = 0x9e3779b1u, rpd_prime1 = 0x9e3779b185ebca87u, rpd_prime2 = 0xc2b2ae3d27d4eb4fu,
                      rpd_prime3 = 0x165667b19e3779f9u, rpd_low32 = 0xffffffffu;

static uint64_t rpd_swap_bytes(uint64_t value) {
    uint64_t swapped = 0;
    for (int shift = 0; shift < 64; shift += 8) swapped = swapped << 8 | (value >> shift & 0xff);
    return swapped;
}

/* Reverses the bytes on a big-endian machine. Compilers work the test out, so elsewhere it costs nothing. */
static inline uint64_t rpd_little_endian(uint64_t value) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one ? value : rpd_swap_bytes(value);
}

static inline uint64_t rpd_read64(const void *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return rpd_little_endian(value);
}

static inline void rpd_write64(void *at, uint64_t value) {
    value = rpd_little_endian(value);
    memcpy(at, &value, sizeof value);
}

static uint64_t rpd_read32(const unsigned char *at) {
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24;
}

static inline uint64_t rpd_key(size_t at) { return rpd_read64(rpd_secret + at); }

/* The two halves of the 128-bit product, xored. */
static uint64_t rpd_fold(uint64_t a, uint64_t b) {
    uint64_t outer = (a >> 32) * (b & rpd_low32);
    uint64_t middle = ((a & rpd_low32) * (b & rpd_low32) >> 32) + (outer & rpd_low32) + (a & rpd_low32) * (b >> 32);
    return a * b ^ ((a >> 32) * (b >> 32) + (outer >> 32) + (middle >> 32));
}

static uint64_t rpd_avalanche(uint64_t x) {
    x = (x ^ x >> 37) * 0x165667919e3779f9u;
    return x ^ x >> 32;
}

static uint64_t rpd_hash_short(const unsigned char *data, size_t size) {
    uint64_t x = rpd_key(56) ^ rpd_key(64);
    if (size > 8) {
        uint64_t low = rpd_key(24) ^ rpd_key(32) ^ rpd_read64(data);
        uint64_t high = rpd_key(40) ^ rpd_key(48) ^ rpd_read64(data + size - 8);
        return rpd_avalanche(size + rpd_swap_bytes(low) + high + rpd_fold(low, high));
    }
    if (size > 3) {
        x = rpd_key(8) ^ rpd_key(16) ^ (rpd_read32(data) << 32 | rpd_read32(data + size - 4));
        x = (x ^ (x << 49 | x >> 15) ^ (x << 24 | x >> 40)) * 0x9fb21c651e98df25u;
        x = (x ^ ((x >> 35) + size)) * 0x9fb21c651e98df25u;
        return x ^ x >> 28;
    }
    if (size > 0) {
        uint64_t packed = data[size - 1] | (uint64_t)size << 8;
        packed |= (uint64_t)data[0] << 16 | (uint64_t)data[size / 2] << 24;
        x = rpd_read32(rpd_secret) ^ rpd_read32(rpd_secret + 4) ^ packed;
    }
    x = (x ^ x >> 33) * rpd_prime2;
    x = (x ^ x >> 29) * rpd_prime3;
    return x ^ x >> 32;
}

static uint64_t rpd_mix(const unsigned char *data, size_t key) {
    return rpd_fold(rpd_read64(data) ^ rpd_key(key), rpd_read64(data + 8) ^ rpd_key(key + 8));
}

static uint64_t rpd_hash_medium(const unsigned char *data, size_t size) {
    uint64_t sum = size * rpd_prime1;
    if (size <= 128) {
        for (size_t i = 0; i <= (size - 1) / 32; i++) {
            sum += rpd_mix(data + 16 * i, 32 * i) + rpd_mix(data + size - 16 * (i + 1), 32 * i + 16);
        }
        return rpd_avalanche(sum);
    }
    for (size_t i = 0; i < 8; i++) sum += rpd_mix(data + 16 * i, 16 * i);
    sum = rpd_avalanche(sum);
    for (size_t i = 8; i < size / 16; i++) sum += rpd_mix(data + 16 * i, 16 * (i - 8) + 3);
    return rpd_avalanche(sum + rpd_mix(data + size - 16, 119));
}

/* Adds stripes of 64 bytes to the lanes. It takes two lanes at a time, so that their sums stay in registers. */
static void rpd_add_stripes(uint64_t *lanes, const unsigned char *data, size_t count, size_t key) {
    for (size_t lane = 0; lane < 8; lane += 2) {
        uint64_t even = lanes[lane], odd = lanes[lane + 1];
        for (size_t i = 0; i < count; i++) {
            uint64_t a = rpd_read64(data + 64 * i + 8 * lane), b = rpd_read64(data + 64 * i + 8 * lane + 8);
            uint64_t keyed_a = a ^ rpd_key(key + 8 * (i + lane)), keyed_b = b ^ rpd_key(key + 8 * (i + lane) + 8);
            even += b + (keyed_a & rpd_low32) * (keyed_a >> 32);
            odd += a + (keyed_b & rpd_low32) * (keyed_b >> 32);
        }
        lanes[lane] = even;
        lanes[lane + 1] = odd;
    }
}

static void rpd_hash_block(replayd_hasher *hasher) {
    uint64_t *lanes = hasher->lanes;
    rpd_add_stripes(lanes, hasher->window + 64, 16, 0);
    for (size_t i = 0; i < 8; i++) lanes[i] = (lanes[i] ^ lanes[i] >> 47 ^ rpd_key(128 + 8 * i)) * rpd_prime32;
    memcpy(hasher->window, hasher->window + 1024, 64);
    hasher->blocks++;
    hasher->filled = 0;
}

/* A full block waits for one more byte, because the last block is hashed differently. */
static void rpd_feed(replayd_hasher *hasher, const void *bytes, size_t size) {
    const unsigned char *data = (const unsigned char *)bytes;
    while (size > 0) {
        if (hasher->filled == 1024) rpd_hash_block(hasher);
        size_t taken = size < 1024 - hasher->filled ? size : 1024 - hasher->filled;
        memcpy(hasher->window + 64 + hasher->filled, data, taken);
        hasher->filled += taken;
        data += taken;
        size -= taken;
    }
}

void replayd_hash_reset(replayd_hasher *hasher) {
    const uint64_t lanes[8] = {
        0xc2b2ae3du, rpd_prime1, rpd_prime2, rpd_prime3,
        0x85ebca77c2b2ae63u, 0x85ebca77u, 0x27d4eb2f165667c5u, rpd_prime32,
    };
    memcpy(hasher->lanes, lanes, sizeof lanes);
    hasher->blocks = hasher->filled = 0;
}

uint64_t replayd_hash_sum(const replayd_hasher *hasher) {
    const unsigned char *block = hasher->window + 64;
    uint64_t lanes[8], total = 1024 * hasher->blocks + hasher->filled, sum = total * rpd_prime1;
    if (total <= 16) return rpd_hash_short(block, hasher->filled);
    if (total <= 240) return rpd_hash_medium(block, hasher->filled);
    memcpy(lanes, hasher->lanes, sizeof lanes);
    rpd_add_stripes(lanes, block, (hasher->filled - 1) / 64, 0);
    rpd_add_stripes(lanes, hasher->window + hasher->filled, 1, 121);
    for (size_t i = 0; i < 8; i += 2) {
        sum += rpd_fold(lanes[i] ^ rpd_key(11 + 8 * i), lanes[i + 1] ^ rpd_key(19 + 8 * i));
    }
    return rpd_avalanche(sum);
}

/* Games call this for every field. Away from the end of a block it is one store, of which `size` bytes count. */
static inline void rpd_feed_integer(replayd_hasher *hasher, uint64_t value, size_t size) {
    size_t filled = hasher->filled;
    if (filled <= 1024 - 8) {
        rpd_write64(hasher->window + 64 + filled, value);
        hasher->filled = filled + size;
        return;
    }
    unsigned char bytes[8];
    rpd_write64(bytes, value);
    rpd_feed(hasher, bytes, size);
}

/* Floats are classified by their bits, since -ffast-math takes isnan to be false. */
static const uint64_t rpd_sign = 0x8000000000000000u, rpd_infinity = 0x7ff0000000000000u;
static const uint64_t rpd_nan = 0x7ff8000000000000u;
static uint64_t rpd_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
static bool rpd_is_nan(double value) { return (rpd_bits(value) & ~rpd_sign) > rpd_infinity; }
static bool rpd_is_finite(double value) { return (rpd_bits(value) & ~rpd_sign) < rpd_infinity; }
static bool rpd_is_zero(double value) { return (rpd_bits(value) & ~rpd_sign) == 0; }
static uint64_t rpd_bits_with_one_nan(double value) { return rpd_is_nan(value) ? rpd_nan : rpd_bits(value); }

void replayd_hash_uint64(replayd_hasher *hasher, uint64_t value) { rpd_feed_integer(hasher, value, 8); }
void replayd_hash_uint32(replayd_hasher *hasher, uint32_t value) { rpd_feed_integer(hasher, value, 4); }
void replayd_hash_int(replayd_hasher *hasher, int64_t value) { rpd_feed_integer(hasher, (uint64_t)value, 8); }
void replayd_hash_bool(replayd_hasher *hasher, bool value) { rpd_feed_integer(hasher, value ? 1u : 0u, 1); }
void replayd_hash_text(replayd_hasher *hasher, const char *text) { replayd_hash_bytes(hasher, text, strlen(text)); }

void replayd_hash_float64(replayd_hasher *hasher, double value) {
    rpd_feed_integer(hasher, rpd_bits_with_one_nan(value), 8);
}

void replayd_hash_float32(replayd_hasher *hasher, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    rpd_feed_integer(hasher, (bits & 0x7fffffffu) > 0x7f800000u ? 0x7fc00000u : bits, 4);
}

void replayd_hash_bytes(replayd_hasher *hasher, const void *bytes, size_t size) {
    replayd_hash_uint64(hasher, size);
    rpd_feed(hasher, bytes, size);
}

/* ---- Growing bytes ---- */

static const replayd_buffer rpd_empty = {NULL, 0, 0, NULL};
static const char rpd_no_memory[] = "out of memory";

static void rpd_fail(replayd_buffer *buffer, const char *error) {
    if (!buffer->error) buffer->error = error;
}

static bool rpd_set_capacity(replayd_buffer *buffer, size_t capacity) {
    char *data = (char *)realloc(buffer->data, capacity);
    if (!data) return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

/* Makes room for more bytes and a NUL. */
static bool rpd_reserve(replayd_buffer *buffer, size_t size) {
    if (buffer->error) return false;
    if (size < buffer->capacity - buffer->size) return true;
    bool is_possible = size < SIZE_MAX / 4 && buffer->size < SIZE_MAX / 8;
    if (is_possible && rpd_set_capacity(buffer, 2 * (buffer->size + size) + 64)) return true;
    buffer->error = rpd_no_memory;
    return false;
}

void replayd_append(replayd_buffer *buffer, const void *bytes, size_t size) {
    if (size == 0 || !rpd_reserve(buffer, size)) return;
    memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

static void rpd_print(replayd_buffer *buffer, const char *text) { replayd_append(buffer, text, strlen(text)); }

/* Takes the other's error too. */
static void rpd_append_buffer(replayd_buffer *buffer, const replayd_buffer *other) {
    rpd_fail(buffer, other->error);
    replayd_append(buffer, other->data, other->size);
}

static const char *rpd_text(const replayd_buffer *buffer) { return buffer->size > 0 ? buffer->data : ""; }

/* Starts again, in the same memory. */
static void rpd_clear(replayd_buffer *buffer) {
    buffer->size = 0;
    buffer->error = NULL;
}

static void rpd_free(replayd_buffer *buffer) {
    free(buffer->data);
    *buffer = rpd_empty;
}

/* A buffer also serves as an array of one type. */
#define RPD_ITEMS(type, buffer) ((type *)(void *)(buffer).data)
#define RPD_COUNT(type, buffer) ((buffer).size / sizeof(type))

/* ---- Reading JSON. Each rpd_skip function returns the end of what it skipped, or NULL if that is not valid. ---- */

enum { RPD_MAX_NESTING = 1000, RPD_REQUEST_NESTING = RPD_MAX_NESTING + 4 };
static const replayd_value rpd_missing = {REPLAYD_MISSING, NULL, NULL};

static bool rpd_is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
static bool rpd_is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *rpd_skip_space(const char *at, const char *end) {
    while (at < end && rpd_is_space(*at)) at++;
    return at;
}

static const char *rpd_skip_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && rpd_is_digit(*at)) at++;
    return at > start ? at : NULL;
}

static const char *rpd_skip_number(const char *at, const char *end) {
    if (at < end && *at == '-') at++;
    at = at < end && *at == '0' ? at + 1 : rpd_skip_digits(at, end);
    if (at && at < end && *at == '.') at = rpd_skip_digits(at + 1, end);
    if (at && at < end && (*at == 'e' || *at == 'E')) {
        if (++at < end && (*at == '+' || *at == '-')) at++;
        at = rpd_skip_digits(at, end);
    }
    return at;
}

static const char *rpd_skip_utf8(const char *at, const char *end) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t code = (unsigned char)*at;
    if (code < 0x80) return at + 1;
    int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
    if (code < 0xc0 || code > 0xf4 || end - at <= more) return NULL;
    code &= 0x3fu >> more;
    for (int i = 1; i <= more; i++) {
        if ((at[i] & 0xc0) != 0x80) return NULL;
        code = code << 6 | (uint32_t)(at[i] & 0x3f);
    }
    return code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? NULL : at + more + 1;
}

/* Returns the UTF-16 unit of a \uXXXX escape, or -1. */
static long rpd_escaped_unit(const char *at, const char *end) {
    long unit = 0;
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u') return -1;
    for (int i = 2; i < 6; i++) {
        int letter = (at[i] | 0x20) - 'a';
        if (!rpd_is_digit(at[i]) && (letter < 0 || letter > 5)) return -1;
        unit = unit * 16 + (rpd_is_digit(at[i]) ? at[i] - '0' : letter + 10);
    }
    return unit;
}

static const char rpd_escapes[] = "\"\\/bfnrt", rpd_escaped[] = "\"\\/\b\f\n\r\t";

static const char *rpd_skip_string(const char *at, const char *end) {
    if (at == end || *at++ != '"') return NULL;
    while (at && at < end && (unsigned char)*at >= ' ') {
        if (*at == '"') return at + 1;
        if (*at != '\\') at = rpd_skip_utf8(at, end);
        else if (end - at > 1 && at[1] && strchr(rpd_escapes, at[1])) at += 2;
        else at = rpd_escaped_unit(at, end) < 0 ? NULL : at + 6;
    }
    return NULL;
}

static const char *rpd_skip_word(const char *at, const char *end, const char *word) {
    size_t size = strlen(word);
    return (size_t)(end - at) >= size && memcmp(at, word, size) == 0 ? at + size : NULL;
}

static replayd_value rpd_scan(const char *at, const char *end, int nesting);

static const char *rpd_skip_container(const char *at, const char *end, char closer, int nesting) {
    if (nesting == 0) return NULL;
    at = rpd_skip_space(at + 1, end);
    if (at < end && *at == closer) return at + 1;
    for (;;) {
        if (closer == '}') {
            at = rpd_skip_string(rpd_skip_space(at, end), end);
            if (at) at = rpd_skip_word(rpd_skip_space(at, end), end, ":");
        }
        if (at) at = rpd_scan(at, end, nesting - 1).end;
        if (!at || (at = rpd_skip_space(at, end)) == end) return NULL;
        if (*at == closer) return at + 1;
        if (*at++ != ',') return NULL;
    }
}

/* Returns the first value from at onward. */
static replayd_value rpd_scan(const char *at, const char *end, int nesting) {
    replayd_value value = rpd_missing;
    value.start = at = rpd_skip_space(at, end);
    switch (at < end ? *at : '\0') {
    case '{': value.kind = REPLAYD_OBJECT, value.end = rpd_skip_container(at, end, '}', nesting); break;
    case '[': value.kind = REPLAYD_ARRAY, value.end = rpd_skip_container(at, end, ']', nesting); break;
    case '"': value.kind = REPLAYD_STRING, value.end = rpd_skip_string(at, end); break;
    case 't': value.kind = REPLAYD_BOOL, value.end = rpd_skip_word(at, end, "true"); break;
    case 'f': value.kind = REPLAYD_BOOL, value.end = rpd_skip_word(at, end, "false"); break;
    case 'n': value.kind = REPLAYD_NULL, value.end = rpd_skip_word(at, end, "null"); break;
    default: value.kind = REPLAYD_NUMBER, value.end = rpd_skip_number(at, end);
    }
    return value.end ? value : rpd_missing;
}

static replayd_value rpd_parse(const char *at, const char *end, int nesting) {
    replayd_value value = rpd_scan(at, end, nesting);
    return value.end && rpd_skip_space(value.end, end) == end ? value : rpd_missing;
}

replayd_value replayd_parse(const char *text) {
    return text ? rpd_parse(text, text + strlen(text), RPD_MAX_NESTING) : rpd_missing;
}

/* Returns the value after the bracket, colon or comma that comes next in a container. */
static replayd_value rpd_following(const char *at, replayd_value container) {
    return rpd_scan(rpd_skip_space(at, container.end) + 1, container.end, RPD_REQUEST_NESTING);
}

replayd_value replayd_get(replayd_value object, const char *key) {
    replayd_value found = rpd_missing;
    if (object.kind != REPLAYD_OBJECT) return found;
    for (replayd_value name = rpd_following(object.start, object); name.end;) {
        replayd_value member = rpd_following(name.end, object);
        if (replayd_equals(name, key)) found = member; /* The last counts, as in Go and JavaScript. */
        name = rpd_following(member.end, object);
    }
    return found;
}

replayd_value replayd_next(replayd_value array, replayd_value item) {
    return array.kind == REPLAYD_ARRAY && item.end ? rpd_following(item.end, array) : rpd_missing;
}

replayd_value replayd_at(replayd_value array, size_t index) {
    replayd_value item = array.kind == REPLAYD_ARRAY ? rpd_following(array.start, array) : rpd_missing;
    for (; index > 0 && item.end; index--) item = replayd_next(array, item);
    return item;
}

/* strtod wants the locale's decimal point, so it gets none: 1.25 goes in as 125e-2. */
double replayd_number(replayd_value value, double fallback) {
    enum { kept = 780 }; /* Later digits affect the rounding only by not all being 0. */
    char text[kept + 32];
    int size = 0;
    long long exponent = 0;
    bool in_fraction = false, inexact = false;
    const char *at = value.start;
    if (value.kind != REPLAYD_NUMBER) return fallback;
    text[size++] = *at == '-' ? *at++ : '+';
    text[size++] = '0';
    for (; at < value.end && *at != 'e' && *at != 'E'; at++) {
        if (*at == '.') {
            in_fraction = true;
            continue;
        }
        if (in_fraction) exponent--;
        if (size == kept) exponent++, inexact = inexact || *at != '0';
        else if (size > 2 || *at != '0') text[size++] = *at;
    }
    if (inexact) text[size++] = '1', exponent--;
    if (at < value.end) {
        long long written = 0;
        for (const char *digit = at; digit < value.end; digit++) {
            if (rpd_is_digit(*digit) && written < 1000000000000) written = written * 10 + (*digit - '0');
        }
        exponent += at[1] == '-' ? -written : written;
    }
    snprintf(text + size, sizeof text - (size_t)size, "e%lld", exponent);
    double number = strtod(text, NULL);
    return rpd_is_finite(number) ? number : fallback;
}

/* Reads digits exactly, and a spelling such as 1e3 or 12.0 where a double is exact. */
static bool rpd_integer(replayd_value value, bool *negative, uint64_t *magnitude) {
    if (value.kind != REPLAYD_NUMBER) return false;
    *negative = *value.start == '-';
    if (*negative) value.start++;
    *magnitude = 0;
    if (rpd_skip_digits(value.start, value.end) != value.end) {
        double number = replayd_number(value, 0.5);
        if (number >= 9007199254740992.0) return false;
        *magnitude = (uint64_t)number;
        return (double)*magnitude >= number;
    }
    for (const char *at = value.start; at < value.end; at++) {
        uint64_t digit = (uint64_t)(*at - '0');
        if (*magnitude > (UINT64_MAX - digit) / 10) return false;
        *magnitude = *magnitude * 10 + digit;
    }
    return true;
}

int64_t replayd_int(replayd_value value, int64_t fallback) {
    bool negative;
    uint64_t magnitude;
    if (!rpd_integer(value, &negative, &magnitude) || magnitude > (negative ? rpd_sign : rpd_sign - 1)) return fallback;
    return negative && magnitude > 0 ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
}

uint64_t replayd_uint(replayd_value value, uint64_t fallback) {
    bool negative;
    uint64_t magnitude;
    return rpd_integer(value, &negative, &magnitude) && (!negative || magnitude == 0) ? magnitude : fallback;
}

bool replayd_bool(replayd_value value, bool fallback) {
    return value.kind == REPLAYD_BOOL ? *value.start == 't' : fallback;
}

/* Decodes the byte or escape at *at in a valid string, moves past it, and returns the size of its UTF-8. */
static size_t rpd_unescape(const char **at, const char *end, char bytes[4]) {
    long code = rpd_escaped_unit(*at, end);
    if (code < 0) {
        bytes[0] = *(*at)++;
        if (bytes[0] == '\\') bytes[0] = rpd_escaped[strchr(rpd_escapes, *(*at)++) - rpd_escapes];
        return 1;
    }
    *at += 6;
    if (code >= 0xd800 && code < 0xe000) {
        long low = rpd_escaped_unit(*at, end);
        bool paired = code < 0xdc00 && low >= 0xdc00 && low < 0xe000;
        code = paired ? 0x10000 + (code - 0xd800) * 0x400 + (low - 0xdc00) : 0xfffd;
        if (paired) *at += 6;
    }
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(size == 1 ? code : (0xf00 >> size & 0xff) | code);
    return size;
}

bool replayd_string(replayd_value value, char *text, size_t capacity) {
    size_t size = 0;
    if (capacity == 0) return false;
    bool fits = value.kind == REPLAYD_STRING;
    for (const char *at = fits ? value.start + 1 : NULL; fits && at < value.end - 1;) {
        char bytes[4];
        size_t count = rpd_unescape(&at, value.end, bytes);
        fits = size + count < capacity && bytes[0] != '\0';
        if (fits) memcpy(text + size, bytes, count);
        size += count;
    }
    text[fits ? size : 0] = '\0';
    return fits;
}

bool replayd_equals(replayd_value value, const char *text) {
    if (value.kind != REPLAYD_STRING) return false;
    for (const char *at = value.start + 1; at < value.end - 1;) {
        char bytes[4];
        size_t count = rpd_unescape(&at, value.end, bytes);
        for (size_t i = 0; i < count; i++, text++) {
            if (*text == '\0' || *text != bytes[i]) return false;
        }
    }
    return *text == '\0';
}

/* ---- Writing JSON ---- */

static void rpd_quote(replayd_buffer *buffer, const char *text, size_t size) {
    const char *end = text + size, *unwritten = text;
    rpd_print(buffer, "\"");
    while (text < end) {
        const char *next = rpd_skip_utf8(text, end);
        bool is_quote = *text == '"' || *text == '\\';
        if (next && !is_quote && (unsigned char)*text >= ' ') {
            text = next;
            continue;
        }
        char escape[8];
        snprintf(escape, sizeof escape, is_quote ? "\\%c" : "\\u%04x", (unsigned char)*text);
        replayd_append(buffer, unwritten, (size_t)(text - unwritten));
        rpd_print(buffer, escape);
        unwritten = ++text;
    }
    replayd_append(buffer, unwritten, (size_t)(end - unwritten));
    rpd_print(buffer, "\"");
}

void replayd_json_init(replayd_json *json) { memset(json, 0, sizeof *json); }

void replayd_json_free(replayd_json *json) {
    free(json->text.data);
    replayd_json_init(json);
}

const char *replayd_json_text(replayd_json *json) {
    if (json->depth > 0) rpd_fail(&json->text, "an object or array has no replayd_put_end");
    return json->text.error ? NULL : json->text.data;
}

/* Starts again, in the same memory. */
static void rpd_json_clear(replayd_json *json) {
    rpd_clear(&json->text);
    json->depth = 0;
}

/* Writes the comma and the key, and then the start of a value. */
static void rpd_put(replayd_json *json, const char *key, const char *start) {
    replayd_buffer *text = &json->text;
    bool in_object = json->depth > 0 && json->closers[json->depth - 1] == '}';
    if (in_object && !key) rpd_fail(text, "a member of an object was put without a key");
    if (!in_object && key) rpd_fail(text, "a value outside an object was put with a key");
    if (json->depth == 0 && text->size > 0) rpd_fail(text, "a value was put after the last replayd_put_end");
    if (text->size > 0 && !strchr("{[", text->data[text->size - 1])) rpd_print(text, ",");
    if (key) {
        rpd_quote(text, key, strlen(key));
        rpd_print(text, ":");
    }
    rpd_print(text, start);
}

static void rpd_open(replayd_json *json, const char *key, const char *opener, char closer) {
    rpd_put(json, key, opener);
    if (json->depth == sizeof json->closers) rpd_fail(&json->text, "objects and arrays are nested too deeply");
    else json->closers[json->depth++] = closer;
}

void replayd_put_object(replayd_json *json, const char *key) { rpd_open(json, key, "{", '}'); }
void replayd_put_array(replayd_json *json, const char *key) { rpd_open(json, key, "[", ']'); }
void replayd_put_bool(replayd_json *json, const char *key, bool value) { rpd_put(json, key, value ? "true" : "false"); }

void replayd_put_end(replayd_json *json) {
    if (json->depth == 0) rpd_fail(&json->text, "replayd_put_end has no object or array to end");
    else replayd_append(&json->text, &json->closers[--json->depth], 1);
}

void replayd_put_number(replayd_json *json, const char *key, double value) {
    char text[64], *to = text;
    if (!rpd_is_finite(value)) {
        const char *infinity = rpd_bits(value) & rpd_sign ? "-Infinity" : "Infinity";
        replayd_put_string(json, key, rpd_is_nan(value) ? "NaN" : infinity);
        return;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (digits == 17 || rpd_bits(strtod(text, NULL)) == rpd_bits(value)) break;
    }
    /* Whatever is left over is the locale's decimal point, which may be several bytes. */
    for (const char *at = text; *at; at++) {
        if (strchr("0123456789+-e", *at)) *to++ = *at;
        else if (to[-1] != '.') *to++ = '.';
    }
    *to = '\0';
    rpd_put(json, key, text);
}

void replayd_put_int(replayd_json *json, const char *key, int64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)value);
    rpd_put(json, key, text);
}

void replayd_put_uint(replayd_json *json, const char *key, uint64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%llu", (unsigned long long)value);
    rpd_put(json, key, text);
}

void replayd_put_checksum(replayd_json *json, const char *key, uint64_t checksum) {
    char text[24];
    snprintf(text, sizeof text, "\"%016llx\"", (unsigned long long)checksum);
    rpd_put(json, key, text);
}

void replayd_put_string(replayd_json *json, const char *key, const char *text) {
    rpd_put(json, key, text ? "" : "null");
    if (text) rpd_quote(&json->text, text, strlen(text));
}

/* Ends the object that is a whole line. */
static void rpd_end_line(replayd_json *line) {
    replayd_put_end(line);
    rpd_print(&line->text, "\n");
}

/* Copies a value onto one line. In valid JSON a line break can only be white space. */
static void rpd_put_value(replayd_json *json, const char *key, replayd_value value) {
    rpd_put(json, key, value.end ? "" : "null");
    for (const char *at = value.start; at != value.end; at++) {
        if (*at != '\r' && *at != '\n') replayd_append(&json->text, at, 1);
    }
}

/* ---- Base64 ---- */

static const char rpd_base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void rpd_put_base64(replayd_json *json, const char *key, const void *bytes, size_t size) {
    const unsigned char *data = (const unsigned char *)bytes;
    rpd_put(json, key, "\"");
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        char digits[4];
        for (size_t i = 0; i < 3; i++) group = group << 8 | (at + i < size ? data[at + i] : 0u);
        for (size_t i = 0; i < 4; i++) digits[i] = at + i <= size ? rpd_base64[group >> (18 - 6 * i) & 63] : '=';
        replayd_append(&json->text, digits, 4);
    }
    rpd_print(&json->text, "\"");
}

static bool rpd_read_base64(replayd_value value, replayd_buffer *bytes) {
    uint32_t group = 0;
    int bits = 0;
    bool padded = false;
    if (value.kind != REPLAYD_STRING) return false;
    for (const char *at = value.start + 1; at < value.end - 1;) {
        char c[4];
        rpd_unescape(&at, value.end, c);
        const char *digit = (const char *)memchr(rpd_base64, c[0], 64);
        if (c[0] == '=') {
            padded = true;
            continue;
        }
        if (!digit || padded) return false;
        group = group << 6 | (uint32_t)(digit - rpd_base64);
        if ((bits += 6) >= 8) {
            unsigned char byte = (unsigned char)(group >> (bits -= 8));
            replayd_append(bytes, &byte, 1);
        }
    }
    return bits < 6;
}

/* ---- Drawing ---- */

/* Without keys, the numbers are points. */
static void rpd_draw(replayd_json *shapes, const char *kind, const char *const *keys, const double *numbers,
                     size_t count, const char *text, const replayd_style *style) {
    for (size_t i = 0; i < count; i++) {
        if (!rpd_is_finite(numbers[i])) return;
    }
    replayd_put_object(shapes, NULL);
    replayd_put_string(shapes, "kind", kind);
    if (!keys) replayd_put_array(shapes, "points");
    for (size_t i = 0; i < count; i++) replayd_put_number(shapes, keys ? keys[i] : NULL, numbers[i]);
    if (!keys) replayd_put_end(shapes);
    if (text) replayd_put_string(shapes, "text", text);
    if (style && style->color) replayd_put_string(shapes, "color", style->color);
    if (style && style->entity) replayd_put_string(shapes, "entity", style->entity);
    if (style && style->outline) replayd_put_bool(shapes, "outline", true);
    replayd_put_end(shapes);
}

void replayd_draw_circle(replayd_json *shapes, double x, double y, double radius, const replayd_style *style) {
    const char *const keys[] = {"x", "y", "radius"};
    const double numbers[] = {x, y, radius};
    rpd_draw(shapes, "circle", keys, numbers, 3, NULL, style);
}

void replayd_draw_rect(replayd_json *shapes, double x, double y, double width, double height, double angle,
                       const replayd_style *style) {
    const char *const keys[] = {"x", "y", "width", "height", "angle"};
    const double numbers[] = {x, y, width, height, angle};
    rpd_draw(shapes, "rect", keys, numbers, 5, NULL, style);
}

void replayd_draw_text(replayd_json *shapes, double x, double y, double height, const char *text,
                       const replayd_style *style) {
    const char *const keys[] = {"x", "y", "height"};
    const double numbers[] = {x, y, height};
    rpd_draw(shapes, "text", keys, numbers, 3, text, style);
}

void replayd_draw_line(replayd_json *shapes, const double *points, size_t point_count, const replayd_style *style) {
    rpd_draw(shapes, "line", NULL, points, 2 * point_count, NULL, style);
}

void replayd_draw_polygon(replayd_json *shapes, const double *points, size_t point_count, const replayd_style *style) {
    rpd_draw(shapes, "polygon", NULL, points, 2 * point_count, NULL, style);
}

/* ---- The build: a hash of the executable and of the libraries that came with it ----
 *
 * The system's libraries are left out, because a live game loads drivers that a target does not.
 * Each rpd_hash_modules adds up one hash for each file, and gives false if it cannot have them all. */

#if defined(__linux__) || defined(__APPLE__)
/* Hashes the 16 bytes after a marker. They hold the linker's own hash, which spares reading a large file. */
static bool rpd_add_link_id(uint64_t *sum, const char *marker, const char *data, size_t size) {
    for (size_t at = 0; at + 8 + 16 <= size; at += 4) {
        if (memcmp(data + at, marker, 8) != 0) continue;
        *sum += rpd_hash_short((const unsigned char *)data + at + 8, 16);
        return true;
    }
    return false;
}
#endif

#if defined(__linux__) || defined(_WIN32)
/* A word at a time, since replayd_hasher is slow in a build without optimization. */
static bool rpd_add_file(uint64_t *sum, FILE *file) {
    uint64_t words[2048], hash = rpd_prime2;
    for (size_t size = sizeof words; size == sizeof words;) {
        memset(words, 0, sizeof words);
        size = fread(words, 1, sizeof words, file);
        for (size_t i = 0; i < (size + 7) / 8; i++) hash = ((hash << 31 | hash >> 33) ^ words[i]) * rpd_prime1;
    }
    *sum += rpd_avalanche(hash);
    return !ferror(file);
}
#endif

#if defined(__linux__)
static bool rpd_add_elf(uint64_t *sum, const char *path) {
    char start[4096];
    FILE *file = fopen(path, "rb"); /* The path of a file that was replaced ends in " (deleted)", so this fails. */
    if (!file) return false;
    bool added = rpd_add_link_id(sum, "\3\0\0\0GNU", start, fread(start, 1, sizeof start, file)); /* NT_GNU_BUILD_ID */
    if (!added) added = fseek(file, 0, SEEK_SET) == 0 && rpd_add_file(sum, file);
    fclose(file);
    return added;
}

static bool rpd_is_system_file(const char *path) {
    const char *const folders[] = {"/lib", "/usr/lib", "/dev/", "/memfd:"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) == 0) return true;
    }
    return false;
}

static bool rpd_hash_modules(uint64_t *sum, uintptr_t step) {
    char line[4400], access[5];
    unsigned long long start, end;
    bool has_step = false, readable = true;
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) return false;
    while (readable && fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = 0;
        const char *path = strchr(line, '/');
        if (!path || sscanf(line, "%llx-%llx %4s", &start, &end, access) != 3 || access[2] != 'x') continue;
        bool holds_step = start <= step && step < end;
        if (holds_step || !rpd_is_system_file(path)) readable = rpd_add_elf(sum, path);
        has_step = has_step || holds_step;
    }
    fclose(maps);
    return readable && has_step;
}
#elif defined(__APPLE__)
static bool rpd_hash_modules(uint64_t *sum, uintptr_t step) {
    (void)step;
    for (uint32_t i = 0; i < _dyld_image_count(); i++) {
        const struct mach_header *header = _dyld_get_image_header(i);
        const char *path = _dyld_get_image_name(i);
        if (!header || !path) return false;
        if (strncmp(path, "/usr/lib/", 9) == 0 || strncmp(path, "/System/", 8) == 0) continue;
        size_t size = sizeof(struct mach_header_64) + header->sizeofcmds;
        if (!rpd_add_link_id(sum, "\x1b\0\0\0\x18\0\0", (const char *)header, size)) return false; /* LC_UUID */
    }
    return true;
}
#elif defined(_WIN32)
/* Declared here because windows.h takes names that games use, such as Rectangle. */
#ifdef __cplusplus
extern "C" {
#endif
struct HINSTANCE__;
__declspec(dllimport) unsigned long __stdcall GetModuleFileNameW(struct HINSTANCE__ *module, wchar_t *path,
                                                                 unsigned long capacity);
__declspec(dllimport) int __stdcall GetModuleHandleExW(unsigned long flags, const wchar_t *name,
                                                       struct HINSTANCE__ **module);
int __stdcall K32EnumProcessModules(void *process, struct HINSTANCE__ **modules, unsigned long size,
                                    unsigned long *needed);
#ifdef __cplusplus
}
#endif

static bool rpd_hash_modules(uint64_t *sum, uintptr_t step) {
    enum { max_modules = 1024, max_path = 1024, by_address_and_uncounted = 6 };
    struct HINSTANCE__ *modules[max_modules], *step_module;
    wchar_t executable[max_path], path[max_path];
    unsigned long size;
    void *this_process = (void *)(intptr_t)-1;
    if (!K32EnumProcessModules(this_process, modules, sizeof modules, &size) || size > sizeof modules) return false;
    if (!GetModuleHandleExW(by_address_and_uncounted, (const wchar_t *)step, &step_module)) return false;
    if (!GetModuleFileNameW(NULL, executable, max_path) || !wcsrchr(executable, L'\\')) return false;
    size_t folder_length = (size_t)(wcsrchr(executable, L'\\') - executable) + 1;
    for (size_t i = 0; i < size / sizeof *modules; i++) {
        if (!GetModuleFileNameW(modules[i], path, max_path)) return false;
        if (modules[i] != step_module && _wcsnicmp(path, executable, folder_length) != 0) continue;
        FILE *file = _wfsopen(path, L"rb", _SH_DENYNO);
        if (!file) return false;
        bool added = rpd_add_file(sum, file);
        fclose(file);
        if (!added) return false;
    }
    return true;
}
#else
static bool rpd_hash_modules(uint64_t *sum, uintptr_t step) {
    (void)sum;
    (void)step;
    return false;
}
#endif

/* `step` is the address of some of the game's code. The build is "" if it cannot be worked out. */
static void rpd_find_build(uintptr_t step, char build[17]) {
    uint64_t sum = 0;
    replayd_hasher hasher;
    build[0] = '\0';
    if (!rpd_hash_modules(&sum, step)) return;
    replayd_hash_reset(&hasher);
    replayd_hash_uint64(&hasher, sum);
#ifdef __GLIBC__
    replayd_hash_text(&hasher, gnu_get_libc_version()); /* It decides the last bit of sin and exp. */
#endif
    snprintf(build, 17, "%016llx", (unsigned long long)replayd_hash_sum(&hasher));
}

/* ---- Files and the process, on Windows and on POSIX systems ---- */

#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4996) /* getenv, strerror and _sopen */
#endif

#ifdef _WIN32
#define RPD_POSIX(name) _##name
static const char rpd_null_device[] = "NUL";

static void rpd_prepare_descriptor(int descriptor) { (void)_setmode(descriptor, _O_BINARY); }
static void rpd_unset_variable(void) { (void)_putenv("REPLAYD_TARGET="); }
static void rpd_local_time(time_t now, struct tm *local) { (void)localtime_s(local, &now); }
static bool rpd_is_separator(char c) { return c == '/' || c == '\\'; }
static int rpd_make_folder(const char *path) { return _mkdir(path); }

static int rpd_create(const char *path, bool replace) {
    int flags = _O_WRONLY | _O_CREAT | _O_BINARY | _O_NOINHERIT | (replace ? _O_TRUNC : _O_EXCL);
    return _sopen(path, flags, _SH_DENYWR, _S_IREAD | _S_IWRITE);
}
#else
#define RPD_POSIX(name) name
static const char rpd_null_device[] = "/dev/null";

/* With -std=c99 or an old POSIX level, the system's headers hide these. */
#if !defined(__cplusplus) && (defined(__STRICT_ANSI__) || (defined(_POSIX_C_SOURCE) && _POSIX_C_SOURCE < 200112L))
int unsetenv(const char *name);
struct tm *localtime_r(const time_t *now, struct tm *local);
#endif

/* Keeps it from the programs that the game starts. */
static void rpd_prepare_descriptor(int descriptor) { (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC); }
static void rpd_unset_variable(void) { (void)unsetenv("REPLAYD_TARGET"); }
static void rpd_local_time(time_t now, struct tm *local) { (void)localtime_r(&now, local); }
static bool rpd_is_separator(char c) { return c == '/'; }
static int rpd_make_folder(const char *path) { return mkdir(path, 0777); }

static int rpd_create(const char *path, bool replace) {
    int descriptor = open(path, O_WRONLY | O_CREAT | (replace ? O_TRUNC : O_EXCL), 0666);
    if (descriptor >= 0) rpd_prepare_descriptor(descriptor);
    return descriptor;
}
#endif

static const char *rpd_system_error(void) { return strerror(errno); }

/* Tells whether replayd started this process, and keeps the game's own children from thinking the same. */
static bool rpd_take_target_variable(void) {
    const char *value = getenv("REPLAYD_TARGET");
    if (!value || strcmp(value, "1") != 0) return false;
    rpd_unset_variable();
    return true;
}

/* Opens the file with the first trace's plan. `file` is left NULL if replayd named none. */
static bool rpd_open_plan(FILE **file) {
#ifdef _WIN32
    const wchar_t *path = _wgetenv(L"REPLAYD_TRACE");
    *file = path && path[0] ? _wfsopen(path, L"rb", _SH_DENYNO) : NULL;
#else
    const char *path = getenv("REPLAYD_TRACE");
    *file = path && path[0] ? fopen(path, "rb") : NULL;
#endif
    return *file || !path || !path[0];
}

/* Moves stdin and stdout to descriptors of their own. The game then reads nothing, and prints to stderr. */
static bool rpd_claim_streams(int *requests, int *answers) {
    *requests = RPD_POSIX(dup)(0);
    *answers = RPD_POSIX(dup)(1);
    if (*requests < 0 || *answers < 0 || RPD_POSIX(dup2)(2, 1) < 0) return false;
    rpd_prepare_descriptor(*requests);
    rpd_prepare_descriptor(*answers);
    int nothing = RPD_POSIX(open)(rpd_null_device, O_RDONLY);
    if (nothing >= 0) {
        (void)RPD_POSIX(dup2)(nothing, 0);
        RPD_POSIX(close)(nothing);
    }
    fflush(stdout);
    setvbuf(stdout, NULL, _IONBF, 0); /* so that the last print before a crash reaches the log */
    return true;
}

#ifdef _MSC_VER
#pragma warning(pop)
#endif

/* Makes the folders that a file is in. A failure shows when the file is created. */
static void rpd_make_folders(char *path) {
    for (char *at = path; *at; at++) {
        char separator = *at;
        if (!rpd_is_separator(separator)) continue;
        *at = '\0';
        (void)rpd_make_folder(path);
        *at = separator;
    }
}

static bool rpd_write_all(int descriptor, const char *data, size_t size) {
    while (size > 0) {
        unsigned piece = size < 1u << 20 ? (unsigned)size : 1u << 20;
        ptrdiff_t written = RPD_POSIX(write)(descriptor, data, piece);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return false;
        data += written;
        size -= (size_t)written;
    }
    return true;
}

/* Reads lines from a descriptor. The bytes from `next` to `filled` are read, but in no line yet. */
typedef struct {
    int descriptor;
    bool ended;
    size_t next, filled;
    char bytes[4096];
} rpd_reader;

/* Reads up to a line feed or the end. It returns false if there was nothing left. */
static bool rpd_read_line(rpd_reader *reader, replayd_buffer *line) {
    rpd_clear(line);
    while (!reader->ended) {
        const char *start = reader->bytes + reader->next;
        const char *feed = (const char *)memchr(start, '\n', reader->filled - reader->next);
        size_t size = feed ? (size_t)(feed - start) : reader->filled - reader->next;
        replayd_append(line, start, size);
        if (feed) {
            reader->next += size + 1;
            return true;
        }
        ptrdiff_t count = RPD_POSIX(read)(reader->descriptor, reader->bytes, sizeof reader->bytes);
        reader->ended = count == 0 || (count < 0 && errno != EINTR);
        reader->next = 0;
        reader->filled = count > 0 ? (size_t)count : 0;
    }
    return line->size > 0;
}

/* ---- Names, each kept once ---- */

/* The letters of docs/session-rules.md, and one for keys. */
enum {
    RPD_INT = 'i', RPD_UINT = 'u', RPD_FLOAT = 'f', RPD_BOOL = 'b', RPD_TEXT = 't', RPD_BYTES = 'y',
    RPD_GROUP = 'g', RPD_ITEM = 'l', RPD_NAMED_ITEM = 'n', RPD_END = 'e', RPD_KEY = 'k'
};

/* A series of calls in describe: their words, and each one's name as a uint32_t number. */
typedef struct {
    replayd_buffer words, names;
} rpd_tape;

/* What the calls with one letter and one text share. A text's key is what they share whatever their letter. */
typedef struct rpd_name {
    char letter;
    uint32_t number;
    const char *text;
    uint64_t tag;
    struct rpd_name *next, *other_next; /* the last two names that followed this one */
    struct rpd_name *key;

    /* Only in a key. */
    rpd_tape part;
    uint64_t part_checksum;
    size_t last_call;   /* for the state's writer */
    size_t input_calls; /* in the step that is under way */
} rpd_name;

typedef struct {
    replayd_buffer by_number; /* of rpd_name * */
    rpd_name **by_tag;        /* a hash table with linear probing, at most half full */
    size_t slot_count;        /* a power of 2 */
} rpd_names;

static rpd_name **rpd_find_slot(const rpd_names *names, uint64_t tag, char letter, const char *text) {
    for (size_t at = (size_t)tag;; at++) {
        rpd_name **slot = &names->by_tag[at & (names->slot_count - 1)];
        if (!*slot || ((*slot)->letter == letter && strcmp((*slot)->text, text) == 0)) return slot;
    }
}

static bool rpd_make_room_for_name(rpd_names *names) {
    size_t count = RPD_COUNT(rpd_name *, names->by_number);
    if (2 * count < names->slot_count) return true;
    size_t slot_count = count > 0 ? 2 * names->slot_count : 64;
    rpd_name **slots = (rpd_name **)calloc(slot_count, sizeof *slots);
    if (!slots) return false;
    free(names->by_tag);
    names->by_tag = slots;
    names->slot_count = slot_count;
    for (size_t i = 0; i < count; i++) {
        rpd_name *name = RPD_ITEMS(rpd_name *, names->by_number)[i];
        *rpd_find_slot(names, name->tag, name->letter, name->text) = name;
    }
    return true;
}

static uint64_t rpd_tag(char letter, const char *text) {
    replayd_hasher hasher;
    replayd_hash_reset(&hasher);
    rpd_feed(&hasher, &letter, 1);
    rpd_feed(&hasher, text, strlen(text));
    return replayd_hash_sum(&hasher);
}

/* Finds a name or adds it. It gives NULL if there is no memory. */
static rpd_name *rpd_intern(rpd_names *names, char letter, const char *text) {
    uint64_t tag = rpd_tag(letter, text);
    rpd_name *name = names->by_tag ? *rpd_find_slot(names, tag, letter, text) : NULL;
    if (name) return name;

    rpd_name *key = letter == RPD_KEY ? NULL : rpd_intern(names, RPD_KEY, text);
    if (letter != RPD_KEY && !key) return NULL;
    if (!rpd_make_room_for_name(names) || !rpd_reserve(&names->by_number, sizeof name)) return NULL;
    size_t size = strlen(text) + 1;
    name = (rpd_name *)calloc(1, sizeof *name + size);
    if (!name) return NULL;
    name->letter = letter;
    name->number = (uint32_t)RPD_COUNT(rpd_name *, names->by_number);
    name->text = (const char *)memcpy(name + 1, text, size);
    name->tag = tag;
    name->next = name->other_next = name;
    name->key = key;
    replayd_append(&names->by_number, &name, sizeof name);
    *rpd_find_slot(names, tag, letter, text) = name;
    return name;
}

static void rpd_free_tape(rpd_tape *tape) {
    rpd_free(&tape->words);
    rpd_free(&tape->names);
}

static void rpd_free_names(rpd_names *names) {
    for (size_t i = 0; i < RPD_COUNT(rpd_name *, names->by_number); i++) {
        rpd_name *name = RPD_ITEMS(rpd_name *, names->by_number)[i];
        rpd_free_tape(&name->part);
        free(name);
    }
    rpd_free(&names->by_number);
    free(names->by_tag);
    names->by_tag = NULL;
}

/* ---- The sites of docs/trace-protocol.md. They last as long as the process. ---- */

#ifdef _MSC_VER
#define RPD_THREAD_LOCAL __declspec(thread)
#else
#define RPD_THREAD_LOCAL __thread
#endif

/* The compiler adds no hooks to a function with this. It does to the rest of the header, whose sites replayd drops. */
#if !defined(REPLAYD_TRACE)
#define RPD_UNHOOKED
#elif defined(__clang__) && __clang_major__ >= 13
#define RPD_UNHOOKED __attribute__((no_sanitize("coverage")))
#elif !defined(__clang__) && __GNUC__ >= 12
#define RPD_UNHOOKED __attribute__((no_sanitize_coverage))
#else
#error "REPLAYD_TRACE needs gcc 12 or clang 13, or a later one"
#endif

/* Who wants to hear of what this thread does. It is 0 on other threads, and while the game's work is not under way. */
enum { RPD_TRACE_HEARS_HOOKS = 1, RPD_TRACE_HEARS_POINTS = 2, RPD_RECORDER_LISTENS = 4 };
static RPD_THREAD_LOCAL volatile int rpd_listeners;

/* The types of events. */
enum { RPD_NO_VALUE = 0, RPD_FLOAT_VALUE = 1, RPD_INT_VALUE = 2, RPD_HASH_VALUE = 4, RPD_STEP_END = 15 };

/* What a site has in one trace. */
typedef struct {
    bool is_listed;   /* in the plan's `only` */
    bool wants_stack; /* at some pass */
    bool has_number, has_sum;
    uint32_t number;
    uint64_t passes, sum;
    replayd_buffer replacements; /* events */
} rpd_site_trace;

typedef struct rpd_site {
    const char *id;
    const char *kind; /* NULL as long as only a plan has named it */
    rpd_site_trace trace;

    uintptr_t return_address; /* of a hook's call */

    const char *label, *file, *function;
    int line;
    struct rpd_site *point; /* of a place */
    size_t index;           /* of a place, from 1, while a step's points are written */
} rpd_site;

static rpd_names rpd_site_names;
static replayd_buffer rpd_sites_by_name; /* of rpd_site *, or NULL for a name that is no id */

/* These two give NULL if there is no memory. */
static const char *rpd_keep_text(const char *text) {
    const rpd_name *name = rpd_intern(&rpd_site_names, RPD_KEY, text);
    return name ? name->text : NULL;
}

static rpd_site *rpd_find_site(const replayd_buffer *id) {
    const rpd_site *none = NULL;
    const rpd_name *name = id->error ? NULL : rpd_intern(&rpd_site_names, RPD_KEY, rpd_text(id));
    if (!name) return NULL;
    while (RPD_COUNT(rpd_site *, rpd_sites_by_name) <= name->number) {
        replayd_append(&rpd_sites_by_name, &none, sizeof none);
        if (rpd_sites_by_name.error) return NULL;
    }
    rpd_site **site = &RPD_ITEMS(rpd_site *, rpd_sites_by_name)[name->number];
    if (!*site) *site = (rpd_site *)calloc(1, sizeof **site);
    if (*site) (*site)->id = name->text;
    return *site;
}

/* Puts the frame of a trace point's place. */
static void rpd_put_place(replayd_json *json, const char *file, const rpd_site *place) {
    replayd_put_object(json, NULL);
    replayd_put_string(json, "file", file);
    replayd_put_int(json, "line", place->line);
    replayd_put_string(json, "function", place->function);
    replayd_put_end(json);
}

/* Puts the members that a trace and a recording both have for a place. */
static void rpd_put_label_and_frames(replayd_json *json, const char *file, const rpd_site *place) {
    replayd_put_string(json, "label", place->label);
    replayd_put_array(json, "frames");
    rpd_put_place(json, file, place);
    replayd_put_end(json);
}

/* ---- The executables and libraries that addresses lie in ---- */

#ifdef REPLAYD_TRACE
typedef struct {
    uintptr_t start, end;
    uintptr_t shift;   /* from the file's addresses to those in memory */
    replayd_json path; /* a string */
} rpd_module;

/* Each rpd_load_module fills in a module that is all zeros, or gives false. */
#if defined(__linux__)
static bool rpd_load_module(uintptr_t address, rpd_module *module) {
    const unsigned char fixed_executable = 2; /* ET_EXEC */
    char line[4400], access[5];
    unsigned long long start, end, offset;
    const unsigned char *header = NULL;
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) return false;
    while (!module->end && fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = 0;
        const char *path = strchr(line, '/');
        if (!path || sscanf(line, "%llx-%llx %4s %llx", &start, &end, access, &offset) != 4) continue;
        /* A small file's first page is mapped again for its code, which then does not begin the file. */
        bool goes_on = header && start == module->start;
        if (offset == 0 && access[0] == 'r' && !(goes_on && strcmp(path, rpd_text(&module->path.text)) == 0)) {
            header = (const unsigned char *)(uintptr_t)start;
        }
        module->start = (uintptr_t)end;
        rpd_clear(&module->path.text);
        rpd_print(&module->path.text, path);
        if (!header || address < start || address >= end) continue;
        module->start = (uintptr_t)start;
        module->end = (uintptr_t)end;
        module->shift = (header[16] | header[17]) == fixed_executable ? 0 : (uintptr_t)header;
        rpd_clear(&module->path.text);
        replayd_put_string(&module->path, NULL, path);
    }
    fclose(maps);
    return module->end != 0;
}
#elif defined(__APPLE__)
static bool rpd_load_module(uintptr_t address, rpd_module *module) {
    for (uint32_t i = 0; i < _dyld_image_count(); i++) {
        unsigned long size = 0;
        const struct mach_header_64 *header = (const struct mach_header_64 *)_dyld_get_image_header(i);
        uintptr_t start = header ? (uintptr_t)getsegmentdata(header, "__TEXT", &size) : 0;
        if (address - start >= size) continue;
        module->start = start;
        module->end = start + size;
        module->shift = (uintptr_t)_dyld_get_image_vmaddr_slide(i);
        replayd_put_string(&module->path, NULL, _dyld_get_image_name(i));
        return true;
    }
    return false;
}
#elif defined(_WIN32)
static bool rpd_load_module(uintptr_t address, rpd_module *module) {
    enum { max_path = 1024, by_address_and_uncounted = 6, at_header = 0x3c, at_size = 80 };
    const long at_base = sizeof(void *) == 8 ? 48 : 52;
    struct HINSTANCE__ *handle;
    wchar_t path[max_path];
    uintptr_t base;
    if (!GetModuleHandleExW(by_address_and_uncounted, (const wchar_t *)address, &handle)) return false;
    if (!GetModuleFileNameW(handle, path, max_path)) return false;
    const unsigned char *image = (const unsigned char *)handle;
    long header = (long)rpd_read32(image + at_header);

    /* The loader overwrites the base that the file asks for, so it is read from the file. */
    FILE *file = _wfsopen(path, L"rb", _SH_DENYNO);
    if (!file) return false;
    bool has_base = fseek(file, header + at_base, SEEK_SET) == 0 && fread(&base, sizeof base, 1, file) == 1;
    fclose(file);
    if (!has_base) return false;
    module->start = (uintptr_t)image;
    module->end = module->start + (uintptr_t)rpd_read32(image + header + at_size);
    module->shift = module->start - base;
    rpd_print(&module->path.text, "\"");
    for (const wchar_t *at = path; *at; at++) {
        char escape[8];
        snprintf(escape, sizeof escape, "\\u%04x", (unsigned)*at);
        rpd_print(&module->path.text, escape);
    }
    rpd_print(&module->path.text, "\"");
    return true;
}
#else
#error "REPLAYD_TRACE needs Linux, macOS or Windows"
#endif

static replayd_buffer rpd_modules; /* of rpd_module */

/* The result lasts until the next call. It is NULL for code that has no file. */
static const rpd_module *rpd_module_of(uintptr_t address) {
    rpd_module module;
    size_t count = RPD_COUNT(rpd_module, rpd_modules);
    for (size_t i = 0; i < count; i++) {
        const rpd_module *known = &RPD_ITEMS(rpd_module, rpd_modules)[i];
        if (known->start <= address && address < known->end) return known;
    }
    memset(&module, 0, sizeof module);
    if (rpd_load_module(address, &module) && !module.path.text.error && rpd_reserve(&rpd_modules, sizeof module)) {
        replayd_append(&rpd_modules, &module, sizeof module);
        return &RPD_ITEMS(rpd_module, rpd_modules)[count];
    }
    replayd_json_free(&module.path);
    return NULL;
}

/* Puts the members that say where a call is. */
static void rpd_put_address(replayd_json *json, uintptr_t return_address) {
    char digits[24];
    const rpd_module *module = rpd_module_of(return_address - 1);
    if (!module) return;
    snprintf(digits, sizeof digits, "%llx", (unsigned long long)(return_address - 1 - module->shift));
    rpd_put(json, "module", rpd_text(&module->path.text));
    replayd_put_string(json, "address", digits);
}

enum { RPD_MOST_FRAMES = 64 };

typedef struct {
    uintptr_t innermost; /* the return address that the stack begins with */
    int count;
    replayd_json *frames;
} rpd_stack_walk;

static _Unwind_Reason_Code rpd_add_stack_frame(struct _Unwind_Context *context, void *argument) {
    rpd_stack_walk *walk = (rpd_stack_walk *)argument;
    uintptr_t address = (uintptr_t)_Unwind_GetIP(context);
    if (address == 0 || (walk->count == 0 && address != walk->innermost)) return _URC_NO_REASON;
    replayd_put_object(walk->frames, NULL);
    rpd_put_address(walk->frames, address);
    replayd_put_end(walk->frames);
    return ++walk->count < RPD_MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Puts the frames of the stack, from a call that is under way outwards. */
static void rpd_put_stack(replayd_json *frames, uintptr_t return_address) {
    rpd_stack_walk walk = {return_address, 0, frames};
    _Unwind_Backtrace(rpd_add_stack_frame, &walk);
}
#else
/* Only the compiler's hooks have addresses. */
static void rpd_put_address(replayd_json *json, uintptr_t return_address) {
    (void)json;
    (void)return_address;
}

static void rpd_put_stack(replayd_json *frames, uintptr_t address) { rpd_put_address(frames, address); }
#endif

/* ---- The trace that is under way ---- */

enum { RPD_EVENT_SIZE = 12 };
typedef enum { RPD_TRACE_OFF, RPD_TRACE_EVENTS, RPD_TRACE_DIGESTS } rpd_trace_mode;

typedef struct {
    const rpd_site *site;
    uint64_t pass;
    replayd_json frames; /* empty until that pass */
} rpd_wanted_stack;

static struct {
    int listeners; /* what rpd_listeners is during the game's work */
    rpd_trace_mode mode;
    bool has_only, overflow;
    uint64_t room;           /* for events, under the plan's limit */
    replayd_buffer events;   /* its error is the whole trace's */
    size_t bytes_read;       /* of the events */
    replayd_buffer numbered; /* of rpd_site *, by their numbers */
    size_t ids_read;
    replayd_buffer stacks; /* of rpd_wanted_stack */
} rpd_trace;

static void rpd_pause_trace(void) { rpd_listeners = 0; }
static void rpd_resume_trace(void) { rpd_listeners = rpd_trace.listeners; }

/* The functions from here to rpd_pass run for every event, so they call other code only now and then. */

RPD_UNHOOKED static void rpd_append_event(uint32_t head, uint64_t value) {
    replayd_buffer *events = &rpd_trace.events;
    if (events->capacity - events->size <= RPD_EVENT_SIZE) {
        int game_errno = errno;
        bool has_room = rpd_reserve(events, RPD_EVENT_SIZE);
        errno = game_errno;
        if (!has_room) return;
    }
    unsigned char *bytes = (unsigned char *)events->data + events->size;
    for (int i = 0; i < 4; i++) bytes[i] = (unsigned char)(head >> 8 * i);
    for (int i = 0; i < 8; i++) bytes[4 + i] = (unsigned char)(value >> 8 * i);
    events->size += RPD_EVENT_SIZE;
}

static void rpd_number_site(rpd_site *site) {
    int game_errno = errno;
    site->trace.has_number = true;
    site->trace.number = (uint32_t)RPD_COUNT(rpd_site *, rpd_trace.numbered);
    replayd_append(&rpd_trace.numbered, &site, sizeof site);
    rpd_fail(&rpd_trace.events, rpd_trace.numbered.error);
    errno = game_errno;
}

RPD_UNHOOKED static void rpd_add_event(rpd_site *site, uint32_t type, uint64_t value) {
    if (rpd_trace.room == 0) {
        rpd_trace.overflow = true;
        return;
    }
    rpd_trace.room--;
    if (!site->trace.has_number) rpd_number_site(site);
    rpd_append_event(site->trace.number << 4 | type, value);
}

/* `place` is that of a trace point, or NULL for a hook. */
static void rpd_keep_stack(const rpd_site *site, const rpd_site *place) {
    int game_errno = errno;
    for (size_t i = 0; i < RPD_COUNT(rpd_wanted_stack, rpd_trace.stacks); i++) {
        rpd_wanted_stack *wanted = &RPD_ITEMS(rpd_wanted_stack, rpd_trace.stacks)[i];
        if (wanted->site != site || wanted->pass != site->trace.passes) continue;
        replayd_put_array(&wanted->frames, NULL);
        if (place) rpd_put_place(&wanted->frames, place->file, place);
        else rpd_put_stack(&wanted->frames, site->return_address);
        replayd_put_end(&wanted->frames);
    }
    errno = game_errno;
}

RPD_UNHOOKED static void rpd_pass(rpd_site *site, rpd_site *place, uint32_t type, uint64_t value) {
    rpd_site_trace *own = &site->trace;
    if (own->wants_stack) rpd_keep_stack(site, place);
    own->passes++;
    if (rpd_trace.has_only && !own->is_listed) return;
    if (rpd_trace.mode == RPD_TRACE_EVENTS) {
        if (place) rpd_add_event(place, RPD_NO_VALUE, 0);
        rpd_add_event(site, type, value);
    } else if (rpd_trace.mode == RPD_TRACE_DIGESTS) {
        uint64_t hash = (value ^ value >> 32 ^ rpd_prime3) * rpd_prime1;
        if (!own->has_number) rpd_number_site(site);
        own->has_sum = true;
        /* The order counts, since a fault may only swap two values. */
        own->sum = (own->sum + (hash ^ hash >> 29)) * rpd_prime2;
    }
}

static void rpd_trace_step_end(void) {
    if (rpd_trace.mode == RPD_TRACE_EVENTS && !rpd_trace.overflow) rpd_append_event(RPD_STEP_END, 0);
}

/* The bits of a double as an event has them. */
RPD_UNHOOKED static uint64_t rpd_event_bits(double value) {
    union {
        double number;
        uint64_t bits;
    } both = {value};
    return (both.bits & ~rpd_sign) > rpd_infinity ? rpd_nan : both.bits;
}

/* ---- The methods of the trace protocol ---- */

enum { RPD_MOST_EVENTS_READ = 250000 };

static void rpd_drop_trace(void) {
    for (size_t i = 0; i < RPD_COUNT(rpd_site *, rpd_sites_by_name); i++) {
        rpd_site *site = RPD_ITEMS(rpd_site *, rpd_sites_by_name)[i];
        if (!site) continue;
        free(site->trace.replacements.data);
        memset(&site->trace, 0, sizeof site->trace);
    }
    for (size_t i = 0; i < RPD_COUNT(rpd_wanted_stack, rpd_trace.stacks); i++) {
        replayd_json_free(&RPD_ITEMS(rpd_wanted_stack, rpd_trace.stacks)[i].frames);
    }
    free(rpd_trace.events.data);
    free(rpd_trace.numbered.data);
    free(rpd_trace.stacks.data);
    memset(&rpd_trace, 0, sizeof rpd_trace);
}

/* It gives NULL if the id is no string. */
static rpd_site *rpd_planned_site(replayd_value id) {
    replayd_buffer text = rpd_empty;
    size_t size = id.kind == REPLAYD_STRING ? (size_t)(id.end - id.start) : 0;
    if (rpd_reserve(&text, size) && replayd_string(id, text.data, size)) text.size = strlen(text.data);
    rpd_site *site = text.size > 0 ? rpd_find_site(&text) : NULL;
    rpd_free(&text);
    return site;
}

static bool rpd_plan_only(replayd_value ids) {
    rpd_trace.has_only = ids.kind == REPLAYD_ARRAY;
    for (replayd_value id = replayd_at(ids, 0); id.end; id = replayd_next(ids, id)) {
        rpd_site *site = rpd_planned_site(id);
        if (!site) return false;
        site->trace.is_listed = true;
    }
    return true;
}

static bool rpd_plan_replacements(replayd_value object) {
    if (object.kind != REPLAYD_OBJECT) return true;
    /* The text is valid, so one character stands between a key and its value, and one after that. */
    replayd_value id = rpd_scan(object.start + 1, object.end, 1);
    while (id.end) {
        replayd_value events = rpd_scan(rpd_skip_space(id.end, object.end) + 1, object.end, 1);
        rpd_site *site = rpd_planned_site(id);
        if (!site || !rpd_read_base64(events, &site->trace.replacements)) return false;
        rpd_fail(&rpd_trace.events, site->trace.replacements.error);
        id = rpd_scan(rpd_skip_space(events.end, object.end) + 1, object.end, 1);
    }
    return true;
}

static bool rpd_plan_stacks(replayd_value passes) {
    for (replayd_value pass = replayd_at(passes, 0); pass.end; pass = replayd_next(passes, pass)) {
        rpd_wanted_stack wanted;
        rpd_site *site = rpd_planned_site(replayd_get(pass, "id"));
        if (!site) return false;
        site->trace.wants_stack = true;
        wanted.site = site;
        wanted.pass = replayd_uint(replayd_get(pass, "pass"), 0);
        replayd_json_init(&wanted.frames);
        replayd_append(&rpd_trace.stacks, &wanted, sizeof wanted);
    }
    rpd_fail(&rpd_trace.events, rpd_trace.stacks.error);
    return true;
}

static const char *rpd_start_trace(replayd_value plan) {
    replayd_value mode = replayd_get(plan, "mode");
    rpd_drop_trace();
    if (!rpd_plan_only(replayd_get(plan, "only")) || !rpd_plan_stacks(replayd_get(plan, "stacks"))) {
        return "the id of a site must be a string";
    }
    if (!rpd_plan_replacements(replayd_get(plan, "replace"))) return "\"replace\" needs events in Base64 for each id";
    if (replayd_equals(mode, "events")) rpd_trace.mode = RPD_TRACE_EVENTS;
    else if (replayd_equals(mode, "digests")) rpd_trace.mode = RPD_TRACE_DIGESTS;
    else if (!replayd_equals(mode, "off")) return "a trace needs the mode \"off\", \"events\" or \"digests\"";
    rpd_trace.room = replayd_uint(replayd_get(plan, "limit"), UINT64_MAX);
    rpd_trace.listeners = RPD_TRACE_HEARS_POINTS;
    if (rpd_trace.mode != RPD_TRACE_OFF || rpd_trace.stacks.size > 0) rpd_trace.listeners |= RPD_TRACE_HEARS_HOOKS;
    return NULL;
}

/* Starts the trace that the variable REPLAYD_TRACE asks for, if it is set. */
static const char *rpd_start_first_trace(void) {
    replayd_buffer plan = rpd_empty;
    char bytes[4096];
    FILE *file;
    if (!rpd_open_plan(&file)) return "cannot open the file that the variable REPLAYD_TRACE names";
    if (!file) return NULL;
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;) replayd_append(&plan, bytes, size);
    fclose(file);
    const char *error = plan.error ? plan.error : rpd_start_trace(replayd_parse(rpd_text(&plan)));
    rpd_free(&plan);
    return error;
}

static void rpd_turn_sums_into_events(void) {
    for (size_t i = 0; i < RPD_COUNT(rpd_site *, rpd_trace.numbered); i++) {
        rpd_site_trace *own = &RPD_ITEMS(rpd_site *, rpd_trace.numbered)[i]->trace;
        if (own->has_sum) rpd_append_event(own->number << 4 | RPD_HASH_VALUE, own->sum);
        own->has_sum = false;
        own->sum = 0;
    }
}

static void rpd_put_wanted_stacks(replayd_json *answer) {
    replayd_put_array(answer, "stacks");
    for (size_t i = 0; i < RPD_COUNT(rpd_wanted_stack, rpd_trace.stacks); i++) {
        const char *frames = replayd_json_text(&RPD_ITEMS(rpd_wanted_stack, rpd_trace.stacks)[i].frames);
        rpd_put(answer, NULL, frames ? frames : "null");
    }
    replayd_put_end(answer);
}

static const char *rpd_read_trace(replayd_json *answer) {
    const size_t most_bytes = (size_t)RPD_MOST_EVENTS_READ * RPD_EVENT_SIZE;
    if (rpd_trace.mode == RPD_TRACE_DIGESTS) rpd_turn_sums_into_events();
    if (rpd_trace.events.error) return rpd_trace.events.error;
    replayd_put_object(answer, "result");
    replayd_put_array(answer, "ids");
    while (rpd_trace.ids_read < RPD_COUNT(rpd_site *, rpd_trace.numbered)) {
        replayd_put_string(answer, NULL, RPD_ITEMS(rpd_site *, rpd_trace.numbered)[rpd_trace.ids_read++]->id);
    }
    replayd_put_end(answer);

    size_t waiting = rpd_trace.events.size - rpd_trace.bytes_read;
    bool more = waiting > most_bytes;
    rpd_put_base64(answer, "events", rpd_text(&rpd_trace.events) + rpd_trace.bytes_read, more ? most_bytes : waiting);
    rpd_trace.bytes_read = more ? rpd_trace.bytes_read + most_bytes : 0;
    if (!more) rpd_clear(&rpd_trace.events);
    replayd_put_bool(answer, "more", more);
    if (rpd_trace.overflow) replayd_put_bool(answer, "overflow", true);
    if (rpd_trace.stacks.size > 0) rpd_put_wanted_stacks(answer);
    replayd_put_end(answer);
    return NULL;
}

static const char *rpd_put_sites(replayd_json *answer) {
    replayd_put_object(answer, "result");
    replayd_put_array(answer, "sites");
    for (size_t i = 0; i < RPD_COUNT(rpd_site *, rpd_sites_by_name); i++) {
        const rpd_site *site = RPD_ITEMS(rpd_site *, rpd_sites_by_name)[i];
        if (!site || !site->kind) continue;
        replayd_put_object(answer, NULL);
        replayd_put_string(answer, "id", site->id);
        replayd_put_string(answer, "kind", site->kind);
        if (site->return_address) rpd_put_address(answer, site->return_address);
        else if (site->point) rpd_put_label_and_frames(answer, site->file, site);
        else replayd_put_string(answer, "label", site->label);
        replayd_put_end(answer);
    }
    replayd_put_end(answer);
    replayd_put_end(answer);
    return NULL;
}

/* ---- The hooks that -fsanitize-coverage=trace-pc,trace-cmp calls ---- */

#ifdef REPLAYD_TRACE
/* One call of a hook in the machine code. A comparison has a site for each operand. */
typedef struct {
    uintptr_t return_address; /* 0 in a free slot */
    rpd_site *sites[2];       /* NULL for code that has no file */
} rpd_hook_call;

/* A hash table with linear probing, at most half full. */
static rpd_hook_call rpd_no_calls[1];
static rpd_hook_call *rpd_calls = rpd_no_calls;
static size_t rpd_call_count, rpd_last_call_slot;

RPD_UNHOOKED static inline rpd_hook_call *rpd_call_slot(uintptr_t return_address) {
    for (size_t at = (size_t)(return_address * rpd_prime1 >> 32);; at++) {
        rpd_hook_call *slot = &rpd_calls[at & rpd_last_call_slot];
        if (slot->return_address == return_address || slot->return_address == 0) return slot;
    }
}

static bool rpd_make_room_for_call(void) {
    rpd_hook_call *old = rpd_calls;
    size_t old_count = rpd_last_call_slot + 1;
    if (2 * (rpd_call_count + 1) <= old_count) return true;
    rpd_hook_call *slots = (rpd_hook_call *)calloc(4 * old_count, sizeof *slots);
    if (!slots) return false;
    rpd_calls = slots;
    rpd_last_call_slot = 4 * old_count - 1;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].return_address) *rpd_call_slot(old[i].return_address) = old[i];
    }
    if (old != rpd_no_calls) free(old);
    return true;
}

/* The id has a hash of the module's path, the address and the operand, which is 0 for a block. */
static rpd_site *rpd_hook_site(uintptr_t return_address, int operand) {
    char text[64];
    replayd_buffer id = rpd_empty;
    const rpd_module *module = rpd_module_of(return_address - 1);
    if (!module) return NULL;
    unsigned path_hash = (unsigned)rpd_tag(RPD_KEY, rpd_text(&module->path.text));
    unsigned long long address = return_address - 1 - module->shift;
    snprintf(text, sizeof text, "%x:%llx:%d", path_hash, address, operand);
    rpd_print(&id, text);
    rpd_site *site = rpd_find_site(&id);
    rpd_free(&id);
    if (!site) {
        rpd_fail(&rpd_trace.events, rpd_no_memory);
        return NULL;
    }
    site->kind = operand > 0 ? "operand" : "block";
    site->return_address = return_address;
    return site;
}

/* It gives a free slot if there is no memory. */
static rpd_hook_call *rpd_add_call(uintptr_t return_address, int operands) {
    int game_errno = errno;
    bool has_room = rpd_make_room_for_call();
    rpd_hook_call *call = rpd_call_slot(return_address);
    if (has_room) {
        rpd_call_count++;
        call->return_address = return_address;
        call->sites[0] = rpd_hook_site(return_address, operands > 0);
        if (operands == 2) call->sites[1] = rpd_hook_site(return_address, 2);
    } else {
        rpd_fail(&rpd_trace.events, rpd_no_memory);
    }
    errno = game_errno;
    return call;
}

/* Nobody listens meanwhile, so neither the header's own hooks nor a signal handler's come back in here. */
RPD_UNHOOKED static void rpd_hook(uintptr_t return_address, int operands, uint32_t type, uint64_t x, uint64_t y) {
    int listeners = rpd_listeners;
    rpd_listeners = 0;
    rpd_hook_call *call = rpd_call_slot(return_address);
    if (call->return_address == 0) call = rpd_add_call(return_address, operands);
    if (call->sites[0]) rpd_pass(call->sites[0], NULL, type, x);
    if (call->sites[1]) rpd_pass(call->sites[1], NULL, type, y);
    rpd_listeners = listeners;
}

/* The game's libraries call these too, so they are exported whatever the options say. */
#ifdef _WIN32
#define RPD_EXPORTED __declspec(dllexport)
#else
#define RPD_EXPORTED __attribute__((visibility("default")))
#endif

#define RPD_DEFINE_HOOK(name, parameters, operands, type, x, y)                                                        \
    RPD_UNHOOKED RPD_EXPORTED __attribute__((used, noinline)) void __sanitizer_cov_trace_##name parameters;            \
    void __sanitizer_cov_trace_##name parameters {                                                                     \
        if (!(rpd_listeners & RPD_TRACE_HEARS_HOOKS)) return;                                                          \
        rpd_hook((uintptr_t)__builtin_extract_return_addr(__builtin_return_address(0)), operands, type, x, y);         \
    }

/* The hooks do not say whether an operand has a sign. Most wide ones do, and most narrow ones do not. */
#define RPD_DEFINE_INT_HOOKS(bytes, passed, shown)                                                                     \
    RPD_DEFINE_HOOK(cmp##bytes, (passed x, passed y), 2, RPD_INT_VALUE, (uint64_t)(shown)x, (uint64_t)(shown)y)        \
    RPD_DEFINE_HOOK(const_cmp##bytes, (passed x, passed y), 2, RPD_INT_VALUE, (uint64_t)(shown)x, (uint64_t)(shown)y)

#ifdef __cplusplus
extern "C" {
#endif
RPD_DEFINE_HOOK(pc, (void), 0, RPD_NO_VALUE, 0, 0)
RPD_DEFINE_INT_HOOKS(1, uint8_t, uint8_t)
RPD_DEFINE_INT_HOOKS(2, uint16_t, uint16_t)
RPD_DEFINE_INT_HOOKS(4, uint32_t, int32_t)
RPD_DEFINE_INT_HOOKS(8, uint64_t, int64_t)
RPD_DEFINE_HOOK(cmpf, (float x, float y), 2, RPD_FLOAT_VALUE, rpd_event_bits((double)x), rpd_event_bits((double)y))
RPD_DEFINE_HOOK(cmpd, (double x, double y), 2, RPD_FLOAT_VALUE, rpd_event_bits(x), rpd_event_bits(y))
RPD_DEFINE_HOOK(switch, (uint64_t value, void *cases), 1, RPD_INT_VALUE, value, ((void)cases, 0))
#ifdef __cplusplus
}
#endif
#endif

/* ---- Trace points ---- */

enum { RPD_MOST_POINTS = 10000, RPD_RECENT_PLACES = 256 };

typedef struct {
    rpd_site *place;
    uint32_t type;
    uint64_t bits;
} rpd_point;

/* Those of the step under way, for the flight recorder. One more than the most stands for an overflow. */
static replayd_buffer rpd_step_points;

/* It gives NULL if there is no memory. */
static rpd_site *rpd_add_place(const char *label, const char *file, int line, const char *function) {
    char digits[24];
    replayd_buffer id = rpd_empty;
    rpd_print(&id, "point:");
    rpd_print(&id, label);
    rpd_site *point = rpd_find_site(&id);
    snprintf(digits, sizeof digits, "%d", line);
    const char *const parts[] = {"place:", label, "\n", file, "\n", digits, "\n", function};
    rpd_clear(&id);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) rpd_print(&id, parts[i]);
    rpd_site *place = rpd_find_site(&id);
    rpd_free(&id);
    if (!point || !place) return NULL;
    if (place->kind) return place;

    place->label = point->label = rpd_keep_text(label);
    place->file = rpd_keep_text(file);
    place->function = rpd_keep_text(function);
    if (!place->label || !place->file || !place->function) return NULL;
    place->line = line;
    place->point = point;
    place->kind = "place";
    point->kind = "point";
    return place;
}

/* Any of the texts may be in a buffer that is reused, so their addresses only say where to look first. */
static rpd_site *rpd_find_place(const char *label, const char *file, int line, const char *function) {
    static rpd_site *recent[RPD_RECENT_PLACES];
    uint64_t hash = ((uint64_t)(uintptr_t)file * 31 + (uintptr_t)label + (uint64_t)line) * rpd_prime1;
    rpd_site **slot = &recent[(hash >> 32) % RPD_RECENT_PLACES];
    const rpd_site *known = *slot;
    bool is_same = known && known->line == line && strcmp(known->label, label) == 0;
    if (!is_same || strcmp(known->file, file) != 0 || strcmp(known->function, function) != 0) {
        int game_errno = errno;
        *slot = rpd_add_place(label, file, line, function);
        errno = game_errno;
    }
    return *slot;
}

/* Returns the value that the game gets. */
static uint64_t rpd_trace_point(rpd_site *place, uint32_t type, uint64_t bits) {
    const rpd_site_trace *own = &place->point->trace;
    uint64_t pass = own->passes;
    rpd_pass(place->point, place, type, bits);
    if (pass >= own->replacements.size / RPD_EVENT_SIZE) return bits;
    const unsigned char *event = (const unsigned char *)own->replacements.data + pass * RPD_EVENT_SIZE;
    return (event[0] & 15u) == type ? rpd_read64(event + 4) : bits;
}

static uint64_t rpd_pass_point(const char *label, uint32_t type, uint64_t bits, const char *file, int line,
                               const char *function) {
    int listeners = rpd_listeners;
    bool is_traced = listeners & RPD_TRACE_HEARS_POINTS;
    if (!is_traced && RPD_COUNT(rpd_point, rpd_step_points) > RPD_MOST_POINTS) return bits;
    rpd_listeners = 0;
    rpd_site *place = rpd_find_place(label ? label : "", file ? file : "", line, function ? function : "");
    rpd_point point = {place, type, bits};
    if (!place) rpd_fail(is_traced ? &rpd_trace.events : &rpd_step_points, rpd_no_memory);
    else if (is_traced) bits = rpd_trace_point(place, type, bits);
    else replayd_append(&rpd_step_points, &point, sizeof point);
    rpd_listeners = listeners;
    return bits;
}

int64_t replayd_trace_int_at(const char *label, int64_t value, const char *file, int line, const char *function) {
    if (!rpd_listeners) return value;
    return (int64_t)rpd_pass_point(label, RPD_INT_VALUE, (uint64_t)value, file, line, function);
}

double replayd_trace_float_at(const char *label, double value, const char *file, int line, const char *function) {
    if (!rpd_listeners) return value;
    uint64_t own = rpd_event_bits(value), given = rpd_pass_point(label, RPD_FLOAT_VALUE, own, file, line, function);
    if (given != own) memcpy(&value, &given, sizeof value); /* Otherwise a NaN keeps its own bits. */
    return value;
}

/* A recording has only these, so that it does not name a user's home folder. */
static const char *rpd_last_two_elements(const char *path) {
    const char *last = path, *before_last = path;
    for (const char *at = path; *at; at++) {
        if (*at != '/' && *at != '\\') continue;
        before_last = last;
        last = at + 1;
    }
    return before_last;
}

static void rpd_put_point(replayd_json *json, const rpd_point *point) {
    double number;
    memcpy(&number, &point->bits, sizeof number);
    replayd_put_array(json, NULL);
    replayd_put_uint(json, NULL, point->place->index - 1);
    if (point->type == RPD_INT_VALUE) replayd_put_int(json, NULL, (int64_t)point->bits);
    else replayd_put_number(json, NULL, number);
    replayd_put_end(json);
}

/* Puts a recording's member "trace", unless there are no points. */
static void rpd_put_points(replayd_json *json, const replayd_buffer *kept) {
    const rpd_point *points = RPD_ITEMS(rpd_point, *kept);
    size_t count = RPD_COUNT(rpd_point, *kept), places = 0;
    if (count == 0) return;
    replayd_put_object(json, "trace");
    bool overflow = count > RPD_MOST_POINTS;
    if (overflow) count = RPD_MOST_POINTS;
    replayd_put_array(json, "places");
    for (size_t i = 0; i < count; i++) {
        if (points[i].place->index > 0) continue;
        points[i].place->index = ++places;
        replayd_put_object(json, NULL);
        rpd_put_label_and_frames(json, rpd_last_two_elements(points[i].place->file), points[i].place);
        replayd_put_end(json);
    }
    replayd_put_end(json);
    replayd_put_array(json, "points");
    for (size_t i = 0; i < count; i++) rpd_put_point(json, &points[i]);
    replayd_put_end(json);
    if (overflow) replayd_put_bool(json, "overflow", true);
    replayd_put_end(json);
    for (size_t i = 0; i < count; i++) points[i].place->index = 0;
}

/* ---- Targets ---- */

/* Puts what a recording and the answer to initialize say of a target. */
static void rpd_put_info(replayd_json *json, const replayd_target *target) {
    char found[17];
    if (!target->build) rpd_find_build((uintptr_t)target->step, found);
    const char *build = target->build ? target->build : found;
    replayd_put_string(json, "name", target->name);
    replayd_put_string(json, "version", target->version);
    if (build[0]) replayd_put_string(json, "build", build);
}

replayd_target replayd_make_target(const char *name, const char *version, void *game) {
    replayd_target target = {name, version, game, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false};
    return target;
}

replayd_setup replayd_make_setup(double fixed_delta_time, uint64_t seed) {
    replayd_setup setup = {fixed_delta_time, seed, rpd_missing};
    return setup;
}

static const char *rpd_check_target(const replayd_target *target) {
    if (!target->name || !target->version || !target->reset || !target->step || !target->checksum) {
        return "a target needs a name, a version, reset, step and checksum";
    }
    return !target->snapshot == !target->restore ? NULL : "a target needs both snapshot and restore, or neither";
}

/* Lets a callback fill the object or array that was just opened, and ends it. */
static void rpd_fill(replayd_json *json, void (*fill)(void *, replayd_json *), void *game) {
    size_t depth = json->depth;
    fill(game, json);
    if (json->depth != depth) {
        rpd_fail(&json->text, "a callback must call replayd_put_end once for each object and array that it puts");
    }
    replayd_put_end(json);
}

static void rpd_put_members(replayd_json *json, const char *key, void (*fill)(void *, replayd_json *), void *game) {
    replayd_put_object(json, key);
    rpd_fill(json, fill, game);
}

static void rpd_put_snapshot(replayd_json *json, const replayd_target *target) {
    replayd_buffer bytes = rpd_empty;
    target->snapshot(target->game, &bytes);
    rpd_fail(&json->text, bytes.error);
    rpd_put_base64(json, "snapshot", bytes.data, bytes.size);
    free(bytes.data);
}

static void rpd_put_checksum_and_parts(replayd_json *json, const replayd_target *target) {
    replayd_put_checksum(json, "checksum", target->checksum(target->game));
    if (target->parts) rpd_put_members(json, "parts", target->parts, target->game);
}

/* ---- The methods of the target protocol. Each puts its result, or returns an error. ---- */

enum {
    RPD_PARSE = -32700,
    RPD_BAD_REQUEST = -32600,
    RPD_NO_METHOD = -32601,
    RPD_BAD_PARAMS = -32602,
    RPD_REFUSED = -32000
};

/* A session's reset and step return this, since the game's own loop does their work. The request then stays
 * under way until rpd_resume_method. */
static const char rpd_left_to_game[] = "left to the game";

/* A "run" request that is under way. */
typedef struct {
    int64_t step, end; /* the step that runs next, and the one to stop at */
    bool with_checksums, with_parts;
    replayd_value inputs, next_input;
    int64_t next_input_step;
    replayd_json parts;
} rpd_run;

typedef struct {
    const replayd_target *target;
    bool has_world;
    rpd_run run;
    const char *failure; /* once set, the error of every request */

    rpd_reader requests;
    replayd_buffer line; /* the request, which `id` and `run` point into */
    replayd_value id;
    int answers;
    replayd_json answer;
    int code;       /* of the error that a method returns */
    char doing[80]; /* where a run was when it failed */
} rpd_server;

static const char *rpd_reject(rpd_server *server, int code, const char *message) {
    server->code = code;
    return message;
}

static const char *rpd_bad_params(rpd_server *server, const char *message) {
    return rpd_reject(server, RPD_BAD_PARAMS, message);
}

static void rpd_initialize(replayd_json *answer, const replayd_target *target) {
    replayd_put_object(answer, "result");
    replayd_put_int(answer, "protocol", 1);
    rpd_put_info(answer, target);
    replayd_put_object(answer, "capabilities");
    replayd_put_bool(answer, "inputs", target->apply_input != NULL);
    replayd_put_bool(answer, "snapshots", target->snapshot != NULL);
    replayd_put_bool(answer, "state", target->state != NULL);
    replayd_put_bool(answer, "draw", target->draw != NULL);
    replayd_put_bool(answer, "parts", target->parts != NULL);
    if (target->single_run) replayd_put_bool(answer, "singleRun", true);
    replayd_put_bool(answer, "trace", true);
    replayd_put_end(answer);
    replayd_put_end(answer);
}

static const char *rpd_end_reset(rpd_server *server, const char *error) {
    server->has_world = !error;
    rpd_trace_step_end();
    rpd_put(&server->answer, "result", "null");
    return error;
}

static const char *rpd_reset(rpd_server *server, replayd_value params) {
    replayd_setup setup = replayd_make_setup(replayd_number(replayd_get(params, "fixedDeltaTime"), 0), 0);
    replayd_value seed = replayd_get(params, "seed");
    if (server->target->single_run && server->has_world) {
        return "this target can be reset only once: start it again for another run";
    }
    if (setup.fixed_delta_time <= 0) return rpd_bad_params(server, "\"reset\" needs a fixedDeltaTime above 0");
    if (seed.kind != REPLAYD_MISSING && seed.kind != REPLAYD_NULL) {
        bool negative;
        if (seed.kind == REPLAYD_STRING) seed = rpd_parse(seed.start + 1, seed.end - 1, 0);
        if (!rpd_integer(seed, &negative, &setup.seed) || (negative && setup.seed > rpd_sign)) {
            return rpd_bad_params(server, "the seed is not a 64-bit integer");
        }
        if (negative) setup.seed = 0 - setup.seed;
    }
    setup.configuration = replayd_get(params, "configuration");
    rpd_resume_trace();
    const char *error = server->target->reset(server->target->game, &setup);
    rpd_pause_trace();
    return error == rpd_left_to_game ? error : rpd_end_reset(server, error);
}

static const char *rpd_restore(rpd_server *server, replayd_value params) {
    const replayd_target *target = server->target;
    replayd_buffer bytes = rpd_empty;
    int64_t step = replayd_int(replayd_get(params, "step"), -1);
    const char *error;
    if (step < 0 || !rpd_read_base64(replayd_get(params, "snapshot"), &bytes)) {
        error = rpd_bad_params(server, "\"restore\" needs a step of 0 or more, and a snapshot in base64");
    } else {
        error = bytes.error ? bytes.error : target->restore(target->game, step, rpd_text(&bytes), bytes.size);
    }
    free(bytes.data);
    rpd_put(&server->answer, "result", "null");
    return error;
}

static int64_t rpd_step_of(replayd_value input) { return replayd_int(replayd_get(input, "step"), -1); }

static const char *rpd_check_run(rpd_server *server, int64_t from, int64_t count, replayd_value inputs) {
    bool has_bad_inputs = inputs.kind > REPLAYD_NULL && inputs.kind != REPLAYD_ARRAY;
    if (from < 0 || count < 0 || count > INT64_MAX - from || has_bad_inputs) {
        return rpd_bad_params(server, "\"run\" needs from and count, each 0 or more, and an array of inputs");
    }
    int64_t earliest = from;
    for (replayd_value input = replayd_at(inputs, 0); input.end; input = replayd_next(inputs, input)) {
        int64_t step = rpd_step_of(input);
        if (!server->target->apply_input) return "this target takes no inputs: it has no apply_input";
        if (step < earliest || step >= from + count) {
            return rpd_bad_params(server, "the inputs of \"run\" must be in order, and within its steps");
        }
        earliest = step;
    }
    return NULL;
}

/* Applies the inputs of the run's next step, and runs it. */
static const char *rpd_begin_step(rpd_run *run, const replayd_target *target) {
    while (run->next_input_step == run->step) {
        replayd_value payload = replayd_get(run->next_input, "payload");
        const char *error = target->apply_input(target->game, payload.end ? payload : replayd_parse("null"));
        if (error) return error;
        run->next_input = replayd_next(run->inputs, run->next_input);
        run->next_input_step = rpd_step_of(run->next_input);
    }
    return target->step(target->game);
}

static void rpd_end_step(rpd_server *server) {
    const replayd_target *target = server->target;
    rpd_run *run = &server->run;
    run->step++;
    rpd_trace_step_end();
    if (run->with_checksums) replayd_put_checksum(&server->answer, NULL, target->checksum(target->game));
    if (run->with_parts) rpd_put_members(&run->parts, NULL, target->parts, target->game);
}

static const char *rpd_continue_run(rpd_server *server) {
    replayd_json *answer = &server->answer;
    rpd_run *run = &server->run;
    for (; run->step < run->end; rpd_end_step(server)) {
        rpd_resume_trace();
        const char *error = rpd_begin_step(run, server->target);
        rpd_pause_trace();
        if (error && error != rpd_left_to_game) {
            long long step = run->step;
            snprintf(server->doing, sizeof server->doing, "running step %lld to %lld: ", step, step + 1);
        }
        if (error) return error;
    }
    replayd_put_end(answer);
    replayd_put_end(&run->parts);
    if (run->with_parts && replayd_json_text(&run->parts)) rpd_put(answer, "parts", run->parts.text.data);
    rpd_fail(&answer->text, run->parts.text.error);
    replayd_put_end(answer);
    return NULL;
}

static const char *rpd_begin_run(rpd_server *server, replayd_value params) {
    rpd_run *run = &server->run;
    int64_t from = replayd_int(replayd_get(params, "from"), -1), count = replayd_int(replayd_get(params, "count"), -1);
    run->inputs = replayd_get(params, "inputs");
    const char *error = rpd_check_run(server, from, count, run->inputs);
    if (error) return error;

    run->step = from;
    run->end = from + count;
    run->with_checksums = replayd_bool(replayd_get(params, "checksums"), false);
    run->with_parts = server->target->parts && replayd_bool(replayd_get(params, "parts"), false);
    run->next_input = replayd_at(run->inputs, 0);
    run->next_input_step = rpd_step_of(run->next_input);
    rpd_json_clear(&run->parts);
    replayd_put_array(&run->parts, NULL);
    replayd_put_object(&server->answer, "result");
    replayd_put_array(&server->answer, "checksums");
    return rpd_continue_run(server);
}

static const char *rpd_call_method(rpd_server *server, replayd_value method, replayd_value params) {
    const replayd_target *target = server->target;
    replayd_json *answer = &server->answer;
    if (server->failure) return server->failure;
    if (replayd_equals(method, "initialize")) {
        rpd_initialize(answer, target);
        return NULL;
    }
    if (replayd_equals(method, "reset")) return rpd_reset(server, params);
    if (replayd_equals(method, "readTrace")) return rpd_read_trace(answer);
    if (replayd_equals(method, "traceSites")) return rpd_put_sites(answer);
    if (replayd_equals(method, "startTrace")) {
        const char *error = rpd_start_trace(params);
        rpd_put(answer, "result", "null");
        return error ? rpd_bad_params(server, error) : NULL;
    }

    bool run = replayd_equals(method, "run");
    bool checksum = replayd_equals(method, "checksum");
    bool snapshot = target->snapshot && replayd_equals(method, "snapshot");
    bool restore = target->restore && replayd_equals(method, "restore");
    bool state = target->state && replayd_equals(method, "state");
    bool draw = target->draw && replayd_equals(method, "draw");
    if (!(run || checksum || snapshot || restore || state || draw)) {
        return rpd_reject(server, RPD_NO_METHOD, "this target has no such method");
    }
    if (!server->has_world) return "there is no world yet: \"reset\" must succeed first";
    if (run) return rpd_begin_run(server, params);
    if (restore) return rpd_restore(server, params);

    replayd_put_object(answer, "result");
    if (checksum) rpd_put_checksum_and_parts(answer, target);
    if (snapshot) rpd_put_snapshot(answer, target);
    if (state) rpd_put_members(answer, "state", target->state, target->game);
    if (draw) {
        replayd_put_array(answer, "shapes");
        rpd_fill(answer, target->draw, target->game);
    }
    replayd_put_end(answer);
    return server->failure;
}

/* Goes on with the request that was left to the game, which has now made its world or run its step. */
static const char *rpd_resume_method(rpd_server *server) {
    if (!server->has_world) return rpd_end_reset(server, NULL);
    rpd_end_step(server);
    return rpd_continue_run(server);
}

/* ---- Reading requests and writing answers. A function that gives a message has found that it cannot go on. ---- */

static const char *rpd_start_server(rpd_server *server, const replayd_target *target) {
    memset(server, 0, sizeof *server);
    server->target = target;
    bool claimed = rpd_claim_streams(&server->requests.descriptor, &server->answers);
    return claimed ? rpd_start_first_trace() : "cannot reserve stdin and stdout for the target protocol";
}

static void rpd_begin_answer(rpd_server *server) {
    replayd_json *answer = &server->answer;
    bool has_id = server->id.kind == REPLAYD_NUMBER || server->id.kind == REPLAYD_STRING;
    rpd_json_clear(answer);
    replayd_put_object(answer, NULL);
    replayd_put_string(answer, "jsonrpc", "2.0");
    rpd_put_value(answer, "id", has_id ? server->id : rpd_missing);
}

static void rpd_put_error(rpd_server *server, const char *error) {
    replayd_buffer message = rpd_empty;
    rpd_print(&message, server->doing);
    rpd_print(&message, error);
    replayd_put_object(&server->answer, "error");
    replayd_put_int(&server->answer, "code", server->code);
    replayd_put_string(&server->answer, "message", message.data ? message.data : error);
    replayd_put_end(&server->answer);
    free(message.data);
}

/* Sends the result that a method has put, or else its error. */
static const char *rpd_send_answer(rpd_server *server, const char *error) {
    const replayd_buffer *text = &server->answer.text;
    if (!error) error = text->error;
    if (error) {
        rpd_begin_answer(server);
        rpd_put_error(server, error);
    }
    rpd_end_line(&server->answer);
    if (text->error) return text->error;
    return rpd_write_all(server->answers, text->data, text->size) ? NULL : "cannot write an answer";
}

/* Takes what a method returned. A notification gets no answer. */
static const char *rpd_end_request(rpd_server *server, const char *error) {
    if (error == rpd_left_to_game) return error;
    return server->id.kind == REPLAYD_MISSING ? NULL : rpd_send_answer(server, error);
}

static const char *rpd_serve_line(rpd_server *server) {
    if (server->line.error) return server->line.error;
    const char *start = rpd_text(&server->line), *end = start + server->line.size;
    const char *after_mark = rpd_skip_word(start, end, "\xef\xbb\xbf");
    if (after_mark) start = after_mark;
    if (rpd_skip_space(start, end) == end) return NULL;

    replayd_value request = rpd_parse(start, end, RPD_REQUEST_NESTING), method = replayd_get(request, "method");
    server->id = replayd_get(request, "id");
    server->code = RPD_REFUSED;
    server->doing[0] = '\0';
    rpd_begin_answer(server);
    if (request.kind == REPLAYD_MISSING) {
        server->code = RPD_PARSE;
        return rpd_send_answer(server, "the line is not JSON, or is nested too deeply");
    }
    if (method.kind != REPLAYD_STRING || !replayd_equals(replayd_get(request, "jsonrpc"), "2.0")) {
        server->code = RPD_BAD_REQUEST;
        return rpd_send_answer(server, "a request is an object with \"jsonrpc\":\"2.0\" and a method");
    }
    return rpd_end_request(server, rpd_call_method(server, method, replayd_get(request, "params")));
}

/* Serves until stdin closes, which gives NULL, or until a request is left to the game. */
static const char *rpd_serve_lines(rpd_server *server) {
    const char *error = NULL;
    while (!error && rpd_read_line(&server->requests, &server->line)) error = rpd_serve_line(server);
    return error;
}

static int rpd_exit_status(const char *error) {
    if (error) fprintf(stderr, "replayd: %s\n", error);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

int replayd_serve(const replayd_target *target) {
    rpd_server server;
    const char *error = rpd_check_target(target);
    if (error) return rpd_exit_status(error);
    error = rpd_start_server(&server, target);
    if (!error) error = rpd_serve_lines(&server);
    rpd_free(&server.line);
    replayd_json_free(&server.run.parts);
    replayd_json_free(&server.answer);
    return rpd_exit_status(error);
}

/* ---- The lines of a recording. Each rpd_begin function starts one, which rpd_end_line ends. ---- */

static void rpd_begin_header(replayd_json *line, const replayd_target *target, double fixed_delta_time) {
    rpd_json_clear(line);
    replayd_put_object(line, NULL);
    replayd_put_int(line, "replay", 1);
    replayd_put_object(line, "target");
    rpd_put_info(line, target);
    replayd_put_end(line);
    replayd_put_number(line, "fixedDeltaTime", fixed_delta_time);
}

static void rpd_put_seed(replayd_json *line, uint64_t seed) {
    char text[24];
    snprintf(text, sizeof text, seed >> 53 ? "\"%llu\"" : "%llu", (unsigned long long)seed);
    rpd_put(line, "seed", text);
}

static replayd_json *rpd_begin_step_line(replayd_json *line, int64_t step) {
    rpd_json_clear(line);
    replayd_put_object(line, NULL);
    replayd_put_int(line, "step", step);
    return line;
}

/* ---- Recording ---- */

replayd_recorder replayd_make_recorder(const replayd_target *target) {
    replayd_recorder recorder;
    memset(&recorder, 0, sizeof recorder);
    recorder.target = *target;
    recorder.keyframe_every = 60;
    recorder.checksum_every = 1;
    return recorder;
}

FILE *replayd_create_file(const char *path) {
#ifdef _WIN32
    return _fsopen(path, "wb", _SH_DENYWR);
#else
    return fopen(path, "wb");
#endif
}

/* Ends the recording for good, since a line after a lost one would show a divergence that never happened. */
static const char *rpd_break(replayd_recorder *recorder, const char *cause) {
    snprintf(recorder->failure, sizeof recorder->failure, "cannot write the recording: %s", cause);
    replayd_json_free(&recorder->line);
    return recorder->failure;
}

static const char *rpd_write_line(replayd_recorder *recorder) {
    replayd_buffer *text = &recorder->line.text;
    rpd_end_line(&recorder->line);
    if (text->error) return rpd_break(recorder, text->error);
    if (fwrite(text->data, 1, text->size, recorder->file) != text->size || fflush(recorder->file) != 0) {
        return rpd_break(recorder, rpd_system_error());
    }
    return NULL;
}

static const char *rpd_unusable(const replayd_recorder *recorder) {
    if (recorder->failure[0]) return recorder->failure;
    return recorder->open ? NULL : "the recording has not begun, or is closed";
}

static const char *rpd_undrivable(const replayd_recorder *recorder) {
    return recorder->game_failed ? "the game failed in a step, so the recording ends there" : rpd_unusable(recorder);
}

static replayd_json *rpd_begin_line(replayd_recorder *recorder) {
    return rpd_begin_step_line(&recorder->line, recorder->step);
}

static bool rpd_is_due(const replayd_recorder *recorder, int64_t every) {
    return every > 0 && recorder->step % every == 0;
}

/* Writes what is due at the step that the game has just reached. */
static const char *rpd_observe(replayd_recorder *recorder, bool first) {
    const replayd_target *target = &recorder->target;
    bool keyframe = target->snapshot && (first || rpd_is_due(recorder, recorder->keyframe_every));
    recorder->has_input = false;
    recorder->has_state = rpd_is_due(recorder, recorder->state_every);
    recorder->has_checksum = first || keyframe || recorder->has_state || rpd_is_due(recorder, recorder->checksum_every);
    if (!recorder->has_checksum) return NULL;
    replayd_json *line = rpd_begin_line(recorder);
    rpd_put_checksum_and_parts(line, target);
    if (keyframe) rpd_put_snapshot(line, target);
    if (recorder->has_state) rpd_put_members(line, "state", target->state, target->game);
    return rpd_write_line(recorder);
}

static const char *rpd_write_header(replayd_recorder *recorder, const replayd_setup *setup) {
    replayd_json *line = &recorder->line;
    rpd_begin_header(line, &recorder->target, setup->fixed_delta_time);
    rpd_put_seed(line, setup->seed);
    if (setup->configuration.end) rpd_put_value(line, "configuration", setup->configuration);
    if (recorder->metadata) rpd_put_value(line, "metadata", replayd_parse(recorder->metadata));
    if (recorder->first_step > 0) replayd_put_int(line, "firstStep", recorder->first_step);
    if (!recorder->attach) replayd_put_string(line, "start", "reset");
    return rpd_write_line(recorder);
}

const char *replayd_record_begin(replayd_recorder *recorder, FILE *file, const replayd_setup *setup) {
    const replayd_target *target = &recorder->target;
    if (recorder->file) return "this recorder was used before; make a new one for each recording";
    if (!file) return "the recording's file is NULL; check that it could be created";
    if (rpd_check_target(target)) return rpd_check_target(target);
    if (!rpd_is_finite(setup->fixed_delta_time) || setup->fixed_delta_time <= 0) {
        return "fixed_delta_time must be above 0";
    }
    if (recorder->metadata && !replayd_parse(recorder->metadata).end) return "the metadata is not JSON in UTF-8";
    if (recorder->state_every > 0 && !target->state) return "state_every needs target.state to be set";
    if (recorder->first_step < 0) return "first_step must be 0 or more";
    if (recorder->first_step > 0 && !(recorder->attach && target->snapshot)) {
        return "a first_step above 0 needs attach, and the target's snapshot";
    }
    const char *error = recorder->attach ? NULL : target->reset(target->game, setup);
    if (error) return error;
    recorder->file = file;
    recorder->open = true;
    recorder->step = recorder->first_step;
    error = rpd_write_header(recorder, setup);
    return error ? error : rpd_observe(recorder, true);
}

const char *replayd_record_step(replayd_recorder *recorder) {
    const char *error = rpd_undrivable(recorder);
    if (error) return error;
    error = recorder->target.step(recorder->target.game);
    recorder->step++;
    if (!error) return rpd_observe(recorder, false);
    recorder->game_failed = true;
    rpd_begin_line(recorder);
    rpd_write_line(recorder); /* If this fails, so does replayd_record_close. */
    return error;
}

const char *replayd_record_input(replayd_recorder *recorder, const char *payload) {
    replayd_value value = replayd_parse(payload);
    const char *error = rpd_undrivable(recorder);
    if (error) return error;
    if (!recorder->target.apply_input) return "the target takes no inputs: it has no apply_input";
    if (!value.end) return "the input is not JSON in UTF-8";
    recorder->has_input = true;
    if ((error = recorder->target.apply_input(recorder->target.game, value)) != NULL) return error;
    rpd_put_value(rpd_begin_line(recorder), "input", value);
    return rpd_write_line(recorder);
}

const char *replayd_record_state(replayd_recorder *recorder) {
    if (rpd_undrivable(recorder) || recorder->has_state) return rpd_undrivable(recorder);
    if (!recorder->target.state) return "recording a state needs target.state to be set";
    if (recorder->has_input) return "this step has had an input; record its state before that";
    replayd_json *line = rpd_begin_line(recorder);
    if (!recorder->has_checksum) rpd_put_checksum_and_parts(line, &recorder->target);
    rpd_put_members(line, "state", recorder->target.state, recorder->target.game);
    recorder->has_state = recorder->has_checksum = true;
    return rpd_write_line(recorder);
}

const char *replayd_record_mark(replayd_recorder *recorder, const char *text) {
    if (rpd_unusable(recorder)) return rpd_unusable(recorder);
    if (!text) return "a mark needs a text";
    replayd_put_string(rpd_begin_line(recorder), "mark", text);
    return rpd_write_line(recorder);
}

const char *replayd_record_frame(replayd_recorder *recorder, double dropped_time) {
    if (rpd_unusable(recorder)) return rpd_unusable(recorder);
    if (!rpd_is_finite(dropped_time) || dropped_time < 0) return "the dropped time must be finite and not negative";
    replayd_json *line = rpd_begin_line(recorder);
    replayd_put_object(line, "frame");
    replayd_put_number(line, "droppedTime", dropped_time);
    replayd_put_end(line);
    return rpd_write_line(recorder);
}

const char *replayd_record_close(replayd_recorder *recorder) {
    const char *error = rpd_unusable(recorder);
    if (!error) {
        replayd_json *line = rpd_begin_line(recorder);
        /* After an input, the game is no longer in the state of this step. */
        if (!recorder->has_checksum && !recorder->has_input && !recorder->game_failed) {
            rpd_put_checksum_and_parts(line, &recorder->target);
        }
        replayd_put_bool(line, "end", true);
        error = rpd_write_line(recorder);
    }
    replayd_json_free(&recorder->line);
    recorder->open = false;
    return error;
}

/* ---- A session's first error. Its parts note one here, and the session stops before its call returns. ---- */

typedef struct {
    char text[512]; /* empty if there is none */
} rpd_error;

#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 2, 3)))
#endif
static void rpd_note(rpd_error *error, const char *format, ...) {
    va_list arguments;
    if (error->text[0]) return;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

/* Takes a message or NULL, and returns whether there has been no error so far. */
static bool rpd_note_message(rpd_error *error, const char *message) {
    if (message) rpd_note(error, "%s", message);
    return !error->text[0];
}

/* ---- Describing a state ----
 *
 * Each call adds a word to the part that it is in: its value XOR the tag of its name. The checksum is a hash of
 * those words. The number of each call's name is kept too, so that the state can be written later, which few steps
 * need. A name may be in a buffer that the game reuses, so its address says nothing and its text is compared. */

enum { RPD_MOST_OPEN = 64 };

struct replayd_fields {
    rpd_name *last; /* the name of the call before; an end does not count */
    rpd_name *part; /* the key of the part that the call is in */
    size_t open;    /* groups and items */
    rpd_name *end;

    rpd_names names;
    replayd_buffer parts; /* of rpd_name *: this step's parts, in the order of their first calls */
    uint64_t checksum;
    rpd_error *error;
};

static bool rpd_init_fields(replayd_fields *fields, rpd_error *error) {
    fields->error = error;
    fields->last = fields->end = rpd_intern(&fields->names, RPD_END, "");
    return fields->end != NULL;
}

static void rpd_free_fields(replayd_fields *fields) {
    rpd_free_names(&fields->names);
    rpd_free(&fields->parts);
}

/* Names are short, so this is quicker than a call to strcmp. */
static inline bool rpd_is_name(const rpd_name *name, char letter, const char *text) {
    size_t at = 0;
    while (name->text[at] && name->text[at] == text[at]) at++;
    return name->text[at] == text[at] && name->letter == letter;
}

/* For a name that did not follow the last one last time. With no memory it gives another name, and notes that. */
static rpd_name *rpd_find_next_name(replayd_fields *fields, char letter, const char *text) {
    rpd_name *last = fields->last, *name = last->other_next;
    if (!rpd_is_name(name, letter, text)) name = rpd_intern(&fields->names, letter, text);
    if (!name) {
        rpd_note_message(fields->error, rpd_no_memory);
        return fields->end;
    }
    last->other_next = last->next;
    last->next = name;
    return name;
}

static void rpd_enter_part(replayd_fields *fields, rpd_name *key) {
    fields->part = key;
    if (key->part.names.size == 0) replayd_append(&fields->parts, &key, sizeof key);
}

static inline bool rpd_has_room(const rpd_tape *tape) {
    return tape->words.size + 8 < tape->words.capacity && tape->names.size + 4 < tape->names.capacity;
}

static inline void rpd_store_word(rpd_tape *tape, const rpd_name *name, uint64_t value) {
    size_t words = tape->words.size, names = tape->names.size;
    rpd_write64(tape->words.data + words, value ^ name->tag);
    memcpy(tape->names.data + names, &name->number, 4);
    tape->words.size = words + 8;
    tape->names.size = names + 4;
}

static void rpd_add_word(rpd_tape *tape, const rpd_name *name, uint64_t value) {
    bool has_room = rpd_has_room(tape) || (rpd_reserve(&tape->words, 8) && rpd_reserve(&tape->names, 4));
    if (has_room) rpd_store_word(tape, name, value);
}

static void rpd_add_any_field(replayd_fields *fields, const char *text, uint64_t value, char letter) {
    rpd_name *name = fields->last->next;
    if (!text) text = "";
    if (!rpd_is_name(name, letter, text)) name = rpd_find_next_name(fields, letter, text);
    fields->last = name;
    if (fields->open == 0) rpd_enter_part(fields, name->key);
    rpd_add_word(&fields->part->part, name, value);
}

/* Nearly every field is nested, and follows the same name as last time. That case needs no other function. */
static inline void rpd_add_field(replayd_fields *fields, const char *text, uint64_t value, char letter) {
    rpd_name *name = fields->last->next;
    if (fields->open > 0 && text && rpd_is_name(name, letter, text) && rpd_has_room(&fields->part->part)) {
        fields->last = name;
        rpd_store_word(&fields->part->part, name, value);
    } else {
        rpd_add_any_field(fields, text, value, letter);
    }
}

/* How many zeros fill the last word. */
static size_t rpd_padding(size_t size) { return (8 - size % 8) % 8; }

static void rpd_add_bytes(replayd_fields *fields, const char *name, const void *bytes, size_t size, char letter) {
    rpd_add_field(fields, name, size, letter);
    replayd_append(&fields->part->part.words, bytes, size);
    replayd_append(&fields->part->part.words, "\0\0\0\0\0\0\0", rpd_padding(size));
}

static void rpd_descend(replayd_fields *fields) {
    if (++fields->open <= RPD_MOST_OPEN) return;
    rpd_note(fields->error, "describe has more than %d groups and items open at \"%s\"; each needs a replayd_field_end",
             RPD_MOST_OPEN, fields->last->text);
}

void replayd_field_int(replayd_fields *fields, const char *name, int64_t value) {
    rpd_add_field(fields, name, (uint64_t)value, RPD_INT);
}

void replayd_field_uint(replayd_fields *fields, const char *name, uint64_t value) {
    rpd_add_field(fields, name, value, RPD_UINT);
}

void replayd_field_float(replayd_fields *fields, const char *name, double value) {
    rpd_add_field(fields, name, rpd_bits_with_one_nan(value), RPD_FLOAT);
}

void replayd_field_bool(replayd_fields *fields, const char *name, bool value) {
    rpd_add_field(fields, name, value ? 1u : 0u, RPD_BOOL);
}

void replayd_field_text(replayd_fields *fields, const char *name, const char *text) {
    rpd_add_bytes(fields, name, text, text ? strlen(text) : 0, RPD_TEXT);
}

void replayd_field_bytes(replayd_fields *fields, const char *name, const void *bytes, size_t size) {
    rpd_add_bytes(fields, name, bytes, size, RPD_BYTES);
}

void replayd_field_group(replayd_fields *fields, const char *name) {
    rpd_add_field(fields, name, 0, RPD_GROUP);
    rpd_descend(fields);
}

void replayd_field_item(replayd_fields *fields, const char *list, int64_t id) {
    rpd_add_field(fields, list, (uint64_t)id, RPD_ITEM);
    rpd_descend(fields);
}

void replayd_field_named_item(replayd_fields *fields, const char *list, const char *id) {
    rpd_add_bytes(fields, list, id, id ? strlen(id) : 0, RPD_NAMED_ITEM);
    rpd_descend(fields);
}

void replayd_field_end(replayd_fields *fields) {
    if (fields->open == 0) {
        rpd_note(fields->error, "describe called replayd_field_end with no group or item open");
        return;
    }
    rpd_add_word(&fields->part->part, fields->end, 0);
    fields->open--;
}

static size_t rpd_part_count(const replayd_fields *fields) { return RPD_COUNT(rpd_name *, fields->parts); }
static rpd_name *rpd_part(const replayd_fields *fields, size_t i) { return RPD_ITEMS(rpd_name *, fields->parts)[i]; }

static void rpd_begin_description(replayd_fields *fields) {
    for (size_t i = 0; i < rpd_part_count(fields); i++) {
        rpd_clear(&rpd_part(fields, i)->part.words);
        rpd_clear(&rpd_part(fields, i)->part.names);
    }
    rpd_clear(&fields->parts);
    fields->open = 0;
}

/* Takes the checksums. */
static void rpd_end_description(replayd_fields *fields) {
    replayd_hasher whole, part;
    if (fields->open > 0) {
        rpd_note(fields->error, "describe left a group or item of \"%s\" open; each needs a replayd_field_end",
                 fields->part->text);
    }
    rpd_note_message(fields->error, fields->parts.error);
    replayd_hash_reset(&whole);
    for (size_t i = 0; i < rpd_part_count(fields); i++) {
        rpd_name *key = rpd_part(fields, i);
        rpd_note_message(fields->error, key->part.words.error);
        rpd_note_message(fields->error, key->part.names.error);
        replayd_hash_reset(&part);
        rpd_feed(&part, key->part.words.data, key->part.words.size);
        key->part_checksum = replayd_hash_sum(&part);
        replayd_hash_uint64(&whole, key->part_checksum);
    }
    fields->checksum = replayd_hash_sum(&whole);
}

static void rpd_put_parts(replayd_json *members, const replayd_fields *fields) {
    for (size_t i = 0; i < rpd_part_count(fields); i++) {
        replayd_put_checksum(members, rpd_part(fields, i)->text, rpd_part(fields, i)->part_checksum);
    }
}

/* Empties a buffer, and sizes it for so many bytes and a little growth. Hundreds are kept, so waste adds up. */
static void rpd_clear_and_fit(replayd_buffer *buffer, size_t size) {
    rpd_clear(buffer);
    if (size < buffer->capacity && buffer->capacity <= 2 * size + 1024) return;
    if (!rpd_set_capacity(buffer, size + size / 8 + 16)) rpd_fail(buffer, rpd_no_memory);
}

/* Puts the whole description in one tape, whose memory it reuses. It returns whether there has been no error. */
static bool rpd_copy_description(const replayd_fields *fields, rpd_tape *tape) {
    size_t words = 0, names = 0;
    for (size_t i = 0; i < rpd_part_count(fields); i++) {
        words += rpd_part(fields, i)->part.words.size;
        names += rpd_part(fields, i)->part.names.size;
    }
    rpd_clear_and_fit(&tape->words, words);
    rpd_clear_and_fit(&tape->names, names);
    for (size_t i = 0; i < rpd_part_count(fields); i++) {
        const rpd_tape *part = &rpd_part(fields, i)->part;
        replayd_append(&tape->words, part->words.data, part->words.size);
        replayd_append(&tape->names, part->names.data, part->names.size);
    }
    return rpd_note_message(fields->error, tape->words.error ? tape->words.error : tape->names.error);
}

/* ---- Writing a tape as JSON. The calls with one name in one object are linked, since they make one member. ---- */

typedef struct {
    const rpd_name *name;
    uint64_t value;
    const char *bytes; /* `value` of them, if the call has any */
    size_t after;      /* the index past the call and all that it holds */
    size_t repeat;     /* the index of the next call with this name in this object, or 0 */
    bool is_repeat;
} rpd_call;

static bool rpd_is_item(const rpd_call *call) {
    return call->name->letter == RPD_ITEM || call->name->letter == RPD_NAMED_ITEM;
}

/* Every group and item of the tape must have its end. */
static void rpd_read_calls(rpd_call *calls, size_t count, const rpd_tape *tape, const rpd_names *names) {
    size_t open[RPD_MOST_OPEN], depth = 0;
    const char *word = tape->words.data;
    for (size_t i = 0; i < count; i++) {
        rpd_call *call = &calls[i];
        call->name = RPD_ITEMS(rpd_name *, names->by_number)[RPD_ITEMS(uint32_t, tape->names)[i]];
        call->value = rpd_read64(word) ^ call->name->tag;
        call->after = i + 1;
        word += 8;

        char letter = call->name->letter;
        if (letter == RPD_TEXT || letter == RPD_BYTES || letter == RPD_NAMED_ITEM) {
            call->bytes = word;
            word += (size_t)call->value + rpd_padding((size_t)call->value);
        }
        if (letter == RPD_GROUP || rpd_is_item(call)) open[depth++] = i;
        if (letter == RPD_END) calls[open[--depth]].after = i + 1;
    }
}

static const char *rpd_member_name(const rpd_call *call, bool in_item) {
    return in_item && strcmp(call->name->text, "id") == 0 ? "id_" : call->name->text;
}

/* A key's last_call is one past the index of its last call in this object, and is 0 again afterwards. */
static void rpd_link_members(rpd_call *calls, size_t first, size_t end, bool in_item) {
    size_t last_id = 0; /* for both names that are written as id_ */
    for (size_t i = first; i < end; i = calls[i].after) {
        bool is_id = strcmp(rpd_member_name(&calls[i], in_item), "id_") == 0;
        size_t *last_call = is_id ? &last_id : &calls[i].name->key->last_call;
        calls[i].is_repeat = *last_call > 0;
        if (calls[i].is_repeat) calls[*last_call - 1].repeat = i;
        *last_call = i + 1;
    }
    for (size_t i = first; i < end; i = calls[i].after) calls[i].name->key->last_call = 0;
}

static void rpd_put_calls(replayd_json *json, rpd_call *calls, size_t first, size_t end, bool in_item);

/* Puts what a call was given, which for an item is its id. */
static void rpd_put_argument(replayd_json *json, const char *key, const rpd_call *call) {
    double number;
    switch (call->name->letter) {
    case RPD_INT:
    case RPD_ITEM: replayd_put_int(json, key, (int64_t)call->value); break;
    case RPD_UINT: replayd_put_uint(json, key, call->value); break;
    case RPD_BOOL: replayd_put_bool(json, key, call->value != 0); break;
    case RPD_FLOAT:
        memcpy(&number, &call->value, sizeof number);
        replayd_put_number(json, key, number);
        break;
    case RPD_BYTES:
        replayd_put_array(json, key);
        for (size_t i = 0; i < call->value; i++) replayd_put_uint(json, NULL, (unsigned char)call->bytes[i]);
        replayd_put_end(json);
        break;
    default:
        rpd_put(json, key, "");
        rpd_quote(&json->text, call->bytes, (size_t)call->value);
    }
}

static void rpd_put_call(replayd_json *json, const char *key, rpd_call *calls, size_t index) {
    const rpd_call *call = &calls[index];
    if (call->name->letter != RPD_GROUP && !rpd_is_item(call)) {
        rpd_put_argument(json, key, call);
        return;
    }
    replayd_put_object(json, key);
    if (rpd_is_item(call)) rpd_put_argument(json, "id", call);
    rpd_put_calls(json, calls, index + 1, call->after - 1, rpd_is_item(call));
    replayd_put_end(json);
}

/* Puts the members of one object. */
static void rpd_put_calls(replayd_json *json, rpd_call *calls, size_t first, size_t end, bool in_item) {
    rpd_link_members(calls, first, end, in_item);
    for (size_t i = first; i < end; i = calls[i].after) {
        if (calls[i].is_repeat) continue;
        const char *key = rpd_member_name(&calls[i], in_item);
        if (calls[i].repeat == 0 && !rpd_is_item(&calls[i])) {
            rpd_put_call(json, key, calls, i);
            continue;
        }
        replayd_put_array(json, key);
        rpd_put_call(json, NULL, calls, i);
        for (size_t next = calls[i].repeat; next != 0; next = calls[next].repeat) rpd_put_call(json, NULL, calls, next);
        replayd_put_end(json);
    }
}

/* Puts the members of a state. */
static void rpd_put_tape(replayd_json *members, const rpd_tape *tape, const rpd_names *names) {
    size_t count = RPD_COUNT(uint32_t, tape->names);
    rpd_call *calls = (rpd_call *)calloc(count + 1, sizeof *calls);
    if (!calls) {
        rpd_fail(&members->text, rpd_no_memory);
        return;
    }
    rpd_read_calls(calls, count, tape, names);
    rpd_put_calls(members, calls, 0, count, false);
    free(calls);
}

/* ---- Frames ----
 *
 * A frame is all that is kept of one step. It waits until it is confirmed and written, then stays for a while in
 * the ring, which is the flight recorder, and is then used again for a new step. */

typedef struct rpd_frame {
    struct rpd_frame *next;
    int64_t step;
    uint64_t checksum;
    replayd_buffer lines; /* the inputs that led to the step, and then its own line without the closing brace */
    rpd_tape state;       /* empty if the flight recorder is off */
    replayd_buffer points; /* of rpd_point: those that led to the step */
} rpd_frame;

typedef struct {
    rpd_frame *first, *last;
    size_t count;
} rpd_queue;

typedef struct {
    rpd_queue waiting, ring, spare;
    size_t ring_bytes;
    size_t most_in_ring, most_ring_bytes; /* the first is 0 if the flight recorder is off */
    size_t most_spare;                    /* as many as have ever waited at once */
} rpd_frames;

static void rpd_push(rpd_queue *queue, rpd_frame *frame) {
    frame->next = NULL;
    if (queue->count == 0) queue->first = frame;
    else queue->last->next = frame;
    queue->last = frame;
    queue->count++;
}

/* The queue must not be empty. */
static rpd_frame *rpd_pop(rpd_queue *queue) {
    rpd_frame *frame = queue->first;
    queue->first = frame->next;
    queue->count--;
    return frame;
}

static void rpd_init_frames(rpd_frames *frames, const replayd_options *options) {
    const double most_steps = 1e9;
    if (!(options->keep_seconds > 0)) return;
    double steps = options->keep_seconds / options->fixed_delta_time + 0.5;
    frames->most_in_ring = (size_t)(steps < most_steps ? steps : most_steps) + 1;
    frames->most_ring_bytes = options->keep_bytes;
}

static size_t rpd_frame_size(const rpd_frame *frame) {
    size_t state_size = frame->state.words.capacity + frame->state.names.capacity;
    return sizeof *frame + frame->lines.capacity + state_size + frame->points.capacity;
}

static void rpd_free_frame(rpd_frame *frame) {
    rpd_free(&frame->lines);
    rpd_free_tape(&frame->state);
    rpd_free(&frame->points);
    free(frame);
}

/* Adds a waiting frame, whose content is to be replaced. It gives NULL if there is no memory. */
static rpd_frame *rpd_add_waiting_frame(rpd_frames *frames) {
    rpd_frame *frame = frames->spare.count > 0 ? rpd_pop(&frames->spare) : (rpd_frame *)calloc(1, sizeof *frame);
    if (frame) rpd_push(&frames->waiting, frame);
    if (frames->most_spare < frames->waiting.count) frames->most_spare = frames->waiting.count;
    return frame;
}

static void rpd_drop_frame(rpd_frames *frames, rpd_frame *frame) {
    if (frames->spare.count < frames->most_spare) rpd_push(&frames->spare, frame);
    else rpd_free_frame(frame);
}

static void rpd_drop_waiting_after(rpd_frames *frames, int64_t step) {
    for (size_t left = frames->waiting.count; left > 0; left--) {
        rpd_frame *frame = rpd_pop(&frames->waiting);
        if (frame->step <= step) rpd_push(&frames->waiting, frame);
        else rpd_drop_frame(frames, frame);
    }
}

static bool rpd_is_ring_overfull(const rpd_frames *frames) {
    if (frames->ring.count > frames->most_in_ring) return true;
    return frames->ring.count > 1 && frames->ring_bytes > frames->most_ring_bytes;
}

/* Takes the oldest waiting frame. */
static void rpd_move_to_ring(rpd_frames *frames) {
    rpd_push(&frames->ring, rpd_pop(&frames->waiting));
    frames->ring_bytes += rpd_frame_size(frames->ring.last);
    while (rpd_is_ring_overfull(frames)) {
        frames->ring_bytes -= rpd_frame_size(frames->ring.first);
        rpd_drop_frame(frames, rpd_pop(&frames->ring));
    }
}

static void rpd_free_frames(rpd_frames *frames) {
    while (frames->waiting.count > 0) rpd_free_frame(rpd_pop(&frames->waiting));
    while (frames->ring.count > 0) rpd_free_frame(rpd_pop(&frames->ring));
    while (frames->spare.count > 0) rpd_free_frame(rpd_pop(&frames->spare));
}

/* ---- The inputs of the step that is under way ----
 *
 * They are a list of objects. The first call with a name uses the first object, the second call the second. */

typedef struct {
    replayd_buffer counted;  /* of rpd_name *: the keys whose input_calls is above 0 */
    replayd_buffer recorded; /* of replayd_value: the objects, in a replay */
    replayd_buffer writers;  /* of replayd_json: the objects, still open, when a person plays */
    size_t writer_count;     /* the writers past these are kept only for their memory */
} rpd_payloads;

/* Returns the index of the object that this call uses. */
static size_t rpd_count_input(rpd_payloads *payloads, rpd_name *key) {
    if (key->input_calls == 0) replayd_append(&payloads->counted, &key, sizeof key);
    return key->input_calls++;
}

static replayd_value rpd_recorded_payload(const rpd_payloads *payloads, size_t index) {
    if (index >= RPD_COUNT(replayd_value, payloads->recorded)) return rpd_missing;
    return RPD_ITEMS(replayd_value, payloads->recorded)[index];
}

/* It gives NULL if there is no memory. */
static replayd_json *rpd_payload_writer(rpd_payloads *payloads, size_t index) {
    for (; payloads->writer_count <= index; payloads->writer_count++) {
        if (payloads->writer_count == RPD_COUNT(replayd_json, payloads->writers)) {
            replayd_json empty;
            replayd_json_init(&empty);
            replayd_append(&payloads->writers, &empty, sizeof empty);
            if (payloads->writers.error) return NULL;
        }
        replayd_json *writer = &RPD_ITEMS(replayd_json, payloads->writers)[payloads->writer_count];
        rpd_json_clear(writer);
        replayd_put_object(writer, NULL);
    }
    return &RPD_ITEMS(replayd_json, payloads->writers)[index];
}

/* Appends a line for each object. `line` is only for its memory. */
static void rpd_append_input_lines(replayd_buffer *lines, const rpd_payloads *payloads, int64_t step,
                                   replayd_json *line) {
    for (size_t i = 0; i < payloads->writer_count; i++) {
        rpd_put(rpd_begin_step_line(line, step), "input", "");
        rpd_append_buffer(&line->text, &RPD_ITEMS(replayd_json, payloads->writers)[i].text);
        rpd_print(&line->text, "}");
        rpd_end_line(line);
        rpd_append_buffer(lines, &line->text);
    }
}

static void rpd_clear_payloads(rpd_payloads *payloads) {
    for (size_t i = 0; i < RPD_COUNT(rpd_name *, payloads->counted); i++) {
        RPD_ITEMS(rpd_name *, payloads->counted)[i]->input_calls = 0;
    }
    rpd_clear(&payloads->counted);
    rpd_clear(&payloads->recorded);
    payloads->writer_count = 0;
}

static void rpd_free_payloads(rpd_payloads *payloads) {
    for (size_t i = 0; i < RPD_COUNT(replayd_json, payloads->writers); i++) {
        replayd_json_free(&RPD_ITEMS(replayd_json, payloads->writers)[i]);
    }
    rpd_free(&payloads->counted);
    rpd_free(&payloads->recorded);
    rpd_free(&payloads->writers);
    payloads->writer_count = 0;
}

/* ---- A session's file. It has no buffer, so a crash loses nothing and a forked child has nothing to write. ---- */

typedef struct {
    bool is_open;
    int descriptor;
    replayd_buffer path;
} rpd_file;

static bool rpd_suits_file_name(char c) {
    return rpd_is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' || c == '-';
}

/* Appends replays/NAME-DATE-TIME, and from the second attempt on its number. */
static void rpd_append_default_path(replayd_buffer *path, const char *name, int attempt) {
    char text[32];
    struct tm now;
    memset(&now, 0, sizeof now);
    rpd_local_time(time(NULL), &now);
    rpd_print(path, "replays/");
    for (; *name; name++) {
        bool continues_character = (*name & 0xc0) == 0x80;
        if (!continues_character) replayd_append(path, rpd_suits_file_name(*name) ? name : "-", 1);
    }
    replayd_append(path, text, strftime(text, sizeof text, "-%Y%m%d-%H%M%S", &now));
    snprintf(text, sizeof text, "-%d", attempt);
    if (attempt > 1) rpd_print(path, text);
    rpd_print(path, ".replay.jsonl");
}

static void rpd_note_file_error(const rpd_file *file, const char *action, rpd_error *error) {
    rpd_note(error, "cannot %s %.400s: %s", action, rpd_text(&file->path), rpd_system_error());
}

/* Replaces the file at a path, or with no path makes one that is new. */
static void rpd_create_file(rpd_file *file, const char *path, const char *name, rpd_error *error) {
    for (int attempt = 1;; attempt++) {
        rpd_clear(&file->path);
        if (path) rpd_print(&file->path, path);
        else rpd_append_default_path(&file->path, name, attempt);
        if (!rpd_note_message(error, file->path.error)) return;
        rpd_make_folders(file->path.data);
        file->descriptor = rpd_create(file->path.data, path != NULL);
        file->is_open = file->descriptor >= 0;
        if (file->is_open || path || errno != EEXIST) break;
    }
    if (!file->is_open) rpd_note_file_error(file, "create", error);
}

/* Writes nothing after an error, since a line after a lost one would show a divergence that never happened. */
static void rpd_write_file(rpd_file *file, const replayd_buffer *lines, rpd_error *error) {
    if (!rpd_note_message(error, lines->error)) return;
    if (!rpd_write_all(file->descriptor, lines->data, lines->size)) rpd_note_file_error(file, "write", error);
}

static void rpd_close_file(rpd_file *file, rpd_error *error) {
    if (file->is_open && RPD_POSIX(close)(file->descriptor) != 0) rpd_note_file_error(file, "write", error);
    file->is_open = false;
    rpd_free(&file->path);
}

/* ---- A session's recording, when a person plays ---- */

/* This ends a recording whose game never confirms, before it takes all the memory. */
enum { RPD_MOST_WAITING = 3600 };

/* An input before replayd_begin. */
typedef struct {
    const rpd_name *key;
    replayd_json value;
} rpd_setting;

typedef struct {
    const replayd_options *options;
    const replayd_fields *fields;
    rpd_payloads *payloads;
    rpd_error *error;

    bool has_seed;
    uint64_t seed;
    replayd_buffer settings; /* of rpd_setting */

    rpd_file file;
    rpd_frames frames;
    int64_t written, confirmed, furthest;
    uint64_t written_checksum;
    int64_t desync_step; /* the furthest step at replayd_desync, and -1 before it */

    replayd_json line;
    replayd_buffer out; /* the lines for the next write */
} rpd_recording;

/* Returns an empty writer for the value, or NULL after an error. */
static replayd_json *rpd_setting_writer(rpd_recording *recording, const rpd_name *key, rpd_error *error) {
    size_t count = RPD_COUNT(rpd_setting, recording->settings);
    for (size_t i = 0; i < count; i++) {
        if (RPD_ITEMS(rpd_setting, recording->settings)[i].key != key) continue;
        rpd_note(error, "the input \"%s\" came twice before replayd_begin; give each setting of the match its own name",
                 key->text);
        return NULL;
    }
    rpd_setting setting;
    setting.key = key;
    replayd_json_init(&setting.value);
    replayd_append(&recording->settings, &setting, sizeof setting);
    return recording->settings.error ? NULL : &RPD_ITEMS(rpd_setting, recording->settings)[count].value;
}

static void rpd_add_line(rpd_recording *recording) {
    rpd_end_line(&recording->line);
    rpd_append_buffer(&recording->out, &recording->line.text);
}

static void rpd_write_out(rpd_recording *recording) {
    rpd_write_file(&recording->file, &recording->out, recording->error);
    rpd_clear(&recording->out);
}

static void rpd_add_header(rpd_recording *recording, const replayd_target *target) {
    replayd_json *line = &recording->line;
    rpd_begin_header(line, target, recording->options->fixed_delta_time);
    if (recording->has_seed) rpd_put_seed(line, recording->seed);
    if (recording->settings.size > 0) {
        replayd_put_object(line, "configuration");
        for (size_t i = 0; i < RPD_COUNT(rpd_setting, recording->settings); i++) {
            const rpd_setting *setting = &RPD_ITEMS(rpd_setting, recording->settings)[i];
            rpd_put(line, setting->key->text, "");
            rpd_append_buffer(&line->text, &setting->value.text);
        }
        replayd_put_end(line);
    }
    if (!recording->options->attach) replayd_put_string(line, "start", "reset");
    rpd_add_line(recording);
}

static bool rpd_keeps_states(const rpd_recording *recording) { return recording->frames.most_in_ring > 0; }

/* Takes the inputs so far, the state that has just been described, and a saved game or NULL. */
static void rpd_add_frame(rpd_recording *recording, int64_t step, const replayd_buffer *saved) {
    replayd_json *line = &recording->line;
    rpd_frame *frame = rpd_add_waiting_frame(&recording->frames);
    if (!frame) {
        rpd_note_message(recording->error, rpd_no_memory);
        return;
    }
    frame->step = step;
    frame->checksum = recording->fields->checksum;
    rpd_clear(&frame->lines);
    rpd_append_input_lines(&frame->lines, recording->payloads, step - 1, line);
    replayd_put_checksum(rpd_begin_step_line(line, step), "checksum", frame->checksum);
    replayd_put_object(line, "parts");
    rpd_put_parts(line, recording->fields);
    replayd_put_end(line);
    if (saved) rpd_put_base64(line, "snapshot", saved->data, saved->size);
    rpd_append_buffer(&frame->lines, &line->text);
    rpd_note_message(recording->error, frame->lines.error);
    if (!rpd_keeps_states(recording)) return;
    rpd_copy_description(recording->fields, &frame->state);
    rpd_clear(&frame->points);
    rpd_append_buffer(&frame->points, &rpd_step_points);
    rpd_note_message(recording->error, frame->points.error);
}

/* Puts the members "state" and "trace". */
static void rpd_put_frame(rpd_recording *recording, const rpd_frame *frame) {
    replayd_put_object(&recording->line, "state");
    rpd_put_tape(&recording->line, &frame->state, &recording->fields->names);
    replayd_put_end(&recording->line);
    rpd_put_points(&recording->line, &frame->points);
}

static void rpd_write_confirmed(rpd_recording *recording) {
    rpd_frames *frames = &recording->frames;
    if (recording->error->text[0]) return; /* The newest frame may not be whole. */
    while (frames->waiting.count > 0 && frames->waiting.first->step <= recording->confirmed) {
        const rpd_frame *frame = frames->waiting.first;
        rpd_append_buffer(&recording->out, &frame->lines);
        if (frame->step <= recording->desync_step && rpd_keeps_states(recording)) {
            rpd_json_clear(&recording->line);
            replayd_put_object(&recording->line, NULL);
            rpd_put_frame(recording, frame);
            /* The members go on in the step's own line. */
            if (!recording->line.text.error) recording->line.text.data[0] = ',';
            rpd_append_buffer(&recording->out, &recording->line.text);
        }
        rpd_print(&recording->out, "}\n");
        recording->written = frame->step;
        recording->written_checksum = frame->checksum;
        rpd_move_to_ring(frames);
    }
    rpd_write_out(recording);
}

/* Writes the header and step 0. */
static void rpd_begin_recording(rpd_recording *recording, const replayd_target *target, const replayd_buffer *saved) {
    recording->desync_step = -1;
    rpd_init_frames(&recording->frames, recording->options);
    rpd_add_header(recording, target);
    rpd_add_frame(recording, 0, saved);
    rpd_create_file(&recording->file, recording->options->path, target->name, recording->error);
    rpd_write_confirmed(recording);
}

static void rpd_record_step(rpd_recording *recording, int64_t step) {
    rpd_add_frame(recording, step, NULL);
    if (!recording->options->rollback) recording->confirmed = step;
    /* A confirmation may come before the rewind that it causes. By the next new step that has been done. */
    if (step <= recording->furthest) return;
    recording->furthest = step;
    rpd_write_confirmed(recording);
    if (recording->frames.waiting.count > RPD_MOST_WAITING) {
        rpd_note(recording->error,
                 "no step after %lld has been confirmed, and the game is at step %lld; "
                 "call replayd_confirm as the players' inputs arrive",
                 (long long)recording->written, (long long)step);
    }
}

/* Returns the checksum of the step. */
static uint64_t rpd_record_rewind(rpd_recording *recording, int64_t step) {
    const rpd_queue *waiting = &recording->frames.waiting;
    if (step < recording->written) {
        rpd_note(recording->error,
                 "cannot rewind to step %lld, since step %lld was confirmed; "
                 "confirm a step only once all inputs before it have arrived",
                 (long long)step, (long long)recording->written);
    }
    rpd_drop_waiting_after(&recording->frames, step);
    return waiting->count > 0 ? waiting->last->checksum : recording->written_checksum;
}

static void rpd_record_mark(rpd_recording *recording, const char *text) {
    replayd_put_string(rpd_begin_step_line(&recording->line, recording->written), "mark", text);
    rpd_add_line(recording);
    rpd_write_out(recording);
}

static void rpd_record_desync(rpd_recording *recording) {
    replayd_json *line = &recording->line;
    if (recording->desync_step >= 0) return;
    rpd_write_confirmed(recording);
    recording->desync_step = recording->furthest;
    rpd_record_mark(recording, "desync");
    for (const rpd_frame *frame = recording->frames.ring.first; frame; frame = frame->next) {
        if (recording->error->text[0]) return;
        replayd_put_object(rpd_begin_step_line(line, recording->written), "earlier");
        replayd_put_int(line, "step", frame->step);
        rpd_put_frame(recording, frame);
        replayd_put_end(line);
        rpd_add_line(recording);
        rpd_write_out(recording);
    }
}

static void rpd_end_recording(rpd_recording *recording) {
    rpd_write_confirmed(recording);
    replayd_put_bool(rpd_begin_step_line(&recording->line, recording->written), "end", true);
    rpd_add_line(recording);
    rpd_write_out(recording);
    rpd_close_file(&recording->file, recording->error);
}

static void rpd_free_recording(rpd_recording *recording) {
    if (!recording) return;
    rpd_close_file(&recording->file, recording->error);
    for (size_t i = 0; i < RPD_COUNT(rpd_setting, recording->settings); i++) {
        replayd_json_free(&RPD_ITEMS(rpd_setting, recording->settings)[i].value);
    }
    rpd_free(&recording->settings);
    rpd_free_frames(&recording->frames);
    replayd_json_free(&recording->line);
    rpd_free(&recording->out);
    free(recording);
}

/* ---- A session as a target ----
 *
 * The game owns the loop, so it is the one that calls the server: replayd_open, replayd_begin and replayd_step serve
 * until a request needs a world or a step, and then return. The request is answered at the next of those calls. */

typedef struct {
    rpd_server server;
    uint64_t seed;
    replayd_value settings; /* in the request to reset, so it lasts until replayd_begin */
    bool just_described;    /* the description is that of the step which the run has just reached */
    replayd_buffer input_bytes;
} rpd_replay;

struct replayd_session {
    void (*describe)(void *game, replayd_fields *fields);
    replayd_options options;
    replayd_target target;
    replayd_buffer texts; /* the copies that those two point to */

    /* At most one of these is set. Neither is once the recording has stopped. */
    rpd_recording *recording;
    rpd_replay *replay;

    bool begun, stopped, closed;
    bool in_callback;
    volatile bool is_writing; /* the recording is between two sound states */
    int64_t step;
    replayd_fields fields;
    rpd_payloads payloads;
    rpd_error error;

    int process; /* the id of the one that opened it */
    replayd_session *older;
};

static void rpd_describe(replayd_session *rd) {
    rpd_begin_description(&rd->fields);
    rd->in_callback = true;
    if (rd->describe) rd->describe(rd->options.game, &rd->fields);
    rd->in_callback = false;
    rpd_end_description(&rd->fields);
}

/* Makes the session's error, if it has one, the answer to every request. */
static const char *rpd_share_error(replayd_session *rd) {
    if (rd->error.text[0]) rd->replay->server.failure = rd->error.text;
    return rd->replay->server.failure;
}

/* A request between runs gets a new description, which shows if saving or drawing has changed the world. */
static const replayd_fields *rpd_current_fields(void *session) {
    replayd_session *rd = (replayd_session *)session;
    if (!rd->replay->just_described) rpd_describe(rd);
    rpd_share_error(rd);
    return &rd->fields;
}

static const char *rpd_session_reset(void *session, const replayd_setup *setup) {
    replayd_session *rd = (replayd_session *)session;
    if (setup->configuration.kind > REPLAYD_NULL && setup->configuration.kind != REPLAYD_OBJECT) {
        return "the configuration is not an object with a value for each name";
    }
    rd->replay->seed = setup->seed;
    rd->replay->settings = setup->configuration;
    return rpd_left_to_game;
}

static const char *rpd_session_apply_input(void *session, replayd_value payload) {
    replayd_session *rd = (replayd_session *)session;
    if (payload.kind != REPLAYD_OBJECT) {
        rpd_note(&rd->error, "an input of step %lld is not an object with a value for each name", (long long)rd->step);
    }
    replayd_append(&rd->payloads.recorded, &payload, sizeof payload);
    rpd_note_message(&rd->error, rd->payloads.recorded.error);
    return rpd_share_error(rd);
}

static const char *rpd_session_step(void *session) {
    replayd_session *rd = (replayd_session *)session;
    if (rd->replay->server.run.step == rd->step) return rpd_left_to_game;
    rpd_clear_payloads(&rd->payloads);
    return "a run must start from the step that the game is at";
}

static uint64_t rpd_session_checksum(void *session) { return rpd_current_fields(session)->checksum; }

static void rpd_session_parts(void *session, replayd_json *members) {
    rpd_put_parts(members, rpd_current_fields(session));
}

static void rpd_session_state(void *session, replayd_json *members) {
    const replayd_fields *fields = rpd_current_fields(session);
    rpd_tape tape = {rpd_empty, rpd_empty};
    if (rpd_copy_description(fields, &tape)) rpd_put_tape(members, &tape, &fields->names);
    rpd_free_tape(&tape);
    rpd_share_error((replayd_session *)session);
}

static void rpd_session_snapshot(void *session, replayd_buffer *bytes) {
    replayd_session *rd = (replayd_session *)session;
    rd->in_callback = true;
    rd->options.save(rd->options.game, bytes);
    rd->in_callback = false;
}

static const char *rpd_session_restore(void *session, int64_t step, const void *bytes, size_t size) {
    replayd_session *rd = (replayd_session *)session;
    rd->in_callback = true;
    const char *refusal = rd->options.load(rd->options.game, bytes, size);
    rd->in_callback = false;
    if (refusal) return refusal;
    rd->step = step;
    rpd_describe(rd);
    return rpd_share_error(rd);
}

static void rpd_session_draw(void *session, replayd_json *shapes) {
    replayd_session *rd = (replayd_session *)session;
    rd->in_callback = true;
    rd->options.draw(rd->options.game, shapes);
    rd->in_callback = false;
}

static void rpd_init_session_target(replayd_session *rd, const char *name) {
    replayd_target *target = &rd->target;
    *target = replayd_make_target(name, rd->options.version, rd);
    target->build = rd->options.build;
    target->single_run = true;
    target->reset = rpd_session_reset;
    target->apply_input = rpd_session_apply_input;
    target->step = rpd_session_step;
    target->checksum = rpd_session_checksum;
    target->parts = rpd_session_parts;
    target->state = rpd_session_state;
    if (rd->options.save) target->snapshot = rpd_session_snapshot;
    if (rd->options.load) target->restore = rpd_session_restore;
    if (rd->options.draw) target->draw = rpd_session_draw;
}

/* Takes what the server last returned, and serves until the game is needed. When replayd is done, it ends the
 * process without the game's exit handlers, which would write settings and saved games. */
static void rpd_serve_session(replayd_session *rd, const char *status) {
    if (!status) status = rpd_serve_lines(&rd->replay->server);
    if (status == rpd_left_to_game) {
        rpd_resume_trace();
        return;
    }
    int code = rpd_exit_status(status);
    fflush(NULL);
    _exit(code);
}

/* Goes on with the request that is under way. If the session has an error, it never returns. */
static void rpd_resume_session(replayd_session *rd) {
    rpd_server *server = &rd->replay->server;
    rpd_pause_trace();
    rd->replay->just_described = true;
    const char *error = rpd_share_error(rd);
    if (!error) error = rpd_resume_method(server);
    rd->replay->just_described = false;
    rpd_serve_session(rd, rpd_end_request(server, error));
}

/* ---- The calls of a session ---- */

/* Every session, the newest first. A closed one stays, without its buffers, since the game may still use it. */
static replayd_session *rpd_sessions;

/* Begins the trace points of a step. While two sessions record, nothing says whose they are, so none are kept. */
static void rpd_begin_points(void) {
    int recordings = 0;
    bool has_flight_recorder = false;
    for (const replayd_session *rd = rpd_sessions; rd; rd = rd->older) {
        if (!rd->recording) continue;
        recordings++;
        has_flight_recorder = rd->options.keep_seconds > 0;
    }
    rpd_clear(&rpd_step_points);
    int others = rpd_listeners & ~RPD_RECORDER_LISTENS;
    rpd_listeners = recordings == 1 && has_flight_recorder ? others | RPD_RECORDER_LISTENS : others;
}

/* Acts on an error that has been noted: it stops the recording, or under replayd fails the run and never returns. */
static void rpd_stop_on_error(replayd_session *rd) {
    if (!rd->error.text[0] || rd->stopped) return;
    if (rd->replay) rpd_resume_session(rd);
    rd->stopped = true;
    rpd_free_recording(rd->recording);
    rd->recording = NULL;
    rpd_begin_points();
    rd->options.on_error(rd->options.game, rd->error.text);
}

static void rpd_print_error(void *game, const char *message) {
    (void)game;
    fprintf(stderr, "replayd: the recording has stopped: %s\n", message);
}

static bool rpd_is_open(const replayd_session *rd) { return rd && !rd->closed; }

/* Tells whether a call can go ahead, and stops the session if it is a wrong one. */
static bool rpd_may_call(replayd_session *rd, const char *call, bool needs_begin) {
    if (!rpd_is_open(rd)) return false;
    if (!rd->in_callback && rd->begun == needs_begin) return true;
    if (rd->in_callback) {
        rpd_note(&rd->error, "%s was called from describe, save, load or draw", call);
    } else if (needs_begin) {
        rpd_note(&rd->error, "%s was called before replayd_begin; call replayd_begin once the world is ready", call);
    } else {
        rpd_note(&rd->error, "%s was called after the match had begun; call it once, as a new session starts", call);
    }
    rpd_stop_on_error(rd);
    return false;
}

/* Under replayd, an exit is left to show as one, with its status and the game's last prints. An exit from a signal
 * handler may come in the middle of a write, and to go on then could repeat a line. That file gets no end. */
static void rpd_close_at_exit(void) {
    for (replayd_session *rd = rpd_sessions; rd; rd = rd->older) {
        if (rd->recording && !rd->is_writing && rd->process == (int)RPD_POSIX(getpid)()) replayd_close(rd);
    }
}

static void rpd_set_defaults(replayd_options *options) {
    if (options->path && !options->path[0]) options->path = NULL;
    if (!options->version || !options->version[0]) options->version = "1";
    if (rpd_is_zero(options->fixed_delta_time)) options->fixed_delta_time = 1.0 / 60;
    if (rpd_is_zero(options->keep_seconds)) options->keep_seconds = 10;
    if (options->keep_bytes == 0) options->keep_bytes = (size_t)64 << 20;
    if (!options->on_error) options->on_error = rpd_print_error;
}

static const char *rpd_check_options(const replayd_options *options) {
    if (!rpd_is_finite(options->fixed_delta_time) || options->fixed_delta_time <= 0) {
        return "the option fixed_delta_time must be above 0";
    }
    if (!options->save != !options->load) return "the options save and load must both be set, or neither";
    return options->attach && !options->save ? "the option attach needs save and load" : NULL;
}

/* Points the name and the options' texts at copies. */
static bool rpd_copy_texts(replayd_session *rd, const char **name) {
    const char **texts[] = {name, &rd->options.path, &rd->options.version, &rd->options.build};
    const size_t count = sizeof texts / sizeof *texts;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    if (!rpd_reserve(&rd->texts, size)) return false;
    for (size_t i = 0; i < count; i++) {
        if (!*texts[i]) continue;
        const char *copy = rd->texts.data + rd->texts.size;
        replayd_append(&rd->texts, *texts[i], strlen(*texts[i]) + 1);
        *texts[i] = copy;
    }
    return true;
}

static void rpd_free_buffers(replayd_session *rd) {
    rpd_free_payloads(&rd->payloads);
    rpd_free_fields(&rd->fields);
    rpd_free(&rd->texts);
}

static bool rpd_allocate_recording(replayd_session *rd) {
    rd->recording = (rpd_recording *)calloc(1, sizeof *rd->recording);
    if (!rd->recording) return false;
    rd->recording->options = &rd->options;
    rd->recording->fields = &rd->fields;
    rd->recording->payloads = &rd->payloads;
    rd->recording->error = &rd->error;
    return true;
}

/* It gives NULL if there is no memory. */
static replayd_session *rpd_new_session(const char *name, const replayd_options *options, bool replaying) {
    replayd_session *rd = (replayd_session *)calloc(1, sizeof *rd);
    if (!rd) return NULL;
    rd->options = *options;
    if (rpd_copy_texts(rd, &name) && rpd_init_fields(&rd->fields, &rd->error)) {
        rpd_init_session_target(rd, name);
        if (replaying) rd->replay = (rpd_replay *)calloc(1, sizeof *rd->replay);
        if (replaying ? rd->replay != NULL : rpd_allocate_recording(rd)) return rd;
    }
    rpd_free_buffers(rd);
    free(rd);
    return NULL;
}

replayd_session *replayd_open(const char *name, void (*describe)(void *game, replayd_fields *fields),
                              const replayd_options *options) {
    replayd_options filled;
    char build[17];
    if (replayd_replaying(rpd_sessions)) return NULL; /* A second session must not write files in a replay. */
    if (options) filled = *options;
    else memset(&filled, 0, sizeof filled);
    rpd_set_defaults(&filled);
    if (!filled.build) {
        rpd_find_build((uintptr_t)describe, build);
        filled.build = build;
    }

    replayd_session *rd = rpd_new_session(name ? name : "", &filled, rpd_take_target_variable());
    if (!rd) {
        filled.on_error(filled.game, rpd_no_memory);
        return NULL;
    }
    rd->describe = describe;
    rd->process = (int)RPD_POSIX(getpid)();
    if (!rpd_sessions) atexit(rpd_close_at_exit);
    rd->older = rpd_sessions;
    rpd_sessions = rd;
    rpd_begin_points();

    if (rd->replay) rpd_serve_session(rd, rpd_start_server(&rd->replay->server, &rd->target));
    if (!name || !describe) rpd_note(&rd->error, "replayd_open needs a name and a describe function");
    rpd_note_message(&rd->error, rpd_check_options(&rd->options));
    rpd_stop_on_error(rd);
    return rd;
}

bool replayd_replaying(const replayd_session *rd) { return rd && rd->replay; }
int64_t replayd_current_step(const replayd_session *rd) { return rd ? rd->step : 0; }
uint64_t replayd_checksum(const replayd_session *rd) { return rd ? rd->fields.checksum : 0; }

uint64_t replayd_seed(replayd_session *rd, uint64_t seed) {
    if (!rpd_may_call(rd, "replayd_seed", false)) return seed;
    if (rd->recording && rd->recording->has_seed) {
        rpd_note(&rd->error, "replayd_seed was called twice; a recording has one seed, so pass any other as an input");
    }
    rpd_stop_on_error(rd);
    if (rd->recording) {
        rd->recording->has_seed = true;
        rd->recording->seed = seed;
    }
    return rd->replay ? rd->replay->seed : seed;
}

void replayd_begin(replayd_session *rd) {
    replayd_buffer saved = rpd_empty;
    if (!rpd_may_call(rd, "replayd_begin", false)) return;
    rd->begun = true;
    rpd_pause_trace();
    rpd_describe(rd);
    if (rd->recording && rd->options.attach) rpd_session_snapshot(rd, &saved);
    rpd_note_message(&rd->error, saved.error);
    rpd_stop_on_error(rd);
    rd->is_writing = true;
    if (rd->recording) rpd_begin_recording(rd->recording, &rd->target, rd->options.attach ? &saved : NULL);
    rd->is_writing = false;
    rpd_free(&saved);
    rpd_begin_points();
    if (rd->replay) rpd_resume_session(rd);
    rpd_stop_on_error(rd);
}

void replayd_step(replayd_session *rd) {
    if (!rpd_may_call(rd, "replayd_step", true)) return;
    rd->step++;
    rpd_pause_trace();
    rpd_describe(rd);
    rd->is_writing = true;
    if (rd->recording) rpd_record_step(rd->recording, rd->step);
    rd->is_writing = false;
    rpd_clear_payloads(&rd->payloads);
    rpd_begin_points();
    if (rd->replay) rpd_resume_session(rd);
    rpd_stop_on_error(rd);
}

void replayd_rewind(replayd_session *rd, int64_t step) {
    if (!rpd_may_call(rd, "replayd_rewind", true)) return;
    if (rd->replay) {
        rpd_note(&rd->error, "replayd_rewind was called in a replay; while replaying, run the game with no network");
    } else if (!rd->options.rollback) {
        rpd_note(&rd->error, "replayd_rewind needs the rollback option");
    } else if (step > rd->step) {
        rpd_note(&rd->error, "cannot rewind from step %lld to step %lld, which is later", (long long)rd->step,
                 (long long)step);
    } else if (rd->recording) {
        rd->is_writing = true;
        rd->fields.checksum = rpd_record_rewind(rd->recording, step);
        rd->is_writing = false;
    }
    rd->step = step;
    rpd_clear_payloads(&rd->payloads);
    rpd_begin_points();
    rpd_stop_on_error(rd);
}

void replayd_confirm(replayd_session *rd, int64_t step) {
    if (rd && rd->recording && rd->recording->confirmed < step) rd->recording->confirmed = step;
}

void replayd_mark(replayd_session *rd, const char *text) {
    if (!rpd_may_call(rd, "replayd_mark", true) || !rd->recording) return;
    rd->is_writing = true;
    rpd_record_mark(rd->recording, text ? text : "");
    rd->is_writing = false;
    rpd_stop_on_error(rd);
}

void replayd_desync(replayd_session *rd) {
    if (!rpd_may_call(rd, "replayd_desync", true) || !rd->recording) return;
    rd->is_writing = true;
    rpd_record_desync(rd->recording);
    rd->is_writing = false;
    rpd_stop_on_error(rd);
}

void replayd_close(replayd_session *rd) {
    if (!rpd_is_open(rd)) return;
    rd->closed = true;
    if (rd->replay) {
        rpd_note(&rd->error, "the game ended at step %lld, but the replay has more steps; check what ends its loop",
                 (long long)rd->step);
    }
    if (rd->recording && rd->recording->file.is_open) rpd_end_recording(rd->recording);
    rpd_free_recording(rd->recording);
    rd->recording = NULL;
    rpd_begin_points();
    rpd_stop_on_error(rd);
    if (!rd->in_callback) rpd_free_buffers(rd); /* Otherwise describe may still be using them. */
}

/* ---- A session's inputs. Before replayd_begin they are its settings. ---- */

static bool rpd_is_utf8(const char *text, size_t size) {
    const char *end = text + size;
    while (text && text < end) text = rpd_skip_utf8(text, end);
    return text != NULL;
}

/* Where one input is, in a recording or a replay. */
typedef struct {
    replayd_session *rd;
    const char *name;
    replayd_json *writer;   /* NULL unless the value is to be recorded */
    const char *key;        /* for the writer */
    replayd_value recorded; /* missing unless a replay has it */
    bool becomes_zero;      /* it was left out of the step that is being replayed */
} rpd_input;

static void rpd_place_input(rpd_input *input, rpd_name *key, bool is_zero) {
    replayd_session *rd = input->rd;
    size_t index = rd->begun ? rpd_count_input(&rd->payloads, key) : 0;
    rpd_note_message(&rd->error, rd->payloads.counted.error);
    if (rd->replay) {
        replayd_value object = rd->begun ? rpd_recorded_payload(&rd->payloads, index) : rd->replay->settings;
        input->recorded = replayd_get(object, input->name);
        input->becomes_zero = rd->begun && input->recorded.kind == REPLAYD_MISSING;
        return;
    }
    if (rd->begun && is_zero) return;
    input->key = rd->begun ? input->name : NULL;
    if (rd->begun) input->writer = rpd_payload_writer(&rd->payloads, index);
    else input->writer = rpd_setting_writer(rd->recording, key, &rd->error);
    if (!input->writer) rpd_note_message(&rd->error, rpd_no_memory);
}

static rpd_input rpd_begin_input(replayd_session *rd, const char *name, bool is_zero) {
    rpd_input input = {rd, name ? name : "", NULL, NULL, rpd_missing, false};
    if (!rpd_is_open(rd) || rd->stopped || !rpd_may_call(rd, "an input", rd->begun)) return input;
    rpd_name *key = rpd_intern(&rd->fields.names, RPD_KEY, input.name);
    if (!key) rpd_note_message(&rd->error, rpd_no_memory);
    else if (!rpd_is_utf8(input.name, strlen(input.name))) rpd_note(&rd->error, "the name of an input is not UTF-8");
    else rpd_place_input(&input, key, is_zero);
    return input;
}

/* `is_wanted` says whether the recorded value, if there is one, is what `wanted` describes. */
static void rpd_end_input(const rpd_input *input, bool is_wanted, const char *wanted) {
    replayd_value recorded = input->recorded;
    if (!rpd_is_open(input->rd)) return;
    if (recorded.kind != REPLAYD_MISSING && !is_wanted) {
        int shown = recorded.end - recorded.start < 40 ? (int)(recorded.end - recorded.start) : 40;
        rpd_note(&input->rd->error,
                 "the input \"%s\" of step %lld was recorded as %.*s, but the game wants %s; "
                 "record again if the game's inputs have changed",
                 input->name, (long long)input->rd->step, shown, recorded.start, wanted);
    }
    rpd_stop_on_error(input->rd);
}

int64_t replayd_input_int(replayd_session *rd, const char *name, int64_t value) {
    rpd_input input = rpd_begin_input(rd, name, value == 0);
    if (input.writer) replayd_put_int(input.writer, input.key, value);
    bool is_whole = replayd_int(input.recorded, 0) == replayd_int(input.recorded, 1);
    rpd_end_input(&input, is_whole, "a whole number");
    return input.becomes_zero ? 0 : replayd_int(input.recorded, value);
}

/* Reads what replayd_put_number writes. It works with bits, since -ffast-math has no NaN. */
static bool rpd_read_float(replayd_value value, double *number) {
    uint64_t bits;
    if (replayd_equals(value, "NaN")) bits = rpd_nan;
    else if (replayd_equals(value, "Infinity")) bits = rpd_infinity;
    else if (replayd_equals(value, "-Infinity")) bits = rpd_sign | rpd_infinity;
    else if ((bits = rpd_bits(replayd_number(value, 0))) != rpd_bits(replayd_number(value, 1))) return false;
    memcpy(number, &bits, sizeof bits);
    return true;
}

double replayd_input_float(replayd_session *rd, const char *name, double value) {
    rpd_input input = rpd_begin_input(rd, name, rpd_bits(value) == 0);
    if (input.writer) replayd_put_number(input.writer, input.key, value);
    rpd_end_input(&input, rpd_read_float(input.recorded, &value), "a number");
    return input.becomes_zero ? 0 : value;
}

bool replayd_input_bool(replayd_session *rd, const char *name, bool value) {
    rpd_input input = rpd_begin_input(rd, name, !value);
    if (input.writer) replayd_put_bool(input.writer, input.key, value);
    rpd_end_input(&input, input.recorded.kind == REPLAYD_BOOL, "true or false");
    return input.becomes_zero ? false : replayd_bool(input.recorded, value);
}

void replayd_input_text(replayd_session *rd, const char *name, char *text, size_t capacity) {
    char wanted[64] = "";
    rpd_input input = rpd_begin_input(rd, name, capacity > 0 && text[0] == '\0');
    if (input.writer) {
        /* Other bytes would come back changed in a replay. */
        const char *end = capacity > 0 ? (const char *)memchr(text, '\0', capacity) : NULL;
        if (end && rpd_is_utf8(text, (size_t)(end - text))) replayd_put_string(input.writer, input.key, text);
        else rpd_note(&rd->error, "the input \"%s\" is not UTF-8 that ends in a NUL; pass it as bytes", input.name);
    }
    if (input.becomes_zero && capacity > 0) text[0] = '\0';
    bool fits = input.recorded.kind == REPLAYD_MISSING || replayd_string(input.recorded, text, capacity);
    if (!fits) snprintf(wanted, sizeof wanted, "a text of under %llu bytes", (unsigned long long)capacity);
    rpd_end_input(&input, fits, wanted);
}

static bool rpd_is_all_zeros(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (((const unsigned char *)bytes)[i] != 0) return false;
    }
    return true;
}

void replayd_input_bytes(replayd_session *rd, const char *name, void *bytes, size_t size) {
    char wanted[64] = "";
    bool fits = true;
    rpd_input input = rpd_begin_input(rd, name, !replayd_replaying(rd) && rpd_is_all_zeros(bytes, size));
    if (input.writer) rpd_put_base64(input.writer, input.key, bytes, size);
    if (input.becomes_zero && size > 0) memset(bytes, 0, size);
    if (input.recorded.kind != REPLAYD_MISSING) {
        replayd_buffer *decoded = &rd->replay->input_bytes;
        rpd_clear(decoded);
        fits = rpd_read_base64(input.recorded, decoded) && decoded->size == size;
        rpd_note_message(&rd->error, decoded->error);
        if (fits && size > 0) memcpy(bytes, decoded->data, size);
    }
    if (!fits) snprintf(wanted, sizeof wanted, "%llu bytes in Base64", (unsigned long long)size);
    rpd_end_input(&input, fits, wanted);
}

#endif /* REPLAYD_IMPLEMENTATION */
