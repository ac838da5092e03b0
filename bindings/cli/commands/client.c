/* The commands that are clients of a module. */
#include "bindings/cli/commands/tables.h"

#define WITH_CONNECTION (WITH(CONNECT) | WITH(SERVER_KEY) | WITH(SECRET_KEY) | WITH(TIMEOUT))
#define CONNECTION_HELP                                                                            \
    "  --connect ENDPOINT  the module's listen.zmq, in place of its data directory; for an\n"      \
    "                      engine and its standby, both, as A,B\n"                                 \
    "  --server-key FILE   with listen.curve: the module's .pub file\n"                            \
    "  --secret-key FILE   with listen.curve: this client's .key file\n"
#define WITH_REMOTE (WITH(HEADER) | WITH_CONNECTION)
#define REMOTE_HELP                                                                                \
    "  --header 'A: B'     a header for the message; may be repeated\n" CONNECTION_HELP
#define WITH_TERMS                                                                                 \
    (WITH(DELAY) | WITH(EXPIRES) | WITH(BEST_EFFORT) | WITH(REPORT) | WITH(DISCARD) |              \
     WITH(REPLY_TO) | WITH(CORRELATION_ID) | WITH(TYPE))
#define TERMS_HELP                                                                                 \
    "  --type NAME         the payload's type, for a queue that has no service\n"                  \
    "  --delay DURATION    deliver it no sooner\n"                                                 \
    "  --expires DURATION  deliver it no later\n"                                                  \
    "  --best-effort       it may be lost, and is discarded if undeliverable\n"                    \
    "  --reply-to QUEUE    where its answer or report goes, such as queue.answers\n"               \
    "  --correlation-id ID what that will carry, in place of the message's id\n"                   \
    "  --report            if it is undeliverable, send a copy there\n"                            \
    "  --discard           if it is undeliverable, throw it away\n"
#define CIPHER_USAGE "INPUT [OUTPUT] --secret-key FILE"
#define CIPHER_HELP                                                                                \
    "  --secret-key FILE   what \"twohop keygen --symmetric\" has written\n"                       \
    "  An INPUT of - is standard input. With no OUTPUT, it goes to standard output.\n"

const hop_command hop_client_commands[] = {
    {
        .name = "send",
        .function = hop_command_send,
        .least_operands = 1,
        .most_operands = 3,
        .options = WITH(JSON) | WITH(FILE) | WITH(RAW) | WITH(REPEAT) | WITH(WINDOW) | WITH_TERMS |
                   WITH_REMOTE,
        .usage = "EXPORT|queue.NAME|topic.NAME OPERATION [JSON]",
        .summary = "Send messages, and return once they are stored",
        .details =
            "  --file FILE         in place of JSON: one message a line; - is standard input\n"
            "  --raw FILE          in place of JSON: the bytes of one message, unchecked\n"
            "                      To an export with a pipeline, both send FILE as one document,\n"
            "                      and OPERATION can be left out if it offers only one\n"
            "  --repeat N          send it all N times\n"
            "  --window N          how many may be unconfirmed (default 1024)\n" TERMS_HELP
                REMOTE_HELP "  --timeout DURATION  how long to try without progress (default 30s)\n"
            "  --json              print the count as JSON\n",
        .example = "twohop send applications Apply '{\"id\": \"E-1\", \"amount\": 5000}'",
    },
    {
        .name = "receive",
        .function = hop_command_receive,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(WHERE) | WITH(DURABLE) | WITH(LIMIT) | WITH_CONNECTION,
        .usage = "SOURCE",
        .summary = "Consume from a queue, a subscription or a topic, and print each message",
        .details = "  --limit N           end after N messages\n"
                   "  --timeout DURATION  end when none has come for this long (default: never)\n"
                   "  --where FILTER      of a topic: only those for which this holds\n"
                   "  --durable NAME      of a topic: as subscription.NAME, which collects "
                   "meanwhile\n" CONNECTION_HELP
                   "  --json              print each as JSON, with its headers\n",
        .example = "twohop receive topic.decisions --where 'score < 500' --json",
    },
    {
        .name = "call",
        .function = hop_command_call,
        .least_operands = 3,
        .most_operands = 3,
        .options = WITH(JSON) | WITH(IDEMPOTENCY_KEY) | WITH_REMOTE,
        .usage = "EXPORT OPERATION JSON",
        .summary = "Call a two-way operation, and print its answer or fault",
        .details = "  --idempotency-key K takes effect once, however often it is repeated with "
                   "K\n" REMOTE_HELP
                   "  --timeout DURATION  how long to wait for the answer (default 30s)\n"
                   "  --json              print it on one line\n",
        .example = "twohop call scores Score '{\"id\": \"E-1\"}'",
    },
    {
        .name = "keygen",
        .function = hop_command_keygen,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(SYMMETRIC),
        .usage = "NAME",
        .summary = "Make a pair of CURVE keys: NAME.key, which is secret, and NAME.pub",
        .details = "  --symmetric         make only NAME.key, for the stages encrypt and decrypt\n"
                   "  --json              print the public key and the files as JSON\n",
        .example = "twohop keygen server",
    },
    {
        .name = "encrypt",
        .function = hop_command_encrypt,
        .least_operands = 1,
        .most_operands = 2,
        .options = WITH(SECRET_KEY),
        .usage = CIPHER_USAGE,
        .summary = "Encrypt a document for the stage decrypt",
        .details = CIPHER_HELP,
        .example = "twohop encrypt batch.csv.gz batch.enc --secret-key partner.key",
    },
    {
        .name = "decrypt",
        .function = hop_command_decrypt,
        .least_operands = 1,
        .most_operands = 2,
        .options = WITH(SECRET_KEY),
        .usage = CIPHER_USAGE,
        .summary = "Decrypt a document of the stage encrypt",
        .details = CIPHER_HELP,
        .example = "twohop decrypt batch.enc --secret-key partner.key | gunzip",
    },
    {0},
};
