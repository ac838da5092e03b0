#include "runtime/base/delivery.h"

#define FIXED_SIZE (offsetof(hop_delivery, redelivered) + sizeof(bool))

/* It follows the fixed part. The payload takes the rest. */
typedef struct {
    uint32_t operation;
    uint32_t headers;
    uint32_t callback;
    uint32_t levels;
    uint32_t key;
    uint32_t state;
} part_sizes;

size_t hop_delivery_packed_size(const hop_delivery *delivery) {
    return FIXED_SIZE + sizeof(part_sizes) + strlen(delivery->operation) + 1 +
           delivery->headers.size + delivery->callback.size + delivery->levels.size +
           delivery->key.size + delivery->state.size + delivery->payload.size;
}

void hop_delivery_pack(const hop_delivery *delivery, uint8_t *target) {
    part_sizes sizes = {.operation = (uint32_t)strlen(delivery->operation) + 1,
                        .headers = (uint32_t)delivery->headers.size,
                        .callback = (uint32_t)delivery->callback.size,
                        .levels = (uint32_t)delivery->levels.size,
                        .key = (uint32_t)delivery->key.size,
                        .state = (uint32_t)delivery->state.size};
    target = mempcpy(target, delivery, FIXED_SIZE);
    target = mempcpy(target, &sizes, sizeof sizes);
    target = mempcpy(target, delivery->operation, sizes.operation);
    target = hop_bytes_write(target, delivery->headers);
    target = hop_bytes_write(target, delivery->callback);
    target = hop_bytes_write(target, delivery->levels);
    target = hop_bytes_write(target, delivery->key);
    target = hop_bytes_write(target, delivery->state);
    hop_bytes_write(target, delivery->payload);
}

static hop_bytes take_part(hop_bytes *rest, size_t size) {
    hop_bytes part = hop_bytes_at(rest->data, size);
    *rest = hop_bytes_after(*rest, size);
    return part;
}

hop_delivery hop_delivery_unpack(hop_bytes packed) {
    hop_delivery delivery = {0};
    part_sizes sizes = {0};
    hop_bytes_read(&packed, &delivery, FIXED_SIZE);
    hop_bytes_read(&packed, &sizes, sizeof sizes);
    delivery.operation = (const char *)take_part(&packed, sizes.operation).data;
    delivery.headers = take_part(&packed, sizes.headers);
    delivery.callback = take_part(&packed, sizes.callback);
    delivery.levels = take_part(&packed, sizes.levels);
    delivery.key = take_part(&packed, sizes.key);
    delivery.state = take_part(&packed, sizes.state);
    delivery.payload = packed;
    return delivery;
}
