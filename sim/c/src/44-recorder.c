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

