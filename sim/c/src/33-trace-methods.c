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

