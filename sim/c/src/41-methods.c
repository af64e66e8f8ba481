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

