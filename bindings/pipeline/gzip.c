/* The stages `gzip` and `gunzip`. */
#include "bindings/pipeline/encoding.h"
#include "bindings/pipeline/stages.h"
#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8
#define STEP_SIZE (256 * HOP_KIB)

static bool explain_no_start(hop_error *error) {
    return hop_error_set(error, HOP_SYSTEM_FAILED, "zlib does not start");
}

bool hop_gzip(const hop_stage *stage, hop_bytes input, hop_buffer *output, hop_error *error) {
    (void)stage;
    z_stream stream = {.next_in = input.data, .avail_in = (uInt)input.size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return explain_no_start(error);
    stream.avail_out = (uInt)deflateBound(&stream, input.size);
    stream.next_out = hop_buffer_reserve(output, stream.avail_out);
    deflate(&stream, Z_FINISH); /* With that much room it cannot fail. */
    hop_buffer_extend(output, stream.total_out);
    deflateEnd(&stream);
    return true;
}

/* It inflates one byte past the limit at most. Files that were joined are read as one. */
static bool inflate_all(const hop_stage *stage, z_stream *stream, hop_buffer *output,
                        hop_error *error) {
    uint64_t room = stage->max_size - stage->given_size;
    for (;;) {
        uInt step_size = (uInt)hop_min(STEP_SIZE, room + 1 - hop_buffer_size(output));
        stream->next_out = hop_buffer_reserve(output, step_size);
        stream->avail_out = step_size;
        int status = inflate(stream, Z_NO_FLUSH);
        hop_buffer_extend(output, step_size - stream->avail_out);

        if (hop_buffer_size(output) > room)
            return hop_error_set(error, HOP_INVALID,
                                 "after decompression the document is past the max_message_size "
                                 "of %s. Split it, or raise that limit",
                                 hop_format_size(stage->max_size).text);
        if (status == Z_STREAM_END && stream->avail_in == 0)
            return true;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status == Z_BUF_ERROR)
            return hop_error_set(error, HOP_INVALID, "the gzip data is cut short");
        else if (status != Z_OK)
            return hop_error_set(error, HOP_INVALID, "the gzip data is damaged: %s",
                                 stream->msg != NULL ? stream->msg : zError(status));
    }
}

bool hop_gunzip(const hop_stage *stage, hop_bytes input, hop_buffer *output, hop_error *error) {
    if (!hop_is_gzip(input))
        return hop_error_set(error, HOP_INVALID,
                             "the document is not compressed with gzip. Compress it, or send it "
                             "to an export without this stage");
    z_stream stream = {.next_in = input.data, .avail_in = (uInt)input.size};
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        return explain_no_start(error);
    bool is_inflated = inflate_all(stage, &stream, output, error);
    inflateEnd(&stream);
    return is_inflated;
}
