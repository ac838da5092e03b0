/* A client as an author of the first release wrote it. It sends to the module in `.twohop`. */
#include <twohop/client.h>

#include "parcel.pb-c.h"

static Parcel__Parcel parcel_of(uint32_t grams) {
    Parcel__Parcel parcel = PARCEL__PARCEL__INIT;
    parcel.town = "Oslo";
    parcel.grams = grams;
    return parcel;
}

static bool send_as_client(Parcel__Parcel parcel) {
    hop_client *client = NULL;
    bool is_sent =
        hop_client_open(&client, ".twohop", HOP_CLIENT(.window = 4)) == HOP_CLIENT_OK &&
        hop_client_send(client, "counter", "Accept", &parcel.base,
                        HOP_SEND(.headers = HOP_HEADERS("sender", "a client"))) == HOP_CLIENT_OK &&
        hop_client_flush(client) == HOP_CLIENT_OK;
    hop_client_close(client);
    return is_sent;
}

static bool send_in_session(Parcel__Parcel parcel) {
    hop_session *session = NULL;
    bool is_sent = hop_session_open(&session, ".twohop", HOP_SESSION(.mode = HOP_TRANSACTED)) ==
                       HOP_CLIENT_OK &&
                   hop_session_send(session, "counter", "Accept", &parcel.base,
                                    HOP_SEND(.headers = HOP_HEADERS("sender", "a session"))) ==
                       HOP_CLIENT_OK &&
                   hop_session_commit(session) == HOP_CLIENT_OK;
    hop_session_close(session);
    return is_sent;
}

int main(void) {
    bool is_sent = send_as_client(parcel_of(300)) && send_as_client(parcel_of(9000)) &&
                   send_in_session(parcel_of(400));
    return is_sent ? 0 : 1;
}
