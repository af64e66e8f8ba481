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

