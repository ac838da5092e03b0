#include "runtime/store/postgres/skip_list.h"

#include "runtime/base/memory.h"

#include <stdlib.h>

#define ITEMS_PER_RISE 4

/* One block holds the item, its links and its key. */
static hop_skip_node *new_node(size_t item_size, size_t height, hop_bytes key) {
    size_t links_size = height * sizeof(hop_skip_node *);
    hop_skip_node *node = hop_allocate(1, item_size + links_size + key.size);
    uint8_t *links = (uint8_t *)node + item_size;
    hop_bytes_write(links + links_size, key);
    node->key = hop_bytes_at(links + links_size, key.size);
    node->height = height;
    node->next = (hop_skip_node **)links;
    return node;
}

hop_skip_list hop_skip_list_new(size_t item_size) {
    return (hop_skip_list){.head = new_node(item_size, HOP_SKIP_LEVELS, (hop_bytes){0}),
                           .item_size = item_size};
}

void hop_skip_list_free(hop_skip_list *list) {
    while (list->head != NULL) {
        hop_skip_node *next = list->head->next[0];
        free(list->head);
        list->head = next;
    }
}

hop_skip_place hop_skip_list_find(const hop_skip_list *list, hop_bytes key) {
    hop_skip_place place;
    hop_skip_node *node = list->head;
    for (size_t level = HOP_SKIP_LEVELS; level-- > 0;) {
        while (node->next[level] != NULL && hop_bytes_compare(node->next[level]->key, key) < 0)
            node = node->next[level];
        place.before[level] = node;
    }
    return place;
}

static size_t draw_height(hop_skip_list *list) {
    size_t height = 1;
    for (uint64_t draw = hop_random_next(&list->random);
         height < HOP_SKIP_LEVELS && draw % ITEMS_PER_RISE == 0; draw /= ITEMS_PER_RISE)
        height++;
    return height;
}

void *hop_skip_list_insert(hop_skip_list *list, const hop_skip_place *place, hop_bytes key) {
    hop_skip_node *node = new_node(list->item_size, draw_height(list), key);
    for (size_t level = 0; level < node->height; level++) {
        node->next[level] = place->before[level]->next[level];
        place->before[level]->next[level] = node;
    }
    return node;
}

void hop_skip_place_remove(const hop_skip_place *place) {
    hop_skip_node *node = place->before[0]->next[0];
    for (size_t level = 0; level < node->height; level++)
        place->before[level]->next[level] = node->next[level];
    free(node);
}

void hop_skip_place_advance(hop_skip_place *place) {
    hop_skip_node *node = place->before[0]->next[0];
    for (size_t level = 0; level < node->height; level++)
        place->before[level] = node;
}
