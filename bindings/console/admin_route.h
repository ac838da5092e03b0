/* What the command and a console agree on, so that the one can reach the admin service through the
 * other: it posts a packed Request of twohop/admin.proto with a token, and gets a packed Response.
 * The pages use the same path with JSON. */
#pragma once

#define HOP_ADMIN_PATH "/api/admin"
#define HOP_ADMIN_MEDIA_TYPE "application/x-protobuf"

/* Each response to the command has this header, with a mark that the engine draws at its start. Two
 * addresses with one mark lead to one engine. A request that has it is served only by that engine,
 * and gets status 412 from any other. */
#define HOP_ENGINE_MARK_HEADER "Twohop-Engine"
#define HOP_ENGINE_MARK_LENGTH 16
