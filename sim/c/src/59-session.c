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

