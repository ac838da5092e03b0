/* What a service manager such as systemd is told, if $NOTIFY_SOCKET names one. */
#pragma once

/* `state` is lines such as "READY=1". A manager that does not listen is no error. */
void hop_tell_service_manager(const char *state);
