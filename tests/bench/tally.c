#include "tests/bench/tally.h"

#include "runtime/base/clock.h"
#include "tests/bench/must.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NS_PER_US 1000

void label_write(uint8_t *body, label content) {
    content.number = htobe64(content.number);
    memcpy(body, &content, sizeof content);
}

label label_read(hop_bytes body) {
    must(body.size >= REFERENCE_BODY_SIZE, "a message has lost its body");
    label content;
    memcpy(&content, body.data, sizeof content);
    content.number = be64toh(content.number);
    return content;
}

tally tally_open(const char *path) {
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    struct stat file = {0};
    must(descriptor >= 0 && fstat(descriptor, &file) == 0, "cannot open the tally");
    void *entries =
        mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    must(entries != MAP_FAILED, "cannot map the tally");
    close(descriptor);
    return (tally){entries, (size_t)file.st_size / sizeof(uint32_t)};
}

void tally_note(tally self, label arrived) {
    must(arrived.number < self.count, "a message has arrived that was not sent");
    uint64_t latency_ns = arrived.sent_ns == 0 ? 0 : hop_system_steady_ns() - arrived.sent_ns;
    uint32_t *entry = &self.entries[arrived.number];
    *entry = *entry != 0 ? UINT32_MAX : 1 + (uint32_t)(latency_ns / NS_PER_US);
}
