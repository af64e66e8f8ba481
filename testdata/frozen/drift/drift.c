/* The game of go/main.go, as a user of the first C header wrote it. */

#include <math.h>
#include <string.h>

#define REPLAYD_IMPLEMENTATION
#include "replayd.h"

typedef struct {
    double x, vx;
    uint64_t seed;
    uint32_t step;
    double dt;
} Game;

enum { SNAPSHOT_SIZE = 28 };

static const char *reset(void *game, const replayd_setup *setup) {
    Game fresh = {replayd_number(replayd_get(setup->configuration, "x"), 0), 1, setup->seed, 0, setup->fixed_delta_time};
    *(Game *)game = fresh;
    return NULL;
}

static const char *apply_input(void *game, replayd_value input) {
    Game *g = game;
    replayd_value push = replayd_get(input, "push");
    if (push.kind != REPLAYD_NUMBER) return "an input needs a push";
    g->vx = g->vx * 0.5 + replayd_number(push, 0);
    return NULL;
}

static const char *step(void *game) {
    Game *g = game;
    g->x += g->vx * g->dt;
    g->step++;
    return NULL;
}

static uint64_t body(const Game *g) {
    replayd_hasher hasher;
    replayd_hash_reset(&hasher);
    replayd_hash_float64(&hasher, g->x);
    replayd_hash_float64(&hasher, g->vx);
    return replayd_hash_sum(&hasher);
}

static uint64_t rest(const Game *g) {
    replayd_hasher hasher;
    replayd_hash_reset(&hasher);
    replayd_hash_uint64(&hasher, g->seed);
    replayd_hash_uint32(&hasher, g->step);
    replayd_hash_int(&hasher, -2);
    replayd_hash_float32(&hasher, 0.1f);
    replayd_hash_bool(&hasher, true);
    replayd_hash_text(&hasher, "caf\xc3\xa9");
    replayd_hash_bytes(&hasher, "\1\2", 2);
    return replayd_hash_sum(&hasher);
}

static uint64_t checksum(void *game) { return body(game) ^ rest(game); }

static void parts(void *game, replayd_json *members) {
    replayd_put_checksum(members, "body", body(game));
    replayd_put_checksum(members, "rest", rest(game));
}

static void snapshot(void *game, replayd_buffer *bytes) { replayd_append(bytes, game, SNAPSHOT_SIZE); }

static const char *restore(void *game, int64_t at_step, const void *bytes, size_t size) {
    (void)at_step;
    if (size != SNAPSHOT_SIZE) return "this is not a snapshot of drift";
    memcpy(game, bytes, size);
    return NULL;
}

static void state(void *game, replayd_json *members) {
    const Game *g = game;
    replayd_put_array(members, "bodies");
    replayd_put_object(members, NULL);
    replayd_put_int(members, "id", 1);
    replayd_put_number(members, "x", g->x);
    replayd_put_number(members, "vx", g->vx);
    replayd_put_end(members);
    replayd_put_end(members);
    replayd_put_uint(members, "seed", g->seed);
    replayd_put_array(members, "odd");
    replayd_put_number(members, NULL, -0.0);
    replayd_put_number(members, NULL, NAN);
    replayd_put_number(members, NULL, -INFINITY);
    replayd_put_end(members);
}

static void draw(void *game, replayd_json *shapes) {
    const double points[] = {0, 0, 1, 1, 2, 0};
    const replayd_style style = {"#3d8bdb", "bodies[id=1]", true};
    replayd_draw_circle(shapes, ((Game *)game)->x, 1, 2, &style);
    replayd_draw_rect(shapes, 1, 2, 3, 4, 0.5, NULL);
    replayd_draw_line(shapes, points, 2, NULL);
    replayd_draw_polygon(shapes, points, 3, NULL);
    replayd_draw_text(shapes, 1, 2, 3, "go", NULL);
}

int main(void) {
    static Game game;
    replayd_target target = replayd_make_target("drift", "1", &game);
    target.reset = reset;
    target.apply_input = apply_input;
    target.step = step;
    target.checksum = checksum;
    target.parts = parts;
    target.snapshot = snapshot;
    target.restore = restore;
    target.state = state;
    target.draw = draw;
    return replayd_serve(&target);
}
