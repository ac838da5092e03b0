/* The XA switch: what each thread has opened, and the checks that need no engine. The state of a
 * branch is the engine's alone. */
#include "bindings/client/session_branch.h"
#include "bindings/client/xa_settings.h"
#include "runtime/base/memory.h"

#include <stdlib.h>
#include <twohop/xa.h>

#define NULL_FORMAT (-1)

typedef struct opening opening;
struct opening {
    opening *next;
    int rmid;
    hop_session *session;
    uint64_t branch_timeout_ms;
    XID branch; /* While the session is in one. */
    XID *scan;  /* NULL unless xa_recover has one open. */
    size_t scan_size;
    size_t scanned_count;
};

/* A call about one branch. */
typedef struct {
    opening *opened;
    bool is_of_own_branch;
    Twohop__Wire__Xid xid;
    hop_xa_request request;
} branch_call;

static _Thread_local opening *openings;
static _Thread_local hop_error last_error;

static int refuse(int code, const char *text) {
    hop_error_set(&last_error, HOP_INVALID, "%s", text);
    return code;
}

static opening **place_of(int rmid) {
    opening **place = &openings;
    while (*place != NULL && (*place)->rmid != rmid)
        place = &(*place)->next;
    return place;
}

hop_session *hop_xa_session(int rmid) {
    const opening *opened = *place_of(rmid);
    return opened == NULL ? NULL : opened->session;
}

const char *hop_xa_error(void) {
    return last_error.text;
}

static int check_flags(long flags, bool are_known) {
    if ((flags & TMASYNC) != 0)
        return refuse(XAER_ASYNC, "the switch has no asynchronous calls");
    return are_known ? XA_OK : refuse(XAER_INVAL, "the flags do not fit this call");
}

static int refuse_closed(void) {
    return refuse(XAER_PROTO, "this thread has not called xa_open for that rmid");
}

/* ---- Opening and closing */

static int open_session(opening **place, int rmid, const hop_xa_settings *settings) {
    hop_session *session = NULL;
    hop_client_status status = hop_session_open(&session, settings->address, &settings->session);
    if (status != HOP_CLIENT_OK) {
        last_error = session->error;
        hop_session_close(session);
        return status == HOP_CLIENT_REFUSED ? XAER_INVAL : XAER_RMERR;
    }
    session->is_of_switch = true;
    *place = hop_allocate(1, sizeof **place);
    **place = (opening){
        .rmid = rmid, .session = session, .branch_timeout_ms = settings->branch_timeout_ms};
    return XA_OK;
}

static int open_entry(char *info, int rmid, long flags) {
    int code = check_flags(flags, flags == TMNOFLAGS);
    opening **place = place_of(rmid);
    if (code != XA_OK || *place != NULL)
        return code;
    hop_arena arena = {0};
    hop_xa_settings settings;
    code = hop_xa_settings_read(info, &settings, &arena, &last_error)
               ? open_session(place, rmid, &settings)
               : XAER_INVAL;
    hop_arena_free(&arena);
    return code;
}

static int close_entry(char *info, int rmid, long flags) {
    (void)info;
    int code = check_flags(flags, flags == TMNOFLAGS);
    opening **place = place_of(rmid);
    opening *opened = *place;
    if (code != XA_OK || opened == NULL)
        return code;
    if (opened->session->is_in_branch)
        return refuse(XAER_PROTO, "this thread is still in a branch. Call xa_end first");
    *place = opened->next;
    opened->session->is_of_switch = false;
    hop_session_close(opened->session);
    free(opened->scan);
    free(opened);
    return XA_OK;
}

/* ---- Branches */

static bool is_sound(const XID *xid) {
    return xid != NULL && xid->formatID != NULL_FORMAT && xid->gtrid_length > 0 &&
           xid->gtrid_length <= MAXGTRIDSIZE && xid->bqual_length >= 0 &&
           xid->bqual_length <= MAXBQUALSIZE;
}

static bool are_equal(const XID *left, const XID *right) {
    return left->formatID == right->formatID && left->gtrid_length == right->gtrid_length &&
           left->bqual_length == right->bqual_length &&
           memcmp(left->data, right->data, (size_t)(left->gtrid_length + left->bqual_length)) == 0;
}

/* `verb` is RECOVER if the flags fit no other. */
static int begin_call(branch_call *call, Twohop__Wire__Step__Xa__Verb verb, const XID *xid,
                      int rmid, long flags) {
    int code = check_flags(flags, verb != HOP_VERB(RECOVER));
    if (code != XA_OK)
        return code;
    *call = (branch_call){.opened = *place_of(rmid),
                          .xid = TWOHOP__WIRE__XID__INIT,
                          .request = TWOHOP__WIRE__STEP__XA__INIT};
    if (call->opened == NULL)
        return refuse_closed();
    if (!is_sound(xid))
        return refuse(XAER_INVAL, "an xid has a formatID other than -1, a gtrid of 1 to 64 bytes, "
                                  "and a bqual of at most as many");
    call->is_of_own_branch =
        call->opened->session->is_in_branch && are_equal(xid, &call->opened->branch);
    call->xid.format = xid->formatID;
    call->xid.global = (ProtobufCBinaryData){(size_t)xid->gtrid_length, (uint8_t *)xid->data};
    call->xid.qualifier =
        (ProtobufCBinaryData){(size_t)xid->bqual_length, (uint8_t *)xid->data + xid->gtrid_length};
    call->request.verb = verb;
    call->request.xid = &call->xid;
    call->request.timeout_ms = call->opened->branch_timeout_ms;
    return XA_OK;
}

static Twohop__Wire__Step__Xa__Verb verb_of_start(long flags) {
    switch (flags & ~TMNOWAIT) {
    case TMNOFLAGS:
        return HOP_VERB(START);
    case TMJOIN:
        return HOP_VERB(JOIN);
    case TMRESUME:
        return HOP_VERB(RESUME);
    default:
        return HOP_VERB(RECOVER);
    }
}

static int start_entry(XID *xid, int rmid, long flags) {
    branch_call call;
    int code = begin_call(&call, verb_of_start(flags), xid, rmid, flags);
    if (code != XA_OK)
        return code;
    if (call.opened->session->is_in_branch)
        return refuse(XAER_PROTO, "this thread is in a branch already. Call xa_end first");
    call.opened->branch = *xid;
    return hop_session_enter_branch(call.opened->session, &call.request, &last_error);
}

static Twohop__Wire__Step__Xa__Verb verb_of_end(long flags) {
    switch (flags) {
    case TMSUCCESS:
        return HOP_VERB(END);
    case TMFAIL:
        return HOP_VERB(FAIL);
    case TMSUSPEND:
    case TMSUSPEND | TMMIGRATE:
        return HOP_VERB(SUSPEND);
    default:
        return HOP_VERB(RECOVER);
    }
}

static int end_entry(XID *xid, int rmid, long flags) {
    branch_call call;
    int code = begin_call(&call, verb_of_end(flags), xid, rmid, flags);
    if (code != XA_OK)
        return code;
    hop_session *session = call.opened->session;
    code = call.is_of_own_branch ? hop_session_leave_branch(session, &call.request, &last_error)
                                 : hop_session_ask_of_branch(session, &call.request, &last_error);
    return code == XA_OK && (flags & TMMIGRATE) != 0 ? XA_NOMIGRATE : code;
}

static int conclude(Twohop__Wire__Step__Xa__Verb verb, const XID *xid, int rmid, long flags) {
    branch_call call;
    int code = begin_call(&call, flags == TMNOFLAGS ? verb : HOP_VERB(RECOVER), xid, rmid, flags);
    if (code != XA_OK)
        return code;
    if (call.is_of_own_branch)
        return refuse(XAER_PROTO, "this thread is still in that branch. Call xa_end first");
    return hop_session_ask_of_branch(call.opened->session, &call.request, &last_error);
}

static int prepare_entry(XID *xid, int rmid, long flags) {
    return conclude(HOP_VERB(PREPARE), xid, rmid, flags);
}

static int commit_entry(XID *xid, int rmid, long flags) {
    return conclude((flags & TMONEPHASE) != 0 ? HOP_VERB(COMMIT_IN_ONE_PHASE) : HOP_VERB(COMMIT),
                    xid, rmid, flags & ~(TMONEPHASE | TMNOWAIT));
}

static int rollback_entry(XID *xid, int rmid, long flags) {
    return conclude(HOP_VERB(ROLL_BACK), xid, rmid, flags);
}

static int forget_entry(XID *xid, int rmid, long flags) {
    return conclude(HOP_VERB(FORGET), xid, rmid, flags);
}

static int complete_entry(int *handle, int *result, int rmid, long flags) {
    (void)handle;
    (void)result;
    (void)rmid;
    (void)flags;
    return refuse(XAER_PROTO, "the switch has no asynchronous calls");
}

/* ---- Recovery */

static void end_scan(opening *opened) {
    free(opened->scan);
    opened->scan = NULL;
    opened->scan_size = 0;
    opened->scanned_count = 0;
}

static void add_to_scan(opening *opened, const Twohop__Wire__Xid *found) {
    if (found->global.len > MAXGTRIDSIZE || found->qualifier.len > MAXBQUALSIZE)
        return;
    XID *xid = &opened->scan[opened->scan_size++];
    *xid = (XID){found->format, (long)found->global.len, (long)found->qualifier.len, {0}};
    hop_bytes_write(hop_bytes_write((uint8_t *)xid->data, hop_bytes_of_field(found->global)),
                    hop_bytes_of_field(found->qualifier));
}

static int start_scan(opening *opened) {
    end_scan(opened);
    hop_xa_request request = TWOHOP__WIRE__STEP__XA__INIT;
    request.verb = HOP_VERB(RECOVER);
    int code = hop_session_ask_of_branch(opened->session, &request, &last_error);
    if (code != XA_OK)
        return code;
    const Twohop__Wire__Stepped *reply = opened->session->holder.stepped;
    opened->scan = hop_allocate(reply->n_recovered + 1, sizeof *opened->scan);
    for (size_t index = 0; index < reply->n_recovered; index++)
        add_to_scan(opened, reply->recovered[index]);
    return XA_OK;
}

static int recover_entry(XID *xids, long count, int rmid, long flags) {
    opening *opened = *place_of(rmid);
    if (opened == NULL)
        return refuse_closed();
    bool starts = (flags & TMSTARTRSCAN) != 0;
    if ((flags & ~(TMSTARTRSCAN | TMENDRSCAN)) != 0 || (!starts && opened->scan == NULL))
        return refuse(XAER_INVAL, "a scan begins with TMSTARTRSCAN, and ends with TMENDRSCAN");
    if (count < 0 || (xids == NULL && count > 0))
        return refuse(XAER_INVAL, "there is no room for the xids");
    int code = starts ? start_scan(opened) : XA_OK;
    if (code != XA_OK)
        return code;

    int given_count = 0;
    while (given_count < count && opened->scanned_count < opened->scan_size)
        xids[given_count++] = opened->scan[opened->scanned_count++];
    if ((flags & TMENDRSCAN) != 0)
        end_scan(opened);
    return given_count;
}

struct xa_switch_t hop_xa_switch = {.name = "twohop",
                                    .flags = TMNOMIGRATE,
                                    .xa_open_entry = open_entry,
                                    .xa_close_entry = close_entry,
                                    .xa_start_entry = start_entry,
                                    .xa_end_entry = end_entry,
                                    .xa_rollback_entry = rollback_entry,
                                    .xa_prepare_entry = prepare_entry,
                                    .xa_commit_entry = commit_entry,
                                    .xa_recover_entry = recover_entry,
                                    .xa_forget_entry = forget_entry,
                                    .xa_complete_entry = complete_entry};
