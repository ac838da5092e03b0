/* Leaves an XA branch prepared, with one send. Usage: xa-preparer DATA_DIRECTORY QUEUE NAME */
#include "probe.pb-c.h"

#include <stdio.h>
#include <stdlib.h>
#include <twohop/xa.h>

#define RMID 1

static bool prepare(const char *queue, char *name) {
    XID xid = {.formatID = 1};
    xid.gtrid_length = snprintf(xid.data, sizeof xid.data, "%s", name);
    Probe__Job job = PROBE__JOB__INIT;
    job.label = name;
    return hop_xa_switch.xa_start_entry(&xid, RMID, TMNOFLAGS) == XA_OK &&
           hop_session_send(hop_xa_session(RMID), queue, "Run", &job.base, NULL) == HOP_CLIENT_OK &&
           hop_xa_switch.xa_end_entry(&xid, RMID, TMSUCCESS) == XA_OK &&
           hop_xa_switch.xa_prepare_entry(&xid, RMID, TMNOFLAGS) == XA_OK;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return EXIT_FAILURE;
    char settings[MAXINFOSIZE];
    snprintf(settings, sizeof settings, "address=%s", argv[1]);
    bool is_prepared = hop_xa_switch.xa_open_entry(settings, RMID, TMNOFLAGS) == XA_OK &&
                       prepare(argv[2], argv[3]);
    if (!is_prepared)
        fprintf(stderr, "%s\n", hop_xa_error());
    hop_xa_switch.xa_close_entry(settings, RMID, TMNOFLAGS);
    return is_prepared ? EXIT_SUCCESS : EXIT_FAILURE;
}
