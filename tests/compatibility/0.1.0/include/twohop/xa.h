/* twohop as a resource manager of X/Open XA, so that a transaction manager can commit a session's
 * sends and receives together with other resources. Link with twohop::client.
 *
 * The first part has the names and values of the specification. It gives way to a transaction
 * manager's own <xa.h>, if that has been included before. */
#pragma once

#include <twohop/client.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef XA_H
#define XA_H

#define XIDDATASIZE 128
#define MAXGTRIDSIZE 64
#define MAXBQUALSIZE 64

/* Names a branch. `data` holds the global part, and straight after it the qualifier. */
struct xid_t {
    long formatID; /* -1 is no branch. */
    long gtrid_length;
    long bqual_length;
    char data[XIDDATASIZE];
};
typedef struct xid_t XID;

#define RMNAMESZ 32
#define MAXINFOSIZE 256

struct xa_switch_t {
    char name[RMNAMESZ];
    long flags;
    long version;
    int (*xa_open_entry)(char *info, int rmid, long flags);
    int (*xa_close_entry)(char *info, int rmid, long flags);
    int (*xa_start_entry)(XID *xid, int rmid, long flags);
    int (*xa_end_entry)(XID *xid, int rmid, long flags);
    int (*xa_rollback_entry)(XID *xid, int rmid, long flags);
    int (*xa_prepare_entry)(XID *xid, int rmid, long flags);
    int (*xa_commit_entry)(XID *xid, int rmid, long flags);
    int (*xa_recover_entry)(XID *xids, long count, int rmid, long flags);
    int (*xa_forget_entry)(XID *xid, int rmid, long flags);
    int (*xa_complete_entry)(int *handle, int *result, int rmid, long flags);
};

/* The flags of a switch. */
#define TMNOFLAGS 0x00000000L
#define TMREGISTER 0x00000001L
#define TMNOMIGRATE 0x00000002L
#define TMUSEASYNC 0x00000004L

/* The flags of a call. */
#define TMMIGRATE 0x00100000L
#define TMJOIN 0x00200000L
#define TMMULTIPLE 0x00400000L
#define TMENDRSCAN 0x00800000L
#define TMSTARTRSCAN 0x01000000L
#define TMSUSPEND 0x02000000L
#define TMSUCCESS 0x04000000L
#define TMRESUME 0x08000000L
#define TMNOWAIT 0x10000000L
#define TMFAIL 0x20000000L
#define TMONEPHASE 0x40000000L
#define TMASYNC 0x80000000L

/* Results from XA_RBBASE to XA_RBEND: the branch has been rolled back, or can only be. */
#define XA_RBBASE 100
#define XA_RBROLLBACK XA_RBBASE
#define XA_RBCOMMFAIL (XA_RBBASE + 1)
#define XA_RBDEADLOCK (XA_RBBASE + 2)
#define XA_RBINTEGRITY (XA_RBBASE + 3)
#define XA_RBOTHER (XA_RBBASE + 4)
#define XA_RBPROTO (XA_RBBASE + 5)
#define XA_RBTIMEOUT (XA_RBBASE + 6)
#define XA_RBTRANSIENT (XA_RBBASE + 7)
#define XA_RBEND XA_RBTRANSIENT

#define XA_OK 0
#define XA_RDONLY 3
#define XA_RETRY 4
#define XA_HEURMIX 5
#define XA_HEURRB 6
#define XA_HEURCOM 7
#define XA_HEURHAZ 8
#define XA_NOMIGRATE 9

#define XAER_ASYNC (-2)
#define XAER_RMERR (-3)
#define XAER_NOTA (-4)
#define XAER_INVAL (-5)
#define XAER_PROTO (-6)
#define XAER_RMFAIL (-7)
#define XAER_DUPID (-8)
#define XAER_OUTSIDE (-9)

#endif

/* What to give the transaction manager. Each thread opens for itself, and a branch can be prepared
 * and decided from any thread or process.
 *
 * The text for xa_open is settings with semicolons between them, each of which may be left out:
 *
 *     address=tcp://10.0.0.5:7400; branch_timeout=2m
 *
 * `address`, `server_key`, `secret_key`, `timeout` and `prefetch` are as for hop_session_open.
 * `branch_timeout` is how long a branch may stay unprepared. The default is a minute. */
HOP_PUBLIC extern struct xa_switch_t hop_xa_switch;

/* The session that xa_open has made for this thread, or NULL. What it sends and receives between
 * xa_start and xa_end belongs to that branch; at other times it is a transacted session like any
 * other. It lasts until xa_close, and hop_session_close leaves it alone. */
HOP_PUBLIC hop_session *hop_xa_session(int rmid);

/* Why this thread's last call of the switch has returned an error or a rollback. */
HOP_PUBLIC const char *hop_xa_error(void);

#ifdef __cplusplus
}
#endif
