#include "runtime/base/delivery.h"

#define FIXED_SIZE (offsetof(hop_delivery, redelivered) + sizeof(bool))

size_t hop_delivery_packed_size(const hop_delivery *delivery) {
    return FIXED_SIZE + strlen(delivery->operation) + 1 + delivery->payload.size;
}

void hop_delivery_pack(const hop_delivery *delivery, uint8_t *target) {
    target = mempcpy(target, delivery, FIXED_SIZE);
    target = mempcpy(target, delivery->operation, strlen(delivery->operation) + 1);
    hop_bytes_write(target, delivery->payload);
}

hop_delivery hop_delivery_unpack(hop_bytes packed) {
    hop_delivery delivery = {0};
    hop_bytes_read(&packed, &delivery, FIXED_SIZE);
    delivery.operation = (const char *)packed.data;
    delivery.payload = hop_bytes_after(packed, strlen(delivery.operation) + 1);
    return delivery;
}
