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

