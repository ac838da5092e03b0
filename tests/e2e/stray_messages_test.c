/* Messages that lie far from where they were meant for. */
#include "tests/support/module.h"

SUITE(stray_messages);

#define VAULT                                                                                      \
    "retry: {max_failed_deliveries: 1}\n"                                                          \
    "components: {v: {implementation: vault}}\n"                                                   \
    "exports: {in: {target: v, exception_destination: queue.first}}\n"                             \
    "queues: {first: {}, second: {}}\n"

Test(stray_messages, bytes_of_no_known_type_stay_withheld) {
    start_engine(VAULT);
    write_scratch("secret", "\x1a\x04"
                            "1234");
    output_of(TWOHOP("pause", "export.in"));
    output_of(TWOHOP("send", "in", "Kepe", "--raw", "secret", "--repeat", "2"));
    output_of(TWOHOP("messages", "move", "export.in", "--all", "--limit", "1", "--to", "second"));
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "save", "second"), 1), "--reveal");

    output_of(TWOHOP("resume", "export.in"));
    errors_of(run_shell("$TWOHOP receive first >/dev/full"), 1);
    AWAIT(number_at(destination_status("system.exception"), "depth") == 1);
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "save", "system.exception"), 1), "--reveal");
}

Test(stray_messages, a_report_does_not_go_back_by_itself) {
    start_engine(VAULT);
    output_of(TWOHOP("send", "queue.first", "Note", "{}", "--type", "probe.Note", "--expires",
                     "1ms", "--report", "--reply-to", "queue.second"));
    AWAIT(number_at(destination_status("queue.second"), "depth") == 1);
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "move", "second", "--all"), 1), "it is a report");
}
