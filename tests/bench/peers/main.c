/* Runs the reference workload on a peer, and prints the seconds from the first send to the last
 * acknowledgement. Usage: peer-driver PEER PORT COUNT WINDOW TALLY */
#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "tests/bench/must.h"
#include "tests/bench/peers/peer.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void start(void (*step)(const peer_order *), const peer_order *order) {
    if (step == NULL)
        return;
    pid_t child = fork();
    must(child >= 0, "cannot fork");
    if (child > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    step(order);
    _exit(EXIT_SUCCESS);
}

static void await_all(void) {
    for (int status = 0; wait(&status) > 0;)
        must(status == 0, "a step did not succeed");
}

static const peer *find_peer(const char *name) {
    static const peer *const peers[] = {&nats_peer,         &postgres_peer,      &rabbitmq_peer,
                                        &rabbitmq_128_peer, &rabbitmq_1024_peer, &rabbitmq_filler,
                                        &rabbitmq_drainer,  &redis_peer};
    for (size_t index = 0; index < HOP_COUNT(peers); index++)
        if (hop_text_equals(peers[index]->name, name))
            return peers[index];
    return NULL;
}

int main(int argc, char **argv) {
    const peer *chosen = argc == 6 ? find_peer(argv[1]) : NULL;
    must(chosen != NULL, "peer-driver takes a peer's name and four more arguments");
    peer_order order = {.port = (uint16_t)strtoul(argv[2], NULL, 10),
                        .count = strtoull(argv[3], NULL, 10),
                        .window = strtoull(argv[4], NULL, 10),
                        .arrivals = tally_open(argv[5])};
    start(chosen->set_up, &order);
    await_all();

    uint64_t began_ns = hop_system_steady_ns();
    start(chosen->produce, &order);
    start(chosen->forward, &order);
    start(chosen->finish, &order);
    await_all();
    printf("%f\n", (double)(hop_system_steady_ns() - began_ns) / 1e9);
    return EXIT_SUCCESS;
}
