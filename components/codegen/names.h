/* C names for protobuf's names. Each result is in `arena`. A full name has no leading dot. */
#pragma once

#include "runtime/base/arena.h"

/* protobuf-c's names for a message: Credit__Employee, and credit__employee__descriptor. */
char *hop_c_type_name(hop_arena *arena, const char *full_name);
char *hop_c_descriptor_name(hop_arena *arena, const char *full_name);

/* twohop's own: shop.v1.OrderDesk gives shop_v1_order_desk, and GetHTTPStatus get_http_status. */
char *hop_snake_case(hop_arena *arena, const char *name);
char *hop_upper_case(hop_arena *arena, const char *name);

/* `name`, with an underscore after it if C has a meaning for it. */
const char *hop_c_member_name(hop_arena *arena, const char *name);

bool hop_is_c_identifier(const char *name);

/* credit.proto gives credit. */
char *hop_file_stem(hop_arena *arena, const char *path);
