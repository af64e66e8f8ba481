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

