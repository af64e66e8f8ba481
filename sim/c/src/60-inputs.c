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

